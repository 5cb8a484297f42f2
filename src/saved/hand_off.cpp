#include "saved/hand_off.hpp"

#include <fmt/format.h>

#include "git/bundle.hpp"
#include "saved/handed_inputs.hpp"
#include "saved/stored.hpp"
#include "steps/runner.hpp"

namespace backhaul::saved {
namespace {

constexpr const char* manifest_name = "hand-off.json";
constexpr const char* bundle_name = "hand-off.bundle";

Json decode_text(const std::string& bytes) {
  return Json::parse(bytes, [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 16) throw Error(ErrorKind::git, "it nests too deeply", "");
    return true;
  });
}

void write_document(const fs::path& file, const Json& json) {
  write_file(file, dump(json, 2) + "\n");
}

std::optional<git::Oid> load_maybe_id(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(git::Oid(json.get<std::string>()));
}

Json store_steps(const StepResults& results) {
  Json json = Json::array();
  for (StepResult step : results) {
    step.log.clear();
    json.push_back(report::to_json(step));
  }
  return json;
}

StepResults load_steps(const Json& json) {
  StepResults results;
  for (const auto& step : json) results.push_back(report::step_from_json(step));
  return results;
}

using TreesByCommit = std::map<git::Oid, git::Oid>;

Json store_trees(const TreesByCommit& trees) {
  Json json = Json::object();
  for (const auto& [commit, tree] : trees) json[commit.hex()] = tree.hex();
  return json;
}

TreesByCommit load_trees(const Json& json) {
  TreesByCommit trees;
  for (const auto& [commit, tree] : json.get<std::map<std::string, std::string>>())
    trees.emplace(git::Oid(commit), git::Oid(tree));
  return trees;
}

Json store_repair(const HandedWork& work) {
  if (!work.repair) return nullptr;
  return {{"attempts", work.repair->attempts},          {"finished", work.repair->finished},
          {"explanation", work.repair->explanation},    {"best_patch", work.repair->best_patch},
          {"resolved", store_trees(work.repair_trees)}, {"correction", report::or_null(work.correction)}};
}

void load_repair(const Json& json, HandedWork& work) {
  if (json.is_null()) return;
  work.repair = Repair{.attempts = json.at("attempts"),
                       .finished = json.at("finished"),
                       .explanation = json.at("explanation"),
                       .best_patch = json.at("best_patch")};
  work.repair_trees = load_trees(json.at("resolved"));
  work.correction = load_maybe_id(json.at("correction"));
}

HandedWork load_job(const Json& json) {
  HandedWork work{
      .operation = operation_name.parse(json.at("command").get<std::string>()).value_or(Operation::unknown),
      .target = json.at("target"),
      .sources = load_changes(json.at("sources")),
      .prerequisites = load_ids(json.value("prerequisites", Json::array())),
      .asked = json.at("by_label").get<bool>() ? Asked::by_label : Asked::explicitly,
      .branch = json.at("branch"),
      .base = load_maybe_id(json.at("base")),
      .base_tree = load_maybe_id(json.at("base_tree")),
      .tree = load_maybe_id(json.at("tree")),
      .held = json.at("held"),
      .generated = json.at("generated"),
      .steps = load_steps(json.at("steps")),
      .warnings = json.at("warnings"),
      .ctk = json.at("ctk")};
  work.resolver_trees = load_trees(json.value("resolved", Json::object()));
  load_repair(json.value("repair", Json()), work);
  work.head = load_maybe_id(json.value("head", Json()));
  if (work.tree && (!work.base || !work.base_tree)) throw Error(ErrorKind::git, "a result has no base", "");
  return work;
}

git::Oids bundled_trees(const HandOff& hand_off) {
  git::Oids trees;
  for (const auto& work : hand_off.jobs) {
    if (!work.tree) continue;
    add_once(trees, *work.base_tree);
    add_once(trees, *work.tree);
    for (const auto& item : work.resolver_trees) add_once(trees, item.second);
    for (const auto& item : work.repair_trees) add_once(trees, item.second);
    if (work.correction) add_once(trees, *work.correction);
  }
  return trees;
}

void save_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off) {
  Json json{{"format", stored_format},
            {"options", store_options(hand_off.options)},
            {"policy_name", hand_off.policy.name},
            {"policy", hand_off.policy.text},
            {"jobs", Json::array()}};
  for (const auto& one : hand_off.jobs) {
    json["jobs"].push_back({{"command", operation_name(one.operation)},
                            {"target", one.target},
                            {"sources", store_changes(one.sources)},
                            {"by_label", one.asked == Asked::by_label},
                            {"branch", one.branch},
                            {"base", report::or_null(one.base)},
                            {"base_tree", report::or_null(one.base_tree)},
                            {"tree", report::or_null(one.tree)},
                            {"head", report::or_null(one.head)},
                            {"prerequisites", report::to_json(one.prerequisites)},
                            {"resolved", store_trees(one.resolver_trees)},
                            {"repair", store_repair(one)},
                            {"held", one.held},
                            {"generated", one.generated},
                            {"steps", store_steps(one.steps)},
                            {"warnings", one.warnings},
                            {"ctk", one.ctk}});
  }
  if (const git::Oids trees = bundled_trees(hand_off); !trees.empty())
    git::write_bundle(repo, trees, folder / bundle_name);
  write_document(folder / manifest_name, json);
}

