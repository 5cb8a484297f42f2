#pragma once

#include <optional>
#include <string>

#include "syntax/structure.hpp"
#include "textmerge/alignment.hpp"
#include "textmerge/regions.hpp"
#include "textmerge/rule.hpp"

/// The checks that an inferred merge has to pass. docs/conflicts.md says what each rejects.
namespace backhaul::textmerge {

/// A merge that the line rules finished, and that is still to be checked.
struct Draft {
  struct Conflict {
    Region region;
    std::vector<Rule> rules;
    Range result;  ///< Among `lines`.
  };

  const Language& language;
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

/// Why the merged lines are probably not what a person would write. It makes the next two checks too.
Doubt find_doubt(const Draft& draft, bool other_conflicts);
/// The two sides must not each have done the same thing in their own way, as by making one fix, or
/// have acted on one variable or number.
Doubt check_rival_edits(const Draft& draft);
/// Each line of a conflict must still belong to the code that it was written for, be read as it was on its
/// own side, and keep a body if it had one.
Doubt check_placement(const Draft& draft);

/// JSON and YAML must parse if both sides did.
Doubt check_parses(Format format, const Versions& versions, std::string_view merged);
/// A checksum must not come from one side while the version next to it comes from the other.
Doubt check_checksums(const Alignment& target, const Alignment& source);
/// Neither side's lines may keep a word that the other side has done away with.
Doubt check_wording(const Alignment& target, const Alignment& source, PieceSpan merged, bool is_code);

}  // namespace backhaul::textmerge
