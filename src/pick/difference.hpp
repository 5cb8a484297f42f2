#pragma once

#include "git/objects.hpp"
#include "model/compared_file.hpp"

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

/// Each file that the change or its backport touches, by path. It starts no process, and reads only the files
/// that the two branches have in different forms.
ComparedFiles compare_files(const git::Objects& objects, const Comparison& comparison);

}  // namespace backhaul::pick
