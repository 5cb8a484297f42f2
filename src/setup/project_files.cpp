#include "setup/project_files.hpp"

namespace backhaul::setup {

ProjectFiles::ProjectFiles(const git::Repository& repo)
    : top_(repo.top()),
      paths_(split(repo.run({{"ls-files", "-z", "--cached", "--others", "--exclude-standard"}}), '\0')) {
  std::sort(paths_.begin(), paths_.end());
}

bool ProjectFiles::has_file(const std::string& path) const {
  return std::binary_search(paths_.begin(), paths_.end(), path);
}

Strings ProjectFiles::matching(const Pattern& pattern) const {
  Strings found;
  std::copy_if(paths_.begin(), paths_.end(), std::back_inserter(found),
               [&](const auto& path) { return pattern.matches(path); });
  return found;
}

std::string ProjectFiles::text(const std::string& path) const {
  constexpr size_t longest = size_t{4} << 20U;
  return has_file(path) ? read_if_present(top_ / path, longest) : "";
}

Strings ProjectFiles::folders_with(const std::string& name) const {
  Strings folders;
  for (const auto& path : matching(Pattern("(?:^|/)(?:" + name + ")$"))) {
    // A link to another folder's file makes no second project.
    if (!is_beside_the_code(path) && !fs::is_symlink(top_ / path)) add_once(folders, folder_of(path));
  }
  std::sort(folders.begin(), folders.end());
  return folders;
}

Strings ProjectFiles::plain_folders_with(const std::string& name) const {
  Strings folders = folders_with(name);
  std::erase_if(folders, [](const auto& folder) { return !is_plain_path(folder); });
  return folders;
}

bool is_beside_the_code(const std::string& path) {
  static const Pattern beside(
      R"((?i)(?:^|/)(?:\.[^/]+|_*(?:test(?:s|ing|data)?|fixtures?|e2e|fuzz(?:ing)?|bench(?:es|marks?)?|examples?|)"
      R"(samples?|demos?|playgrounds?|templates?|docs?|website|_?vendor(?:ed)?|third[-_]?party|3rdparty|deps|)"
      R"(extern(?:al)?|subprojects|node_modules)_*)/)");
  return beside.matches(path);
}

bool is_plain_path(const std::string& path) {
  static const Pattern plain(R"(^(?:[\w@][\w@./-]*)?$)");
  return plain.matches(path);
}

std::string folder_of(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}

Strings outermost(const Strings& folders) {
  Strings outer;
  for (const auto& folder : folders) {
    const auto holds_it = [&](const auto& other) { return other != folder && folder.starts_with(other); };
    if (std::none_of(folders.begin(), folders.end(), holds_it)) outer.push_back(folder);
  }
  return outer;
}

}  // namespace backhaul::setup
