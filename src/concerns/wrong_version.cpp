#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "versions/version_files.hpp"

namespace backhaul::concerns {
namespace {

using versions::Version;

Concerns compare_versions(const policy::Branch& branch, const std::string& path, const Version& was,
                          const Version& now, const std::string& line) {
  if (now == was || now.is_on(line)) return {};
  return {{ConcernKind::wrong_version, path,
           fmt::format("the version in {} goes from {} to {}, but {} releases {}.x", path, was.text, now.text,
                       branch.name, line)}};
}

}  // namespace

std::string stated_version(const std::string& path, const std::string& text) {
  static const Pattern version_file(R"((?i)(?:^|/)version(?:\.txt)?$)");
  static const Pattern statement(
      R"((?im)^(?: {0,4}|\t)(?:(?:export|const|var|#define) +)*["']?_*version_*["']?(?:: str)? *[:= ] *["']?v?(\d+\.\d[\w.+-]*)|)"
      R"(^project\([^)]*\bVERSION +(\d+\.\d[\w.+-]*))");
  // Elsewhere, a name such as `GO_VERSION` is more often that of a dependency.
  static const Pattern version_module(R"((?i)(?:^|/)_*version_*\.\w+$)");
  static const Pattern prefixed(R"((?im)^[\w #\t]*_version *[:= ] *["']v?(\d+\.\d[\w.+-]*))");
  if (version_file.matches(path)) return std::string(trim(text));
  auto found = statement.find_all(text);
  if (found.empty() && version_module.matches(path)) found = prefixed.find_all(text);
  // A lock file states many.
  return found.size() == 1 ? std::string(found[0][found[0][1].empty() ? 2 : 1]) : "";
}

Concerns check_component_versions(const Reviewed& backport) {
  const policy::Branch& branch = backport.context.branch;
  const std::string named_line = versions::line_in_name(branch.name);
  Concerns concerns;
  for (const auto& component : backport.context.policy.components) {
    const auto file = std::ranges::find_if(component.files, [&](const auto& one) {
      return backport.objects.leaf(backport.target_tree, one.path) !=
             backport.objects.leaf(backport.result_tree, one.path);
    });
    if (file == component.files.end()) continue;
    const auto was = versions::read_version(backport.objects, backport.target_tree, component);
    const auto now = versions::read_version(backport.objects, backport.result_tree, component);
    if (!was || !now) continue;
    const auto declared = branch.lines.find(component.name);
    append(concerns, compare_versions(branch, file->path, *was, *now,
                                      declared != branch.lines.end() ? declared->second
                                      : !named_line.empty() && was->is_on(named_line)
                                          ? named_line
                                          : std::to_string(was->number(0))));
  }
  return concerns;
}

Concerns check_stated_versions(const Reviewed& backport) {
  static const Pattern vendored(R"((?:^|/)(?:vendor|third_party|node_modules|deps)/)");
  const std::string line = versions::line_in_name(backport.context.branch.name);
  std::set<std::string> of_components;
  for (const auto& component : backport.context.policy.components) {
    for (const auto& file : component.files) of_components.insert(file.path);
  }
  Concerns concerns;
  for (const auto& file : backport.files) {
    if (line.empty() || !file.is_changed() || of_components.contains(file.path) ||
        vendored.matches(file.path))
      continue;
    const auto was = versions::parse_version(stated_version(file.path, backport.text(file.target)));
    if (!was || !was->is_on(line)) continue;
    if (const auto now = versions::parse_version(stated_version(file.path, backport.text(file.result))))
      append(concerns, compare_versions(backport.context.branch, file.path, *was, *now, line));
  }
  return concerns;
}

}  // namespace backhaul::concerns
