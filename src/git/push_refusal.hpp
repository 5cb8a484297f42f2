#pragma once

#include "util/error.hpp"
#include "util/process.hpp"

namespace backhaul::git {

struct PushRefusal {
  Error error;
  bool final;  ///< Whether trying again is pointless.
};

/// Says what to do about a failed push. GitHub gives its reasons only as text, so the hint comes from
/// that text, and git's own words always stay in the message.
PushRefusal explain_push(const std::string& branch, const std::string& remote, const Exit& exit);

}  // namespace backhaul::git
