#include "pipeline/verify.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "pipeline/hand_off.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/prove.hpp"
#include "pipeline/remote_steps.hpp"
#include "pipeline/run.hpp"
#include "policy/load.hpp"
#include "report/json.hpp"

namespace backhaul::pipeline {
namespace {

constexpr const char* default_entry = "default";

/// The branch's `matrix`, or one ordinary runner. Empty if there is no command for them to run.
std::vector<policy::MatrixEntry> matrix_entries(const policy::Branch& branch, bool generated) {
  const policy::Steps& steps = branch.steps;
  if (!any_command(steps.verify) &&
      (generated || !(any_command(steps.generate) || any_command(steps.format))))
    return {};
  std::vector<policy::MatrixEntry> entries = branch.matrix;
  if (entries.empty()) entries.emplace_back().name = default_entry;
  return entries;
}

std::optional<policy::MatrixEntry> entry_named(const policy::Branch& branch, const std::string& name) {
  if (name.empty() || (name == default_entry && branch.matrix.empty())) return std::nullopt;
  Strings names;
  for (const auto& entry : branch.matrix) {
    if (entry.name == name) return entry;
    names.push_back(entry.name);
  }
  throw Error(ErrorKind::usage, fmt::format("the matrix of {} has no entry '{}'", branch.name, name),
              names.empty() ? "Leave out --entry." : fmt::format("It has {}.", join(names, ", ")));
}

/// Runs the verify commands on the job's head, after the generators if they have not had their turn.
Verdict verify_job(Session& session, const Options& options, Job& job, const std::string& entry,
                   bool generated) {
  const policy::Branch branch = session.policy().branch(job.result.target);
  const auto chosen = entry_named(branch, entry);
  const git::Oid handed = session.objects().tree_of(job.work.head);
  steps::Setting setting = step_setting(session, options);
  if (!generated) {
    // With the branch's own toolkit and settings, so that every entry arrives at the same tree.
    steps::Runner runner(session.repo(), branch, job.work.head, setting);
    regenerate(job, runner);
    job.result.head.reset();
  }
  if (awaits_generator(job)) {
    for (const auto& step : branch.steps.verify)
      job.result.steps.push_back(deferred_step(step, "a generator has to run first"));
  } else {
    setting.entry = chosen;
    steps::Runner runner(session.repo(), branch, job.work.head, setting);
    run_verify_steps(job, runner);
  }
  Verdict verdict{.target = branch.name,
                  .handed = handed,
                  .tree = awaits_generator(job) ? handed : session.objects().tree_of(job.work.head),
                  .entry = chosen ? chosen->name : "",
                  .steps = job.result.steps,
                  .warnings = job.result.warnings};
  if (job.result.steps.empty())
    job.end(Status::skipped, fmt::format("the policy gives {} no verify step", branch.name));
  return verdict;
}

Results end_verification(Session& session, const Options& options, Jobs& jobs,
                         const std::vector<Verdict>& verdicts, const fs::path& result_file) {
  if (!result_file.empty()) save_verdicts(session.repo(), result_file, verdicts);
  for (auto& job : jobs) {
    if (job.is_live() && any_with(job.result.steps, StepStatus::deferred)) {
      job.result.warnings.emplace_back("deferred steps did not run here, and prove nothing");
    }
  }
  return conclude(session, options, jobs);
}

Job job_of_parcel(Session& session, const Parcel& parcel) {
  git::Objects& objects = session.objects();
  const git::Oid base =
      objects.has(*parcel.base) ? *parcel.base : objects.write_carrier(*parcel.base_tree, {}, parcel.target);
  return {.result = {.target = parcel.target, .sources = parcel.sources, .base = base},
          .command = parcel.command,
          .title = "Rerun codegen",
          .work = {.head = objects.write_carrier(*parcel.tree, {base}, "backport"), .held = parcel.held},
          .regenerate_all = parcel.command == "regen"};
}

void require_handed(const HandOff& hand_off, const Strings& targets) {
  Strings handed;
  for (const auto& parcel : hand_off.parcels) add_once(handed, parcel.target);
  for (const auto& target : targets) {
    if (has(handed, target)) continue;
    throw Error(ErrorKind::usage, fmt::format("the hand-off has nothing for {}", target),
                handed.empty() ? "Leave out --to." : fmt::format("It is for {}.", join(handed, ", ")));
  }
}

bool is_in_repository(const Settings& settings, Progress& progress) {
  try {
    const git::Repository repo(settings.directory, settings.environment, progress);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<MatrixJob> branch_matrix(Session& session, const Options& options) {
  std::vector<MatrixJob> jobs;
  for (const auto& target : chosen_targets(session, options)) {
    const policy::Branch branch = session.policy().branch(target);
    for (auto entry : matrix_entries(branch, true)) {
      if (entry.ctk.empty() && branch.ctk)
        entry.ctk = steps::pinned_toolkit(session.objects(), branch, session.origin().fetch_branch(target));
      jobs.push_back({target, entry});
    }
  }
  return jobs;
}

std::vector<MatrixJob> hand_off_matrix(const fs::path& folder) {
  const HandOff hand_off = load_hand_off(folder);
  std::vector<MatrixJob> jobs;
  if (hand_off.policy.name.empty() || hand_off.options.no_steps) return jobs;
  const policy::Policy policy = policy::parse(hand_off.policy.text, hand_off.policy.name);
  std::set<std::pair<std::string, std::string>> seen;
  for (const auto& parcel : hand_off.parcels) {
    if (!parcel.is_verifiable()) continue;
    for (auto entry : matrix_entries(policy.branch(parcel.target), parcel.generated)) {
      if (!seen.emplace(parcel.target, entry.name).second) continue;
      if (entry.ctk.empty()) entry.ctk = parcel.ctk;
      jobs.push_back({parcel.target, entry});
    }
  }
  return jobs;
}

std::string matrix_json(const std::vector<MatrixJob>& jobs) {
  Json include = Json::array();
  for (const auto& [target, entry] : jobs) {
    include.push_back({{"target", target},
                       {"name", entry.name},
                       {"runner", entry.runner.empty() ? Strings{"ubuntu-latest"} : entry.runner},
                       {"ctk", report::or_null(entry.ctk)},
                       {"python", report::or_null(entry.python)},
                       {"env", entry.env}});
  }
  return Json{{"include", include}}.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Results verify_branches(Session& session, const Options& options, const Verification& verification) {
  Jobs jobs;
  std::vector<Verdict> verdicts;
  for (const auto& target : chosen_targets(session, options)) {
    Job& job = jobs.emplace_back(start_job(session, target, Asked::explicitly));
    if (!job.is_live()) continue;
    job.result.head = job.work.head;
    guard(job, [&] {
      verdicts.push_back(verify_job(session, options, job, verification.entry, true));
      if (session.settings().local) return;
      for (const auto kind : {RemoteKind::workflow, RemoteKind::check}) run_remote_steps(session, job, kind);
    });
  }
  return end_verification(session, options, jobs, verdicts, verification.result_file);
}

Results verify_hand_off(Settings settings, Progress& progress, const Options& options,
                        const Verification& verification) {
  const HandOff hand_off = load_hand_off(options.hand_off);
  require_handed(hand_off, options.targets);
  std::optional<Scratch> scratch;
  if (!is_in_repository(settings, progress)) {
    settings.directory = scratch.emplace().path();
    git::Repository::create(settings.directory, settings.environment);
  }
  settings.local = true;
  Session session(settings, progress);
  // The commits made here are only for the steps to stand on, and a runner may have no identity.
  for (const char* role : {"AUTHOR", "COMMITTER"}) {
    session.repo().set_variable(fmt::format("GIT_{}_NAME", role), "backhaul");
    session.repo().set_variable(fmt::format("GIT_{}_EMAIL", role), "backhaul@invalid");
  }
  session.repo().add_config("commit.gpgsign", "false");
  if (scratch) session.keep_logs_in(options.hand_off / "logs");
  if (settings.policy_file.empty()) session.pin_policy(hand_off.policy);
  unpack_hand_off(session.repo(), options.hand_off, hand_off);

  Jobs jobs;
  std::vector<Verdict> verdicts;
  for (const auto& parcel : hand_off.parcels) {
    if (!parcel.is_verifiable() || !(options.targets.empty() || has(options.targets, parcel.target)))
      continue;
    Job& job = jobs.emplace_back(job_of_parcel(session, parcel));
    guard(job, [&] {
      verdicts.push_back(verify_job(session, options, job, verification.entry, parcel.generated));
    });
  }
  if (jobs.empty()) progress.note("the hand-off has nothing to verify");
  return end_verification(session, options, jobs, verdicts, verification.result_file);
}

}  // namespace backhaul::pipeline