void unpack_trees(const git::Repository& repo, const fs::path& bundle, const git::Oids& trees,
                  const std::string& hint) {
  if (trees.empty()) return;
  try {
    git::read_bundle(repo, bundle);
  } catch (const Error& error) {
    throw Error(ErrorKind::usage, fmt::format("{} cannot be read: {}", bundle.string(), error.what()), hint);
  }
  for (const auto& tree : trees) {
    if (!repo.objects().has(tree))
      throw Error(ErrorKind::usage, fmt::format("{} lacks the tree {}", bundle.string(), tree.brief()), hint);
  }
}

fs::path bundle_beside(const fs::path& result_file) {
  return result_file.string() + ".bundle";
}

}  // namespace

void write_hand_off(git::Clone& clone, const policy::Policy& policy, const Options& options,
                    const Backports& backports) {
  const git::Repository& repo = clone.repo();
  HandOff hand_off{options, policy.file};
  for (const auto& backport : backports) {
    const Result result = result_of(backport);
    // A run that broke has nothing to hand on; its own exit code reports it.
    if (backport.silent || (result.error && result.base)) continue;
    HandedWork work{.operation = backport.plan.operation,
                    .target = result.target,
                    .sources = result.sources,
                    .asked = backport.plan.asked,
                    .branch = backport.plan.branch,
                    .base = result.base,
                    .steps = result.steps,
                    .warnings = result.warnings};
    for (const auto& change : backport.plan.prerequisites)
      work.prerequisites.push_back(change.commits.back());
    if (result.base && result.status != Status::open && result.status != Status::conflict) {
      const git::Oid head = backport.verification ? backport.verification->head
                            : backport.candidate  ? backport.candidate->work.head
                                                  : *result.base;
      work.base_tree = repo.objects().tree_of(*result.base);
      work.head = head;
      work.tree = repo.objects().tree_of(head);
      work.ctk = steps::pinned_toolkit(repo.objects(), policy.branch(result.target), head);
    }
    if (backport.candidate) {
      work.held = backport.candidate->work.held;
      work.resolver_trees = backport.candidate->resolver_trees;
      work.repair_trees = backport.candidate->repair_trees;
      work.correction = backport.candidate->correction;
      work.repair = result.repair;
    }
    work.generated = !result.can_proceed() || (options.stop_after == Stage::generate &&
                                               !backport.verification.value().awaits_generator());
    hand_off.jobs.push_back(std::move(work));
  }
  write_build_inputs(clone, policy, hand_off, options.hand_off);
  save_hand_off(repo, options.hand_off, hand_off);
}

HandOff load_hand_off(const fs::path& folder) {
  HandOff hand_off;
  read_stored(folder / manifest_name, decode_text, [&](const Json& json) {
    hand_off = {load_options(json.at("options")), {json.at("policy_name"), json.at("policy")}};
    for (const auto& job : json.at("jobs")) hand_off.jobs.push_back(load_job(job));
  });
  return hand_off;
}

void unpack_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off) {
  unpack_trees(repo, folder / bundle_name, bundled_trees(hand_off),
               "Copy the whole folder that --hand-off wrote.");
}

void save_verify_results(const git::Repository& repo, const fs::path& file, const VerifyResults& results) {
  Json json{{"format", stored_format}, {"verdicts", Json::array()}};
  git::Oids generated;
  for (const auto& one : results) {
    json["verdicts"].push_back({{"target", one.target},
                                {"handed", one.handed.hex()},
                                {"tree", one.tree.hex()},
                                {"entry", one.entry},
                                {"steps", store_steps(one.steps)},
                                {"warnings", one.warnings}});
    if (one.tree != one.handed) add_once(generated, one.tree);
  }
  if (!generated.empty()) git::write_bundle(repo, generated, bundle_beside(file));
  write_document(file, json);
}

void unpack_verify_result(const git::Repository& repo, const VerifyResult& result) {
  if (result.tree == result.handed) return;
  unpack_trees(repo, result.bundle, {result.tree},
               "It holds what `verify` generated. Copy it along with the result that it lay beside.");
}

VerifyResults load_verify_results(const fs::path& path) {
  VerifyResults results;
  if (fs::is_directory(path)) {
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && entry.path().extension() == ".json" &&
          entry.path().filename() != manifest_name)
        files.insert(entry.path());
    }
    for (const auto& file : files) append(results, load_verify_results(file));
    return results;
  }
  read_stored(path, decode_text, [&](const Json& json) {
    for (const auto& one : json.at("verdicts")) {
      results.push_back({one.at("target"), git::Oid(one.at("handed").get<std::string>()),
                         git::Oid(one.at("tree").get<std::string>()), one.at("entry"),
                         load_steps(one.at("steps")), one.at("warnings"), bundle_beside(path)});
    }
  });
  return results;
}

}  // namespace backhaul::saved
