#pragma once

#include "history/records.hpp"

namespace backhaul::history {

/// Settles, for the entries with `may_revert_older`, whether they undo lines of the change that they name.
/// `reader` is null offline.
void read_older_reverts(const Comparison& comparison, const Log& source, const std::set<size_t>& changes,
                        const RecordReader* reader, Records& records);

}  // namespace backhaul::history
