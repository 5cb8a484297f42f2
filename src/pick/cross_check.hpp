#pragma once

#include "git/objects.hpp"
#include "model/pull_request.hpp"

namespace backhaul::pick {

struct CrossCheck {
  bool identical = false;  ///< The same lines of the same files, as far as can be seen.
  std::string objection;   ///< Why it cannot be this pull request's change; empty if it can.
};

/// Compares the change between two trees with a pull request's own. It may be smaller, where the base
/// had a part of it already, or in a file that the base had renamed. It may hold nothing else.
CrossCheck cross_check(const git::Objects& objects, const git::Oid& before, const git::Oid& after,
                       const std::vector<PullFile>& files);

}  // namespace backhaul::pick
