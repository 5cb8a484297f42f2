#pragma once

#include <functional>

#include "backport/remote_steps.hpp"
#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/backport.hpp"
#include "model/options.hpp"
#include "publish/outbox.hpp"
#include "publish/readiness.hpp"

namespace backhaul::backport {

/// The publish stage for one backport, online. It goes in rounds, since later writes need what came of
/// earlier ones: the branch, the steps that run on the forge, the pull request. It runs no command of the
/// policy's.
class Publisher {
public:
  /// `catch_up` stops the backport if it is no longer wanted, and throws if the target has lost its base.
  Publisher(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge, publish::Outbox& outbox,
            const Options& options, RemoteSteps ci, Backport& backport, std::function<void()> catch_up);

  /// Pushes the backport's commits, and opens or updates their pull request.
  void publish();
  /// Waits for the checks of a published backport, and updates its pull request. Merges it, if that is
  /// wanted and the forge will not.
  void await_checks();
  /// For a pull request that is left as it is: sets what an interrupted run did not.
  void finish_existing();
  /// For one whose rebuild is not published, as when that fails: it must not merge by itself.
  void hold_existing();

private:
  [[nodiscard]] publish::Readiness readiness() const;
  std::optional<PullRequest> reread(const std::optional<PullRequest>& earlier);
  bool ends_by_merge(const std::optional<PullRequest>& pull);
  bool is_replaceable(const git::Oid& tip);
  void withdraw_proof(PullRequest& pull);
  void push();
  PullRequest open();
  PullRequest update(PullRequest pull);
  std::optional<PullRequest> update_after_wait();
  void finish(const PullRequest& pull);
  void copy_metadata(const PullRequest& pull, bool keeps_auto_merge);
  void merge_after_ci();
  std::string merge();
  void check_what_was_merged();
  void report_readiness();

  git::Clone& clone_;
  const policy::Policy& policy_;
  forge::Forge& source_forge_;
  forge::Forge& forge_;  ///< Of the repository that gets the pull request.
  publish::Outbox& outbox_;
  const Options& options_;
  Backport& backport_;
  const Plan& plan_;
  Delivery& delivery_;
  std::function<void()> catch_up_;
  RemoteSteps ci_;
  bool made_draft_ = false;
};

}  // namespace backhaul::backport
