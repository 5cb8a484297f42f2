#include "release/cut.hpp"

#include <fmt/format.h>

#include "github/issues.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/push_url.hpp"
#include "pipeline/run.hpp"
#include "release/policy_edit.hpp"
#include "report/escape.hpp"
#include "versions/component.hpp"

namespace backhaul::pipeline {
namespace {

/// A label that already asks for the branch, by its `labels` or by `label_pattern`.
std::optional<std::string> working_label(const policy::Policy& policy, const std::string& branch) {
  Strings candidates = policy.branch(branch).labels;
  if (policy.label_pattern) {
    // A pattern is commonly plain text around its group.
    static const Pattern around(R"(^\^?([^(]*)\(.*\)([^)$]*)\$?$)");
    if (const auto found = around.find(policy.label_pattern->expression()))
      candidates.push_back(replace_all(fmt::format("{}{}{}", (*found)[1], branch, (*found)[2]), "\\", ""));
  }
  for (const auto& label : candidates) {
    if (has(policy.targets_of(label), branch)) return label;
  }
  return std::nullopt;
}

git::Oid starting_point(Session& session, const std::string& branch, const std::string& from) {
  const std::string source = session.source_branch();
  const git::Oid source_tip = session.origin().fetch_branch(source);
  const auto existing = session.origin().tip(branch);
  const git::Oid start =
      !from.empty() ? named_commits(session, from).back().commits.back() : existing.value_or(source_tip);
  const auto has_start = [&](const git::Oid& tip) { return session.origin().connect({start, tip}) == start; };
  if (existing && !from.empty() && !has_start(*existing)) {
    throw Error(ErrorKind::refused,
                fmt::format("{} exists already, and does not hold {}", branch, start.brief()),
                "Choose another name, or leave out --from to keep the branch as it is.");
  }
  if (!existing && !has_start(source_tip)) {
    throw Error(ErrorKind::refused, fmt::format("{} is not a commit of {}", start.brief(), source),
                "Give --from a commit or tag of the source branch.");
  }
  return existing ? session.origin().fetch_branch(branch) : start;
}

/// The components whose versions go by the numbers in the branch's name.
std::map<std::string, std::string> lines_of_branch(Session& session, const std::string& branch,
                                                   const git::Oid& start) {
  std::map<std::string, std::string> lines;
  for (const auto& component : session.policy().components) {
    const versions::ComponentState state(session.repo(), session.origin(), component, {.name = branch},
                                         start);
    if (!state.line().empty()) lines[component.name] = state.line();
  }
  return lines;
}

Job plan_policy_change(Session& session, const Options& options, const release::NewLine& line) {
  Job job = start_job(session, session.origin().default_branch(), Asked::explicitly);
  if (job.result.error) throw Error(*job.result.error);
  git::Objects& objects = session.objects();
  const git::Oid tree = objects.tree_of(job.work.head);
  const std::string path =
      objects.leaf(tree, ".github/backhaul.yaml") ? ".github/backhaul.yaml" : ".github/backhaul.yml";
  const auto entry = objects.leaf(tree, path);
  const Strings retired = release::lines_to_retire(session.policy(), line.source, line.branch);
  const std::string retiring = retired.empty() ? "" : " and retire " + join(retired, ", ");
  if (!session.settings().policy_file.empty() && objects.content(entry) != session.policy_text().text) {
    job.end(Status::skipped, fmt::format("{} is not the repository's policy; list {} in it{} by hand",
                                         session.policy_text().name, line.branch, retiring));
    return job;
  }
  const std::string text =
      release::edit_policy(entry ? objects.content(entry) : "schema: 1\n", path, line, retired);
  propose(session, options, job,
          {.command = "cut",
           .branch = "cut-" + line.branch,
           .title = fmt::format("Add the release branch {}{}", line.branch, retiring),
           .opening = fmt::format("Lists {} in the backport policy.{}", report::md_code(line.branch),
                                  retired.empty() ? ""
                                                  : fmt::format(" That takes {} beyond the support window.",
                                                                report::md_text(join(retired, ", ")))),
           .tree = objects.edit_tree(
               tree, {{path, git::Entry{entry.value_or(git::Entry()).mode, objects.write_blob(text)}}})});
  return job;
}

void create_branch(Session& session, const std::string& branch, const git::Oid& start) {
  if (session.settings().local) {
    session.repo().run({{"update-ref", "-m", "backhaul cut", "refs/heads/" + branch, start.hex(), ""}});
    return;
  }
  require_no_fork_behind(session.repo(), session.origin().remote());
  if (!session.origin().push(branch, start, std::nullopt)) {
    throw Error(ErrorKind::refused, fmt::format("somebody else created {} meanwhile", branch),
                "Look at it, then run again to finish the cut.");
  }
}

}  // namespace

Results run_cut(Session& session, const Options& options, const std::string& branch,
                const std::string& from) {
  const std::string source = session.source_branch();
  if (!git::is_branch_name(branch) || branch == source || branch == session.origin().default_branch()) {
    throw Error(ErrorKind::usage, fmt::format("'{}' cannot be the name of a release branch", branch),
                "Name it after its line, as in 1.4.x.");
  }
  const git::Oid start = starting_point(session, branch, from);
  const auto working = working_label(session.policy(), branch);
  const std::string label = working.value_or("backport " + branch);
  // All that can be refused comes before the first write.
  Job change = plan_policy_change(
      session, options,
      {branch, source, working ? Strings() : Strings{label}, lines_of_branch(session, branch, start)});

  Result cut{.target = branch, .branch = branch, .head = start};
  if (session.origin().tip(branch)) {
    cut.status = Status::present;
    cut.warnings.push_back(fmt::format("{} exists already and stays as it is", branch));
  } else if (!options.dry_run) {
    create_branch(session, branch, start);
  }
  if (options.dry_run || session.settings().local) {
    cut.warnings.push_back(
        fmt::format("{}the label '{}' was not made", options.dry_run ? "this was a dry run: " : "", label));
  } else {
    github::ensure_label(session.github(), label, "Backport to " + branch);
    session.progress().note(fmt::format("the label '{}' asks for a backport to {}", label, branch));
  }
  Results results{cut};
  append(results, run_jobs(session, options, {change}));
  return results;
}

}  // namespace backhaul::pipeline
