#pragma once

#include <optional>
#include <string>

#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"
#include "textmerge/rule.hpp"

namespace backhaul::textmerge {

/// A merge that the rules finished, for a second look.
struct Draft {
  struct Conflict {
    Region region;
    std::vector<Rule> rules;
    std::string result;
  };

  const Alignment& target;
  const Alignment& source;
  std::vector<Conflict> conflicts;
  MergedLines lines;
};

/// Why the merged lines are probably not in the shape that a person would give them, if there is a reason.
std::optional<std::string> find_doubt(const Draft& draft, bool other_conflicts);

}  // namespace backhaul::textmerge
