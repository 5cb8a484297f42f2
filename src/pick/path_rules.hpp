#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// git's merge of `sides` as the target's path rules shape it, with generated files held back.
Attempt merge_by_rules(const Context& context, const git::Sides& sides,
                       git::DirectoryRenames folders = git::DirectoryRenames::conflict);

}  // namespace backhaul::pick
