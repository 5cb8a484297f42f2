#include "release/cut.hpp"

#include <fmt/format.h>

#include "backport/destination.hpp"
#include "backport/plan.hpp"
#include "backport/policy_file.hpp"
#include "policy/labels.hpp"
#include "release/policy_edit.hpp"
#include "report/escape.hpp"
#include "versions/component.hpp"

namespace backhaul::release {
namespace {

/// A label that already asks for the branch, by its `labels` or by `label_pattern`.
std::optional<std::string> working_label(const policy::Policy& policy, const std::string& branch) {
  Strings candidates = policy.branch(branch).labels;
  if (policy.label_pattern) {
    if (const auto label = policy::label_of_branch(*policy.label_pattern, policy.label_branch, branch))
      candidates.push_back(*label);
  }
  for (const auto& label : candidates) {
    if (has(policy.targets_of(label), branch)) return label;
  }
  return std::nullopt;
}

git::Oid starting_point(git::Clone& clone, forge::Forge* forge, const std::string& source,
                        const std::string& branch, const std::string& from) {
  const git::Oid source_tip = clone.origin().fetch_branch(source);
  const auto existing = clone.origin().tip(branch);
  const git::Oid start = !from.empty()
                             ? backport::ChangeReader(clone, forge).named_commits(from).back().commits.back()
                             : existing.value_or(source_tip);
  const auto has_start = [&](const git::Oid& tip) { return clone.origin().connect({start, tip}) == start; };
  if (existing && !from.empty() && !has_start(*existing)) {
    throw Error(ErrorKind::refused,
                fmt::format("{} exists already, and does not hold {}", branch, start.brief()),
                "Choose another name, or leave out --from to keep the branch as it is.");
  }
  if (!existing && !has_start(source_tip)) {
    throw Error(ErrorKind::refused, fmt::format("{} is not a commit of {}", start.brief(), source),
                "Give --from a commit or tag of the source branch.");
  }
  return existing ? clone.origin().fetch_branch(branch) : start;
}

/// The components whose versions go by the numbers in the branch's name.
std::map<std::string, std::string> lines_of_branch(git::Clone& clone, const policy::Policy& policy,
                                                   const std::string& branch, const git::Oid& start) {
  std::map<std::string, std::string> lines;
  for (const auto& component : policy.components) {
    const versions::ComponentState state(clone.repo(), clone.origin(), component, {.name = branch}, start);
    if (!state.line().empty()) lines[component.name] = state.line();
  }
  return lines;
}

backport::ProposalOrStop propose_listing(git::Objects& objects, const policy::Policy& policy,
                                         const NewLine& line, const git::Oid& tip) {
  const git::Oid tree = objects.tree_of(tip);
  std::string path = backport::policy_path_in(objects, tree);
  if (path.empty()) path = policy::policy_paths[0];
  const auto entry = objects.leaf(tree, path);
  const Strings retired = lines_to_retire(policy, line.source, line.branch);
  const std::string retiring = retired.empty() ? "" : " and retire " + join(retired, ", ");
  if (objects.content(entry) != policy.file.text) {
    return backport::Stop{Status::skipped,
                          fmt::format("{} is not the repository's policy; list {} in it{} by hand",
                                      policy.file.name, line.branch, retiring)};
  }
  const std::string text = edit_policy(entry ? objects.content(entry) : "schema: 1\n", path, line, retired);
  return backport::Proposal{
      .branch = "cut-" + line.branch,
      .title = fmt::format("Add the release branch {}{}", line.branch, retiring),
      .description = fmt::format("Lists {} in the backport policy.{}", report::md_code(line.branch),
                                 retired.empty() ? ""
                                                 : fmt::format(" That takes {} beyond the support window.",
                                                               report::md_text(join(retired, ", ")))),
      .tree = objects.edit_tree(
          tree, {{path, git::Entry{entry.value_or(git::Entry()).mode, objects.write_blob(text)}}})};
}

void create_branch(git::Clone& clone, const std::string& branch, const git::Oid& start) {
  if (!clone.is_online()) {
    clone.repo().run({{"update-ref", "-m", "backhaul cut", "refs/heads/" + branch, start.hex(), ""}});
    return;
  }
  backport::require_no_pushurl_fork(clone);
  if (!clone.origin().push(branch, start, std::nullopt)) {
    throw Error(ErrorKind::refused, fmt::format("somebody else created {} meanwhile", branch),
                "Look at it, then run again to finish the cut.");
  }
}

}  // namespace

Results run_cut(backport::Pipeline& pipeline, const std::string& branch, const std::string& from) {
  git::Clone& clone = pipeline.clone;
  const policy::Policy& policy = pipeline.policy;
  const backport::Options& options = pipeline.options;
  const std::string source = policy.source;
  if (!git::is_branch_name(branch) || branch == source || branch == clone.origin().default_branch()) {
    throw Error(ErrorKind::usage, fmt::format("'{}' cannot be the name of a release branch", branch),
                "Name it after its line, as in 1.4.x.");
  }
  const git::Oid start = starting_point(clone, pipeline.forge(), source, branch, from);
  const auto working = working_label(policy, branch);
  const std::string label = working.value_or("backport " + branch);
  // All that can be refused comes before the first write.
  const NewLine line{branch, source, working ? Strings() : Strings{label},
                     lines_of_branch(clone, policy, branch, start)};
  const auto listing = backport::plan_proposals(
      clone, policy, Operation::cut, {clone.origin().default_branch()},
      [&](const auto&, const git::Oid& tip) { return propose_listing(clone.objects(), policy, line, tip); });
  if (listing[0].result.error) throw Error(*listing[0].result.error);

  Result cut{.target = branch, .branch = branch, .head = start};
  if (clone.origin().tip(branch)) {
    cut.status = Status::present;
    cut.warnings.push_back(fmt::format("{} exists already and stays as it is", branch));
  } else if (!options.dry_run) {
    create_branch(clone, branch, start);
  }
  if (options.dry_run || !clone.is_online()) {
    cut.warnings.push_back(
        fmt::format("{}the label '{}' was not made", options.dry_run ? "this was a dry run: " : "", label));
  } else {
    pipeline.forge()->ensure_label(label, "Backport to " + branch);
    clone.progress().note(fmt::format("the label '{}' asks for a backport to {}", label, branch));
  }
  Results results{cut};
  append(results, pipeline.run(listing));
  return results;
}

}  // namespace backhaul::release
