#pragma once

#include <string>
#include <vector>

#include "git/oid.hpp"

namespace backhaul {

/// What a change does to one file, beside what its backport does.
struct ComparedFile {
  std::string path;
  std::string source_path;  ///< Where the change edits it, if that is under another name.
  git::Oids commits;        ///< Those of the change that touch it.
  /// The lines that only one of the two adds or removes, as hunks to be read. Empty if there are none.
  std::string patch;
  bool is_regenerated = false;    ///< A generator or a formatter decided its content.
  bool awaits_generator = false;  ///< It was kept out of the merge for a generator that did not finish.

  [[nodiscard]] bool is_same() const { return patch.empty() && source_path.empty(); }
};

using ComparedFiles = std::vector<ComparedFile>;

}  // namespace backhaul
