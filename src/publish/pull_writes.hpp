#pragma once

#include "forge/forge.hpp"
#include "publish/readiness.hpp"
#include "publish/writes.hpp"

namespace backhaul::publish {

/// The writes that bring a backport's pull request in line with its values. Its branch is pushed already.
class PullWrites {
public:
  /// `forge` is the source's.
  PullWrites(forge::Forge& forge, const policy::Policy& policy, const Backport& backport, Readiness readiness)
      : forge_(forge), policy_(policy), backport_(backport), readiness_(std::move(readiness)) {}

  [[nodiscard]] OpenPull open(const std::string& head_repository) const;

  /// For a pull request that is open: its title, whether it is ready, and its description, in which the
  /// marker says what is still to set. `pull` is changed as they will change it. `may_mark_ready` is false
  /// for a draft that a person chose.
  [[nodiscard]] Writes update(PullRequest& pull, bool may_mark_ready) const;

  /// Auto-merge, if the marker of `pull` says that it is still to be set.
  [[nodiscard]] Writes auto_merge(const PullRequest& pull) const;

private:
  [[nodiscard]] std::string title() const;
  [[nodiscard]] std::string body(const Marker& marker, bool is_draft) const;

  forge::Forge& forge_;
  const policy::Policy& policy_;
  const Backport& backport_;
  Readiness readiness_;
};

/// Turns auto-merge off if the branch is no longer the one that was tested: the forge keeps it on when
/// someone with write access pushes.
Writes stale_auto_merge_writes(forge::Forge& forge, const policy::Policy& policy, const PullRequest& pull);
inline constexpr const char* auto_merge_was_stale =
    "auto-merge was turned off, because the branch has changed since it was tested";

}  // namespace backhaul::publish
