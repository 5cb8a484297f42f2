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

static void transfer(Stored at, HandedWork& work) {
  bool by_label = work.asked == Asked::by_label;
  at.member("command", work.operation, operation_name, Operation::unknown);
  at.member("target", work.target);
  at.member("sources", work.sources);
  at.member("by_label", by_label);
  work.asked = by_label ? Asked::by_label : Asked::explicitly;
  at.newer_member("prerequisites", work.prerequisites);
  // Release 0.1.0 did not say which of them had the label.
  for (const auto& source : at.is_read&& by_label ? work.sources : Changes())
    work.labelled.push_back(source.pr.value_or(0));
  at.newer_member("labelled", work.labelled);
  at.member("branch", work.branch);
  at.member("base", work.base);
  at.member("base_tree", work.base_tree);
  at.member("tree", work.tree);
  at.newer_member("head", work.head);
  at.newer_member("resolved", work.resolver_trees);
  at.newer_member("repair", work.repair);
  if (work.repair) {
    const Stored repair{at.json["repair"], at.is_read};
    repair.member("resolved", work.repair_trees);
    repair.member("correction", work.correction);
  }
  at.member("held", work.held);
  at.member("generated", work.generated);
  at.member("steps", work.steps);
  at.member("warnings", work.warnings);
  at.member("ctk", work.ctk);
  if (work.tree && (!work.base || !work.base_tree)) throw Error(ErrorKind::git, "a result has no base", "");
}

static void transfer(Stored at, HandOff& hand_off) {
  at.member("options", hand_off.options);
  at.member("policy_name", hand_off.policy.name);
  at.member("policy", hand_off.policy.text);
  at.member("jobs", hand_off.jobs);
}

static void transfer(Stored at, VerifyResult& result) {
  at.member("target", result.target);
  at.member("handed", result.handed);
  at.member("tree", result.tree);
  at.member("entry", result.entry);
  at.member("steps", result.steps);
  at.member("warnings", result.warnings);
  at.newer_member("policy", result.policy);
}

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
                    .labelled = backport.plan.labelled,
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
  if (const git::Oids trees = bundled_trees(hand_off); !trees.empty())
    git::write_bundle(repo, trees, options.hand_off / bundle_name);
  write_stored(options.hand_off / manifest_name, Encoding::text, [&](Stored at) { transfer(at, hand_off); });
}

HandOff load_hand_off(const fs::path& folder) {
  HandOff hand_off;
  read_stored(folder / manifest_name, Encoding::text, [&](Stored at) { transfer(at, hand_off); });
  return hand_off;
}

void unpack_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off) {
  unpack_trees(repo, folder / bundle_name, bundled_trees(hand_off),
               "Copy the whole folder that --hand-off wrote.");
}

void save_verify_results(const git::Repository& repo, const fs::path& file, VerifyResults results) {
  git::Oids generated;
  for (const auto& one : results) {
    if (one.tree != one.handed) add_once(generated, one.tree);
  }
  if (!generated.empty()) git::write_bundle(repo, generated, bundle_beside(file));
  write_stored(file, Encoding::text, [&](Stored at) { at.member("verdicts", results); });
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
  read_stored(path, Encoding::text, [&](Stored at) { at.member("verdicts", results); });
  for (auto& result : results) result.bundle = bundle_beside(path);
  return results;
}

}  // namespace backhaul::saved
