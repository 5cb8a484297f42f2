#pragma once

#include "model/change.hpp"
#include "pipeline/session.hpp"

namespace backhaul::pipeline {

struct Offer {
  Change change;
  Strings owed_to;
};

/// What a person may want to backport: all that `targets`, or else the policy's branches, are owed, in
/// landing order, and then the latest other changes of the source, the newest first.
std::vector<Offer> list_offers(Session& session, const Strings& targets);

}  // namespace backhaul::pipeline
