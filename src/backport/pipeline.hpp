#pragma once

#include <functional>
#include <map>

#include "backport/deliver.hpp"
#include "backport/histories.hpp"
#include "backport/step_source.hpp"
#include "concerns/concerns.hpp"
#include "publish/outbox.hpp"
#include "request/changes.hpp"
#include "request/pulls.hpp"

namespace backhaul::backport {

/// Takes planned backports through compose, verify, review and publish, and keeps each stage's value. A pause
/// or a hand-off comes back in here too.
class Pipeline {
public:
  /// Gives the forge, or null offline. It is asked only when needed, and may throw: a command that only
  /// fetches works with a remote that is on no forge.
  using ForgeSource = std::function<forge::Forge*()>;

  Pipeline(git::Clone& user_clone, const policy::Policy& branch_policy, ForgeSource forge_source,
           publish::Outbox& way_out, Settings run_settings, Options run_options)
      : clone(user_clone),
        policy(branch_policy),
        forge(std::move(forge_source)),
        outbox(way_out),
        settings(std::move(run_settings)),
        options(std::move(run_options)) {}

  /// One for the same run that goes by other options.
  [[nodiscard]] Pipeline with(Options other) const {
    return {clone, policy, forge, outbox, settings, std::move(other)};
  }

  /// Takes each to its end: published, paused or written to the hand-off.
  Results run(Backports backports);

  /// All that comes before publishing. A backport that has a candidate, as after a pause, goes on from it.
  /// `steps` is null to run them here.
  void prepare(Backport& backport, StepSource* steps = nullptr);
  /// Publishes or pauses a prepared backport, unless it is to be handed off.
  void deliver(Backport& backport);
  /// Writes the hand-off, or comments on each source pull request and waits for checks. Then gives the
  /// results.
  Results conclude(Backports& backports);
  /// Only comments.
  void announce(Backports& backports);

  /// What is the same for every commit of a backport, with the other backports that it may reuse.
  pick::Context reusing_context_of(const Backport& backport);
  history::BranchHistory& history_of(const Target& target) { return histories.of(target); }
  /// Composes a plan to see whether it applies. It runs no command and ignores open pull requests.
  Backport try_out(Plan plan);

  git::Clone& clone;
  const policy::Policy& policy;
  const ForgeSource forge;
  publish::Outbox& outbox;
  const Settings settings;
  const Options options;
  Histories histories{clone, policy, forge};

private:
  pick::Context context_of(const Backport& backport);
  void choose_branch(Plan& plan);
  void look_for_open_pull(Backport& backport);
  void consult_history(Backport& backport);
  void make_candidate(Backport& backport, StepSource* steps);
  Changes find_prerequisites(Backport& backport, const std::vector<concerns::MissingName>& missing);
  std::vector<concerns::MissingName> review_files(Backport& backport);
  void wait_for_prerequisites(Backport& backport);
  void repair(Backport& backport, StepSource& steps);
  void pause_backport(Backport& backport);
  void keep_in_clone(Backport& backport);
  Publisher publisher_of(Backport& backport);
  void require_base_on_target(const Backport& backport);

  /// The backports that this run has prepared, for other targets of the same change to reuse.
  std::vector<std::pair<git::Oids, pick::OtherBackport>> prepared_;
  /// How many backports have gone to each branch since its tip was last read from the remote.
  std::map<std::string, int> published_since_read_;
};

/// The positions of `backports` in the order to work on them. The newest target comes first, since what
/// settles a conflict there is reused for the older ones.
std::vector<size_t> working_order(const Backports& backports);

}  // namespace backhaul::backport
