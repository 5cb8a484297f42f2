#pragma once

#include "backport/histories.hpp"
#include "backport/step_source.hpp"
#include "concerns/concerns.hpp"
#include "request/changes.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {

/// Takes planned backports through compose, prove and publish. Each stage takes values and returns one;
/// this is the only place that keeps them, and a pause or a hand-off comes back in here too.
class Pipeline {
public:
  /// Gives the forge, or null offline. It is asked only when needed, and may throw: a command that only
  /// fetches works with a remote that is on no forge.
  using ForgeSource = std::function<forge::Forge*()>;

  Pipeline(git::Clone& user_clone, const policy::Policy& branch_policy, ForgeSource forge_source,
           Settings run_settings, Options run_options)
      : clone(user_clone),
        policy(branch_policy),
        forge(std::move(forge_source)),
        settings(std::move(run_settings)),
        options(std::move(run_options)) {}

  /// Takes each to its end: published, paused or written to the hand-off.
  Results run(Backports backports);

  /// All that comes before publishing. A backport that has a candidate, as after a pause, goes on from it.
  /// `steps` is null to run them here. If the change does not apply cleanly, `catch_up` is called before
  /// the open pull requests are searched for its prerequisites.
  void prepare(
      Backport& backport, StepSource* steps = nullptr, const std::function<void()>& catch_up = [] {});

  /// Publishes or pauses a prepared backport, unless it is to be handed off.
  void deliver(Backport& backport);

  /// Comments on each source pull request, waits for checks, and gives the results.
  Results conclude(Backports& backports);

  /// Only comments.
  void announce(Backports& backports);

  /// What is the same for every commit of a backport, with the other backports that it may reuse.
  pick::Context reusing_context_of(const Backport& backport);

  /// Composes a plan to see whether it applies. It runs no command and ignores open pull requests.
  Result try_out(Plan plan);

  git::Clone& clone;
  const policy::Policy& policy;
  const ForgeSource forge;
  const Settings settings;
  const Options options;
  Histories histories{clone, policy, forge};

private:
  pick::Context context_of(const Backport& backport);
  void choose_branch(Backport& backport);
  void look_for_open_pull(Backport& backport);
  void consult_history(Backport& backport);
  void make_candidate(Backport& backport, StepSource* steps);
  Changes find_prerequisites(Backport& backport, const std::vector<concerns::MissingName>& missing);
  void repair(Backport& backport, StepSource& steps);
  void pause_backport(Backport& backport);
  void require_base_on_target(const Backport& backport);

  /// The backports that this run has prepared, for other targets of the same change to reuse.
  std::vector<std::pair<git::Oids, pick::OtherBackport>> prepared_;

  /// When each target's tip was last read from the remote, if that was after the run started.
  std::map<std::string, std::chrono::steady_clock::time_point> tip_read_;
};

/// The positions of `backports` in the order to work on them. The newest target comes first, since what
/// settles a conflict there is reused for the older ones.
std::vector<size_t> working_order(const Backports& backports);

}  // namespace backhaul::backport
