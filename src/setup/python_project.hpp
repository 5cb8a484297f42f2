#pragma once

#include "setup/project_files.hpp"

/// Reading how a Python project is laid out, installed and tested.
namespace backhaul::setup {

/// What pytest collects when it is started in a folder. Paths are relative to that folder.
struct PytestSettings {
  bool is_configured = false;
  Strings file_names;  ///< `python_files`, and the files that have doctests if those are run.
  Strings test_paths;
  Strings skipped_folders;
};

PytestSettings read_pytest_settings(const ProjectFiles& files, const std::string& folder);

struct PythonPackage {
  std::string folder;
  std::string extra;  ///< The optional dependencies that its tests need.
  std::string group;  ///< Or else the dependency group.
  bool is_compiled = false;
  bool needs_installing = false;  ///< It has dependencies, entry points or files that its build writes.
};

std::vector<PythonPackage> find_python_packages(const ProjectFiles& files);

/// The folders that must lead Python's search path, so that `tests` import the project's own code and never
/// an installed copy.
Strings import_folders(const ProjectFiles& files, const std::vector<PythonPackage>& packages,
                       const Strings& tests);

}  // namespace backhaul::setup
