#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

/// A push of `refspecs` and nothing else, whatever the user's configuration would add.
Call push_call(const Repository& repo, const std::string& remote, const Strings& refspecs,
               const Strings& flags = {});

struct PushRefusal {
  Error error;
  bool final;  ///< Whether trying again is pointless.
};

/// Says what to do about a failed push. GitHub gives its reasons only as text, so the hint comes from
/// that text, and git's own words always stay in the message.
PushRefusal explain_push(const std::string& branch, const std::string& remote, const Exit& exit);

}  // namespace backhaul::git
