#pragma once

#include "model/concern.hpp"
#include "pick/compose.hpp"

/// A second look at a backport that has no conflict left: does it do on the target what it did on the source?
namespace backhaul::concerns {

/// Something that the new lines of a backport use, and that only the source has.
struct MissingName {
  std::string name;
  std::string used_in;     ///< A path on the target.
  std::string defined_in;  ///< A path on the source.
  bool is_file = false;    ///< Whether `name` stands for that whole file.
  Strings scope;           ///< The function or class that `name` belongs to, if it is local to one.
};

struct Findings {
  Concerns concerns;
  std::vector<MissingName> missing;  ///< What the concerns of the kind `missing_name` are about.
};

/// Runs every check on `composition`, which is `commits` picked onto `context.base`.
Findings find_concerns(const pick::Context& context, const git::Oids& commits,
                       const Composition& composition);

/// Only the concerns about what a path rule or a merge driver left out.
Concerns find_dropped(const pick::Context& context, const git::Oids& commits, const Composition& composition);

/// The changes on the source, before the last of `commits`, that brought what is missing. It deepens a
/// shallow clone.
git::Oids find_definers(const pick::Context& context, const git::Oids& commits,
                        const std::vector<MissingName>& missing);

}  // namespace backhaul::concerns
