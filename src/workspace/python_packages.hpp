#pragma once

#include "util/process.hpp"

namespace backhaul::workspace {

/// The Pythons that a shell command may use: the one on `PATH`, those whose environment it names by a path,
/// and those of the Python scripts, shell scripts and makefiles that it calls. Each is a name to look up or a
/// full path.
Strings pythons_of(const std::string& script, const Environment& environment, const fs::path& directory);

/// Whether a name is one such as `tests`, which packages install by mistake.
bool is_of_any_project(const fs::path& name);

/// A package or module in one of `folders`, outside `project`, that has the name of one in its
/// `import_folder`.
std::optional<fs::path> other_copy(const fs::path& project, const fs::path& import_folder,
                                   const std::vector<fs::path>& folders);

/// The arguments of a command that prints, one a line, the folders in which that Python's packages are.
Strings package_folders_query(const std::string& python);

}  // namespace backhaul::workspace
