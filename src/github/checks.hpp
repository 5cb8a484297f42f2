#pragma once

#include "github/client.hpp"

namespace backhaul::github {

/// A check run, a commit status or a workflow run.
struct Run {
  long id = 0;
  std::string name;  ///< Of a workflow run, its title.
  bool completed = false;
  std::string conclusion;
  std::string url;
  std::string commit;
};

/// The check runs of a commit, newest first, then its statuses.
std::vector<Run> list_checks(Client& client, const std::string& commit);

struct Verdict {
  std::string name;
  std::string commit;
  std::string conclusion;  ///< success, neutral or failure.
  std::string title;
  std::string summary;  ///< In Markdown.
};

/// Makes a completed check run or, for a token that may not, a commit status.
void post_verdict(Client& client, const Verdict& verdict);

/// Whether a ruleset demands signed commits on a branch. False where GitHub will not say.
bool requires_signatures(Client& client, const std::string& branch);

struct Dispatch {
  std::string workflow;
  std::string branch;
  std::map<std::string, std::string> inputs;
};

/// The dispatched runs of a workflow on a branch, newest first.
std::vector<Run> list_dispatched_runs(Client& client, const Dispatch& dispatch);
/// Starts a workflow, and gives the run's id where GitHub tells it.
std::optional<long> dispatch_workflow(Client& client, const Dispatch& dispatch,
                                      const std::function<bool()>& took_effect);
Run get_workflow_run(Client& client, long id);

}  // namespace backhaul::github
