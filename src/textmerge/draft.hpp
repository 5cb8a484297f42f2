#pragma once

#include <optional>
#include <string>

#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"
#include "textmerge/rule.hpp"
#include "textmerge/structure.hpp"

namespace backhaul::textmerge {

/// A merge that the line rules finished, and that is still to be checked.
struct Draft {
  struct Conflict {
    Region region;
    std::vector<Rule> rules;
    Range result;  ///< Among `lines`.
  };

  std::string_view path;
  const Alignment& target;
  const Alignment& source;
  std::vector<Conflict> conflicts;
  MergedLines lines;
  std::vector<LineRole> roles;  ///< Of `lines`.
};

/// The reason to reject a merge, if there is one. It reads on from "not merged, because".
using Doubt = std::optional<std::string>;

/// The start of a line, to be shown in a doubt.
inline std::string in_quotes(std::string_view line) {
  return "`" + std::string(truncate(trim(line), 60)) + "`";
}

}  // namespace backhaul::textmerge
