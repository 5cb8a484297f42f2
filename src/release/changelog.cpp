#include "release/changelog.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::release {
namespace {

struct VersionHeading {
  size_t start = 0;
  size_t level = 0;
  versions::Version version;
};

std::vector<VersionHeading> version_headings(std::string_view changelog) {
  static const Pattern heading(R"((?m)^(?:(#{1,5}) +(.*)|([^\s#*-].*)\n([-=]){3,}\r?$))");
  static const Pattern number(R"(\d+(?:\.\d+)+(?:[\w.+-]*\w)?)");
  std::vector<VersionHeading> headings;
  for (const auto& found : heading.find_all(changelog)) {
    const auto text = number.find(found[0]);
    const auto version = text ? versions::parse_version((*text)[0]) : std::nullopt;
    const size_t underlined = found[4] == "=" ? 1 : 2;
    if (version && !contains(lower(found[0]), "[unreleased")) {
      headings.push_back({static_cast<size_t>(found[0].data() - changelog.data()),
                          found[1].empty() ? underlined : found[1].size(), *version});
    }
  }
  return headings;
}

}  // namespace

bool has_section(std::string_view changelog, const versions::Version& version) {
  const auto headings = version_headings(changelog);
  return std::any_of(headings.begin(), headings.end(),
                     [&](const auto& one) { return one.version == version; });
}

std::string with_section(std::string changelog, const versions::Version& version,
                         const report::Notes& notes) {
  const auto headings = version_headings(changelog);
  // Sections of later versions stay on top.
  const auto next = std::find_if(headings.begin(), headings.end(),
                                 [&](const VersionHeading& one) { return one.version < version; });
  const size_t level = next != headings.end() ? next->level : headings.empty() ? 2 : headings.back().level;
  std::string section = fmt::format("{} {}\n\n{}", std::string(level, '#'), version.text,
                                    report::markdown_changes(notes, level + 1));
  if (next != headings.end()) {
    section += "\n";
  } else if (!changelog.empty()) {
    section.insert(0, changelog.ends_with('\n') ? "\n" : "\n\n");
  }
  if (contains(changelog, "\r\n")) section = replace_all(section, "\n", "\r\n");
  changelog.insert(next != headings.end() ? next->start : changelog.size(), section);
  return changelog;
}

}  // namespace backhaul::release
