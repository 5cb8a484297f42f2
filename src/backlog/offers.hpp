#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"
#include "model/change.hpp"

namespace backhaul::backlog {

struct Offer {
  Change change;
  Strings owed_to;
};

/// What a person may want to backport: all that `targets`, or else the policy's branches, are owed, in
/// landing order, and then the latest other changes of the source, the newest first. `forge` is null offline.
std::vector<Offer> list_offers(git::Clone& clone, const policy::Policy& policy, forge::Forge* forge,
                               const Strings& targets);

}  // namespace backhaul::backlog
