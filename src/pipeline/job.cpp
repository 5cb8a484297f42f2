#include "pipeline/job.hpp"

namespace backhaul::pipeline {

void Job::end(Status status, const std::string& warning) {
  result.status = status;
  if (!warning.empty()) result.warnings.push_back(warning);
}

void guard(Job& job, const std::function<void()>& stage) {
  try {
    stage();
    return;
  } catch (const Error& error) {
    job.result.error = error;
  } catch (const fs::filesystem_error& error) {
    job.result.error = Error(ErrorKind::system, error.what(),
                             "Check the free disk space and the permissions, then run again.");
  }
  job.result.status = Status::failed;
}

pick::Context context_of(Session& session, const Options& options, const Job& job) {
  const policy::Policy& policy = session.policy();
  return {.repo = session.repo(),
          .origin = session.origin(),
          .policy = policy,
          .branch = policy.branch(job.result.target),
          .base = job.result.base.value(),
          .source = session.source_branch(),
          .regenerated = job.regenerated,
          .reuse = policy.resolve.reuse,
          .infer = policy.resolve.infer && options.infer};
}

steps::Setting step_setting(Session& session, const Options& options) {
  steps::Setting setting{.environment = session.settings().environment,
                         .tokens = session.tokens(),
                         .toolkits = session.policy().toolkits,
                         .logs = session.logs()};
  setting.toolkits.install = setting.toolkits.install || options.install_toolkit;
  return setting;
}

std::vector<PullRequest> source_pulls(const Job& job) {
  std::vector<PullRequest> pulls;
  for (const auto& source : job.result.sources) {
    if (source.pull) pulls.push_back(*source.pull);
  }
  return pulls;
}

}  // namespace backhaul::pipeline
