#include "setup/tool_folders.hpp"

#include "util/paths.hpp"
#include "util/process.hpp"

namespace backhaul::setup {
namespace {

bool is_in_system(const std::string& path) {
  static const Pattern in_system("^/(?:usr|bin|opt|nix/store)/");
  return in_system.matches(path + "/");
}

/// Variables that move a tool's downloads, and the folders below them that hold no token.
const std::vector<std::pair<std::string, std::vector<std::pair<const char*, const char*>>>> moved_downloads{
    {"cargo", {{"RUSTUP_HOME", ""}, {"CARGO_HOME", "/registry"}, {"CARGO_HOME", "/git"}}},
    {"go", {{"GOMODCACHE", "/cache/download"}, {"GOPATH", "/pkg/mod/cache/download"}, {"GOROOT", ""}}},
    {"java", {{"JAVA_HOME", ""}}},
};

/// The folders of the installation that a program's file belongs to.
Strings installation_of(const fs::path& program, const fs::path& home) {
  const fs::path folder = program.parent_path();
  const fs::path prefix = folder.parent_path();
  if (!has(Strings{"bin", "shims"}, folder.filename())) return {folder};
  // These hold more than the program: the user's other files, or a registry's token.
  if (path_exists(folder / "rustup")) return {folder};
  if (is_within(home, prefix) || prefix.filename() == ".local") return {folder, prefix / "lib"};
  return {prefix};
}

Strings folders_of_program(const std::string& name, const Environment& environment, const fs::path& home) {
  const auto found = find_program(name, environment);
  if (!found || !found->is_absolute()) return {};
  // A version manager's stand-in for a program that the system has is left out: the policy is for everyone.
  Strings system_path = folders_in(environment, "PATH");
  std::erase_if(system_path, [](const auto& folder) { return !is_in_system(folder); });
  if (found->parent_path().filename() == "shims" && find_program(name, {{"PATH", join(system_path, ":")}}))
    return {};
  Strings folders = installation_of(*found, home);
  append(folders, installation_of(real_path(*found), home));
  return folders;
}

}  // namespace

Strings folders_to_read(const Recipes& recipes, const Environment& environment) {
  const std::string home = lookup(environment, "HOME").value_or("/");
  Strings wanted;
  for (const auto& recipe : recipes) {
    append(wanted, recipe.downloads);
    for (const auto& program : recipe.programs)
      append(wanted, folders_of_program(program, environment, home));
    for (const auto& [program, variables] : moved_downloads) {
      for (const auto& [variable, below] : variables) {
        const std::string value = lookup(environment, variable).value_or("");
        if (has(recipe.programs, program) && value.starts_with('/')) wanted.push_back(value + below);
      }
    }
  }
  Strings folders;
  for (const auto& path : wanted) {
    if (!is_in_system(path))
      add_once(folders, (path.starts_with(home + "/") ? "~" + path.substr(home.size()) : path) + "/");
  }
  folders = outermost(folders);
  for (auto& folder : folders) folder.pop_back();
  return folders;
}

}  // namespace backhaul::setup
