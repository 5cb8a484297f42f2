#include "release/sync.hpp"

#include <fmt/format.h>

#include "backport/plan.hpp"
#include "concerns/undone_by_sync.hpp"
#include "report/escape.hpp"

namespace backhaul::release {
namespace {

std::string kind_of_drift(const git::FileChange& file) {
  if (!file.before) return "added";
  if (!file.after) return "deleted";
  return file.before->id == file.after->id ? "mode changed" : "changed";
}

backport::ProposalOrStop propose_sync(git::Clone& clone, const std::string& source,
                                      const policy::Branch& branch, const git::Oid& tip) {
  Strings globs;
  for (const auto& rule : branch.paths) {
    if (rule.rule == policy::Rule::sync) globs.push_back(report::md_code(rule.match.text()));
  }
  if (globs.empty())
    return Stop{Status::skipped, fmt::format("the policy gives {} no `sync` path", branch.name)};

  git::Objects& objects = clone.objects();
  const git::Oid source_tip = clone.origin().fetch_branch(source);
  git::Edits edits;
  Strings paths;
  std::vector<Resolution> resolutions;
  for (const auto& file : objects.diff(objects.tree_of(tip), objects.tree_of(source_tip))) {
    const policy::PathRule* rule = branch.rule_for(file.path);
    if (rule == nullptr || rule->rule != policy::Rule::sync) continue;
    edits[file.path] = file.after;
    paths.push_back(file.path);
    resolutions.push_back({.path = file.path, .rule = Rule::sync, .detail = kind_of_drift(file)});
  }
  return backport::Proposal{
      .branch = "sync-" + branch.name,
      .title = fmt::format("Sync {} with {}", branch.name, source),
      .description = fmt::format("Makes {} on {} equal to {} at {}.", join(globs, ", "),
                                 report::md_code(branch.name), report::md_code(source), source_tip.hex()),
      .tree = objects.edit_tree(objects.tree_of(tip), edits),
      .resolutions = resolutions,
      .concerns = concerns::undone_by_sync(clone.repo(), clone.origin(), source, tip, paths)};
}

}  // namespace

Results run_sync(git::Clone& clone, const policy::Policy& policy, backport::Pipeline& pipeline,
                 bool check_only) {
  auto backports = backport::plan_proposals(
      clone, policy, Operation::sync,
      backport::chosen_targets(clone.origin(), policy, pipeline.options().targets),
      [&](const auto& branch, const auto& tip) { return propose_sync(clone, policy.source, branch, tip); });
  for (auto& one : backports) {
    if (!check_only) continue;
    one.plan.tree.reset();
    if (one.plan.stop) continue;
    Strings paths;
    for (const auto& resolution : one.plan.resolutions) paths.push_back(resolution.path);
    one.stop = {
        Status::failed, "",
        Error(ErrorKind::refused,
              fmt::format("{} differs from {} in {}", one.plan.target.name, policy.source, summarise(paths)),
              fmt::format("Run `backhaul sync --to {}`.", shell_quote(one.plan.target.name)))};
  }
  return pipeline.run(std::move(backports));
}

}  // namespace backhaul::release
