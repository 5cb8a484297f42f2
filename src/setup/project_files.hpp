#pragma once

#include "git/repository.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {

/// The files of the working tree that git does not ignore. A folder is named with a final slash, and the top
/// is the empty string, so that a folder and a file's name add up to its path.
class ProjectFiles {
public:
  explicit ProjectFiles(const git::Repository& repo);

  [[nodiscard]] const fs::path& top() const { return top_; }
  [[nodiscard]] const Strings& paths() const { return paths_; }
  [[nodiscard]] bool has_file(const std::string& path) const;
  [[nodiscard]] Strings matching(const Pattern& pattern) const;
  /// Empty if it is missing or huge.
  [[nodiscard]] std::string text(const std::string& path) const;
  /// The folders of the project's own code that have a file whose whole name matches, outer ones first.
  [[nodiscard]] Strings folders_with(const std::string& name) const;
  /// Those of them whose names are plain enough for a command, a glob and a pattern alike.
  [[nodiscard]] Strings plain_folders_with(const std::string& name) const;

private:
  fs::path top_;
  Strings paths_;  ///< Sorted.
};

/// Whether the path lies among tests, examples, documentation or other people's code.
bool is_beside_the_code(const std::string& path);
bool is_plain_path(const std::string& path);
std::string folder_of(const std::string& path);
/// Those of `folders` that lie in no other.
Strings outermost(const Strings& folders);

}  // namespace backhaul::setup
