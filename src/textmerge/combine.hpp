#pragma once

#include <functional>
#include <optional>
#include <string>

#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"
#include "textmerge/rule.hpp"

namespace backhaul::textmerge {

/// What the rules made of one region.
struct Combined {
  MergedLines lines;
  std::vector<Rule> rules;
};

/// Whether these lines of the target are as they were at the merge base.
using IsInherited = std::function<bool(Range)>;

/// Combines the edits of both sides to a region, or gives nothing if one of them would have to yield.
std::optional<Combined> combine_edits(const Region& region, const Alignment& target, const Alignment& source,
                                      const IsInherited& inherited);

}  // namespace backhaul::textmerge
