#pragma once

#include <functional>

#include "model/concern.hpp"
#include "pick/compose.hpp"

/// The review of a backport that has no conflict left: does it do on the target what it did on the source?
namespace backhaul::concerns {

/// Something that the new lines of a backport use, and that an earlier change brought to the source alone.
struct MissingName {
  std::string name;
  std::string used_in;     ///< A path on the target.
  std::string defined_in;  ///< A path on the source.
  bool is_file = false;    ///< Whether `name` stands for that whole file.
  Strings scope;           ///< The function or class that `name` belongs to, if it is local to one.
};

struct Findings {
  Concerns concerns;
  std::vector<MissingName> missing;  ///< For `find_definers`.
};

/// Runs every check on the files of `composition.head`, which is `commits` backported onto `context.base`.
/// Only the trees count, so it does not matter which commits lead there, or who made them.
Findings find_concerns(const pick::Context& context, const git::Oids& commits,
                       const Composition& composition);

/// Only the concerns about what was left out. It throws if it cannot tell.
Concerns find_dropped(const pick::Context& context, const git::Oids& commits, const Composition& composition);

/// Adds what a check finds, up to a limit for each kind. If it fails, adds that `what` was not checked.
void run_check(Concerns& concerns, std::string_view what, const std::function<Concerns()>& check);

/// The changes on the source, before the last of `commits`, that brought what is missing. It deepens a
/// shallow clone.
git::Oids find_definers(const pick::Context& context, const git::Oids& commits,
                        const std::vector<MissingName>& missing);

}  // namespace backhaul::concerns
