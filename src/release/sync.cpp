#include "release/sync.hpp"

#include <fmt/format.h>

#include "pipeline/plan.hpp"
#include "pipeline/run.hpp"
#include "report/escape.hpp"

namespace backhaul::pipeline {
namespace {

std::string kind_of_drift(const git::FileChange& file) {
  if (!file.before) return "added";
  if (!file.after) return "deleted";
  return file.before->id == file.after->id ? "mode changed" : "changed";
}

void propose_sync(Session& session, const Options& options, Job& job, bool check_only) {
  const policy::Branch branch = session.policy().branch(job.result.target);
  const std::string source = session.source_branch();
  Strings globs;
  for (const auto& rule : branch.paths) {
    if (rule.rule == policy::Rule::sync) globs.push_back(report::md_code(rule.match.text()));
  }
  if (globs.empty())
    return job.end(Status::skipped, fmt::format("the policy gives {} no `sync` path", branch.name));

  git::Objects& objects = session.objects();
  const git::Oid source_tip = session.origin().fetch_branch(source);
  const git::Oid tree = objects.tree_of(job.work.head);
  git::Edits edits;
  Strings paths;
  for (const auto& file : objects.diff(tree, objects.tree_of(source_tip))) {
    const policy::PathRule* rule = branch.rule_for(file.path);
    if (rule == nullptr || rule->rule != policy::Rule::sync) continue;
    edits[file.path] = file.after;
    paths.push_back(file.path);
    job.result.resolutions.push_back({.path = file.path, .rule = Rule::sync, .detail = kind_of_drift(file)});
  }
  if (check_only && !edits.empty()) {
    throw Error(ErrorKind::refused,
                fmt::format("{} has drifted from {} in {}", branch.name, source, summarise(paths)),
                fmt::format("Run `backhaul sync --to {}`.", shell_quote(branch.name)));
  }
  propose(session, options, job,
          {.command = "sync",
           .branch = "sync-" + branch.name,
           .title = fmt::format("Sync {} with {}", branch.name, source),
           .opening = fmt::format("Makes {} on {} equal to {} at {}.", join(globs, ", "),
                                  report::md_code(branch.name), report::md_code(source), source_tip.hex()),
           .tree = objects.edit_tree(tree, edits)});
}

}  // namespace

Results run_sync(Session& session, const Options& options, bool check_only) {
  Jobs jobs;
  for (const auto& target : chosen_targets(session, options)) {
    Job& job = jobs.emplace_back(start_job(session, target, Asked::explicitly));
    if (job.is_live()) guard(job, [&] { propose_sync(session, options, job, check_only); });
  }
  return run_jobs(session, options, std::move(jobs));
}

}  // namespace backhaul::pipeline
