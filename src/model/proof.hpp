#pragma once

#include "git/oid.hpp"

namespace backhaul {

namespace backport {
class Prover;
}

/// That no step failed on one tree, and that the required ones passed on it. Only the verify stage can make
/// one. The writes that make a pull request ready, turn on auto-merge, tag and release each take one.
class Proof {
public:
  [[nodiscard]] const git::Oid& tree() const { return tree_; }
  /// Whether every step of the policy passed, and not only the required ones.
  [[nodiscard]] bool is_complete() const { return is_complete_; }

private:
  friend class backport::Prover;
  Proof(const git::Oid& tree, bool is_complete) : tree_(tree), is_complete_(is_complete) {}

  git::Oid tree_;
  bool is_complete_;
};

}  // namespace backhaul
