#pragma once

#include "git/objects.hpp"
#include "util/text.hpp"

namespace backhaul::pick {

/// A backport beside the change that it was made from.
struct Comparison {
  git::Oids sources;  ///< The source's commits, oldest first.
  git::Oid target;    ///< The tree that the backport starts from.
  git::Oid result;    ///< The tree that it ends with.
};

/// Each file that `commits` change, as it was before the first that touches it and after the last.
std::map<std::string, git::FileChange> files_changed_by(const git::Objects& objects,
                                                        const git::Oids& commits);

/// For each of `paths`, the added and removed lines that only the source's change has, and those that only
/// the backport has. Empty if both change the same lines.
std::string describe_difference(const git::Objects& objects, const Comparison& comparison,
                                const Strings& paths);

}  // namespace backhaul::pick
