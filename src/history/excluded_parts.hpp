#pragma once

#include "history/records.hpp"

namespace backhaul::history {

/// The exclusions of other pull requests and commits, at least half of whose lines a change brings along, as
/// the merge or squash of their feature branch does. `reader` is null offline.
std::vector<policy::Exclusion> find_excluded_parts(const Comparison& comparison, const Divergence& both,
                                                   const Change& change, RecordReader* reader);

}  // namespace backhaul::history
