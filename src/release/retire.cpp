#include "release/retire.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "release/policy_change.hpp"
#include "report/escape.hpp"
#include "versions/version.hpp"

namespace backhaul::release {
namespace {

void close_backports(forge::Forge& forge, const std::string& branch, publish::Outbox& outbox,
                     report::Outcome& outcome) {
  for (const auto& pull : forge.open_pulls(branch)) {
    if (!read_marker(pull.body) && backported_pulls(pull).empty()) {
      outcome.result.warnings.push_back(
          fmt::format("#{} into {} is not a backport, so it stays open", pull.number, branch));
      continue;
    }
    if (forge.has_auto_merge(pull)) outbox.send({publish::DisableAutoMerge{pull}});
    outbox.send({publish::ClosePull{pull}});
    append(outcome.result.warnings,
           outbox.try_to_send({publish::CommentOnBackport{
               pull.number, fmt::format("Closed because {} is retired.", report::md_code(branch))}}));
    outcome.done.push_back(
        fmt::format("{} #{}, {}", outbox.is_dry_run() ? "would close" : "closed", pull.number, pull.title));
  }
}

void delete_labels(forge::Forge& forge, const policy::Policy& policy, const std::string& branch,
                   publish::Outbox& outbox, report::Outcome& outcome) {
  const std::string line = versions::line_in_name(branch);
  for (const auto& label : forge.list_labels()) {
    const Strings targets = policy.targets_of(label);
    if (targets.size() != 1 || !equal_ignoring_case(targets[0], branch)) continue;
    // Deleting takes it off every pull request, and a label such as `bug` has other uses.
    if (!contains(lower(label), lower(line.empty() ? branch : line))) {
      outcome.result.warnings.push_back(
          fmt::format("the label '{}' is not named after {}, so it is kept", label, branch));
      continue;
    }
    outbox.send({publish::DeleteLabel{label}});
    outcome.done.push_back(
        fmt::format("{} the label '{}'", outbox.is_dry_run() ? "would delete" : "deleted", label));
  }
}

}  // namespace

void close_line(backport::Pipeline& pipeline, const std::string& branch, report::Outcome& outcome) {
  if (!pipeline.clone.is_online()) {
    outcome.result.warnings.push_back(
        fmt::format("the label and the open backports of {} were not touched; `backhaul retire {}` does that",
                    branch, shell_quote(branch)));
    return;
  }
  const auto failure = catch_failure([&] {
    close_backports(*pipeline.forge(), branch, pipeline.outbox, outcome);
    delete_labels(*pipeline.forge(), pipeline.policy, branch, pipeline.outbox, outcome);
  });
  if (!failure) return;
  outcome.result.status = failure->status;
  outcome.result.error = failure->error;
}

report::Outcomes run_retire(backport::Pipeline& pipeline, const std::string& branch) {
  git::Clone& clone = pipeline.clone;
  const policy::Policy& policy = pipeline.policy;
  if (branch == policy.source || branch == clone.origin().default_branch())
    throw Error(ErrorKind::usage, fmt::format("{} is not a release branch", branch), "Name the line to end.");
  if (!policy.lists(branch)) clone.origin().fetch_branch(branch);

  const PolicyEdit edit{.retired = {branch}};
  require_own_policy(clone, policy, edit);
  const Result listing = run_policy_change(
      pipeline,
      {Operation::retire, edit, "retire-" + branch, "Retire the release branch " + branch,
       fmt::format("Marks {} as retired, so that it gets no more backports. The branch and its tags stay.",
                   report::md_code(branch))});

  report::Outcome line{{.target = branch, .status = Status::skipped}};
  if (is_proposed(listing)) {
    line.result.status = Status::clean;
    close_line(pipeline, branch, line);
    if (line.result.can_proceed() && line.done.empty()) line.result.status = Status::present;
    line.summary = line.done.empty()              ? "no label was deleted and no backport was closed"
                   : pipeline.outbox.is_dry_run() ? "would take no more backports"
                                                  : "takes no more backports";
  }
  return {line, report::proposal_outcome(listing, describe(edit), pipeline.outbox.is_dry_run())};
}

}  // namespace backhaul::release
