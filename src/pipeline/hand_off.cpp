#include "pipeline/hand_off.hpp"

#include <fmt/format.h>

#include "git/bundle.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/stored.hpp"

namespace backhaul::pipeline {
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
  write_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

Json store_maybe_id(const std::optional<git::Oid>& id) {
  return id ? Json(id->hex()) : Json();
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

Parcel load_parcel(const Json& json) {
  Parcel parcel{json.at("command"),
                json.at("target"),
                load_changes(json.at("sources")),
                json.at("by_label"),
                json.at("branch"),
                load_maybe_id(json.at("base")),
                load_maybe_id(json.at("base_tree")),
                load_maybe_id(json.at("tree")),
                json.at("held"),
                json.at("generated"),
                load_steps(json.at("steps")),
                json.at("warnings"),
                json.at("ctk")};
  if (parcel.tree && (!parcel.base || !parcel.base_tree))
    throw Error(ErrorKind::git, "a result has no base", "");
  return parcel;
}

git::Oids bundled_trees(const HandOff& hand_off) {
  git::Oids trees;
  for (const auto& parcel : hand_off.parcels) {
    if (!parcel.tree) continue;
    add_once(trees, *parcel.base_tree);
    add_once(trees, *parcel.tree);
  }
  return trees;
}

void save_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off) {
  Json json{{"format", stored_format},
            {"options", store_options(hand_off.options)},
            {"policy_name", hand_off.policy.name},
            {"policy", hand_off.policy.text},
            {"jobs", Json::array()}};
  for (const auto& one : hand_off.parcels) {
    json["jobs"].push_back({{"command", one.command},
                            {"target", one.target},
                            {"sources", store_changes(one.sources)},
                            {"by_label", one.by_label},
                            {"branch", one.branch},
                            {"base", store_maybe_id(one.base)},
                            {"base_tree", store_maybe_id(one.base_tree)},
                            {"tree", store_maybe_id(one.tree)},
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

void write_hand_off(Session& session, const Options& options, const Jobs& jobs) {
  HandOff hand_off{options, session.policy_text()};
  for (const auto& job : jobs) {
    const Result& result = job.result;
    // A run that broke has nothing to hand on; its own exit code reports it.
    if (job.silent || (result.error && result.base)) continue;
    Parcel parcel{job.command, result.target, result.sources, job.by_label, result.branch, result.base};
    if (result.base && result.status != Status::open && result.status != Status::conflict) {
      parcel.base_tree = session.objects().tree_of(*result.base);
      parcel.tree = session.objects().tree_of(job.work.head);
      parcel.ctk =
          steps::pinned_toolkit(session.objects(), session.policy().branch(result.target), job.work.head);
    }
    parcel.held = job.work.held;
    parcel.generated = !job.is_live() || (options.stop_after == Stage::generate && !awaits_generator(job));
    parcel.steps = result.steps;
    parcel.warnings = result.warnings;
    hand_off.parcels.push_back(std::move(parcel));
  }
  save_hand_off(session.repo(), options.hand_off, hand_off);
}

HandOff load_hand_off(const fs::path& folder) {
  HandOff hand_off;
  read_stored(folder / manifest_name, decode_text, [&](const Json& json) {
    hand_off = {load_options(json.at("options")), {json.at("policy_name"), json.at("policy")}};
    for (const auto& job : json.at("jobs")) hand_off.parcels.push_back(load_parcel(job));
  });
  return hand_off;
}

void unpack_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off) {
  unpack_trees(repo, folder / bundle_name, bundled_trees(hand_off),
               "Copy the whole folder that --hand-off wrote.");
}

void save_verdicts(const git::Repository& repo, const fs::path& file, const std::vector<Verdict>& verdicts) {
  Json json{{"format", stored_format}, {"verdicts", Json::array()}};
  git::Oids generated;
  for (const auto& one : verdicts) {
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

void unpack_verdict(const git::Repository& repo, const Verdict& verdict) {
  if (verdict.tree == verdict.handed) return;
  unpack_trees(repo, verdict.bundle, {verdict.tree},
               "It holds what `verify` generated. Copy it along with the result that it lay beside.");
}

std::vector<Verdict> load_verdicts(const fs::path& path) {
  std::vector<Verdict> verdicts;
  if (fs::is_directory(path)) {
    std::set<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file() && entry.path().extension() == ".json" &&
          entry.path().filename() != manifest_name)
        files.insert(entry.path());
    }
    for (const auto& file : files) append(verdicts, load_verdicts(file));
    return verdicts;
  }
  read_stored(path, decode_text, [&](const Json& json) {
    for (const auto& one : json.at("verdicts")) {
      verdicts.push_back({one.at("target"), git::Oid(one.at("handed").get<std::string>()),
                          git::Oid(one.at("tree").get<std::string>()), one.at("entry"),
                          load_steps(one.at("steps")), one.at("warnings"), bundle_beside(path)});
    }
  });
  return verdicts;
}

}  // namespace backhaul::pipeline
