#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "versions/version_files.hpp"

namespace backhaul::concerns {
namespace {

using versions::Version;

/// The version that a file states as its project's own, where no component of the policy says how to read it.
std::optional<Version> stated_version(const std::string& path, const std::string& text) {
  static const Pattern version_file(R"((?i)(?:^|/)version(?:\.txt)?$)");
  static const Pattern statement(
      R"((?im)^(?: {0,4}|\t)(?:(?:export|const|var|#define) +)*["']?_*version_*["']?(?:: str)? *[:= ] *["']?v?(\d+\.\d[\w.+-]*)|)"
      R"(^project\([^)]*\bVERSION +(\d+\.\d[\w.+-]*))");
  // Elsewhere, a name such as `GO_VERSION` is more often that of a dependency.
  static const Pattern version_module(R"((?i)(?:^|/)_*version_*\.\w+$)");
  static const Pattern prefixed(R"((?im)^[\w #\t]*_version *[:= ] *["']v?(\d+\.\d[\w.+-]*))");
  if (version_file.matches(path)) return versions::parse_version(trim(text));
  auto found = statement.find_all(text);
  if (found.empty() && version_module.matches(path)) found = prefixed.find_all(text);
  // A lock file states many.
  if (found.size() != 1) return std::nullopt;
  return versions::parse_version(found[0][found[0][1].empty() ? 2 : 1]);
}

std::optional<Version> component_version(const Picked& picked, const git::Oid& commit,
                                         const policy::Component& component) {
  try {
    return versions::read_version(picked.objects, picked.objects.tree_of(commit), component);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::refused) throw;
    return std::nullopt;  // `backhaul doctor` reports version files that cannot be read.
  }
}

}  // namespace

Concerns check_wrong_version(const Picked& picked) {
  const policy::Branch& branch = picked.context.branch;
  const std::string named_line = versions::line_in_name(branch.name);
  Concerns concerns;
  const auto compare = [&](const std::string& path, const Version& was, const Version& now,
                           const std::string& line) {
    if (now == was || now.is_on(line)) return;
    concerns.push_back({ConcernKind::wrong_version, path,
                        fmt::format("the version in {} goes from {} to {}, but {} releases {}.x", path,
                                    was.text, now.text, branch.name, line)});
  };
  std::set<std::string> changed;
  for (const auto& file : picked.files) {
    if (file.landed()) changed.insert(file.path);
  }
  std::set<std::string> checked;
  for (const auto& component : picked.context.policy.components) {
    const auto file = std::find_if(component.files.begin(), component.files.end(),
                                   [&](const auto& one) { return changed.contains(one.path); });
    if (file == component.files.end()) continue;
    const auto was = component_version(picked, picked.context.base, component);
    const auto now = component_version(picked, picked.composition.head, component);
    if (!was || !now) continue;
    for (const auto& one : component.files) checked.insert(one.path);
    const auto declared = branch.lines.find(component.name);
    compare(file->path, *was, *now,
            declared != branch.lines.end()                  ? declared->second
            : !named_line.empty() && was->is_on(named_line) ? named_line
                                                            : std::to_string(was->number(0)));
  }
  static const Pattern vendored(R"((?:^|/)(?:vendor|third_party|node_modules|deps)/)");
  for (const auto& file : picked.files) {
    if (named_line.empty() || !file.landed() || !file.target || checked.contains(file.path) ||
        vendored.matches(file.path))
      continue;
    const auto was = stated_version(file.path, picked.text(file.target));
    const auto now =
        was && was->is_on(named_line) ? stated_version(file.path, picked.text(file.result)) : std::nullopt;
    if (was && now) compare(file.path, *was, *now, named_line);
  }
  return concerns;
}

}  // namespace backhaul::concerns
