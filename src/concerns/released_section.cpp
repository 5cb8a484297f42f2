#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "git/tags.hpp"

namespace backhaul::concerns {
namespace {

bool is_changelog(const std::string& path) {
  static const Pattern anywhere(R"((?i)change|news|history|release|whats.?new)");
  static const Pattern by_name(R"((?i)(?:^|/)[\d-]*(?:change(?:s|log)|news|history|release.?notes)$)");
  return by_name.matches(path) ||
         (syntax::language_of(path).kind == syntax::Kind::prose && anywhere.matches(path));
}

/// The heading of one release in a changelog.
struct Section {
  size_t line = 0;
  std::string version;  ///< Empty under a heading such as "Unreleased".
  bool unreleased = false;
  bool dated = false;
};

std::vector<Section> sections_of(const std::vector<std::string_view>& lines) {
  static const Pattern underline(R"(^(?:={3,}|-{3,}|~{3,}|\^{3,}|\*{3,})\s*$)");
  static const Pattern heading(
      R"((?i)^(?:#+ |=+ |\[?(?:(?:version|release|changes (?:in|with)) +)?v?\d+\.\d|\[?unreleased\b))");
  static const Pattern version(R"(\d+(?:\.(?:\d+|[xXY]))+[\w.+-]*)");
  static const Pattern unreleased(
      R"((?i)\b(?:unreleased|upcoming|not (?:yet )?released|in (?:development|progress)|tb[ad]|xx+)\b|)"
      R"(^[#= \[]*(?:next|main|master|head|dev)\b(?: release| version)?\W*$|\d[.-]?(?:dev|snapshot)|\d\.x\b)");
  static const Pattern year(R"(\b(?:19|20)\d\d\b)");
  std::vector<Section> sections;
  for (size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    if (!heading.matches(line) && !(at + 1 < lines.size() && underline.matches(lines[at + 1]))) continue;
    const auto number = version.find(line);
    const Section section{at, number ? std::string((*number)[0]) : "", unreleased.matches(line),
                          year.matches(line)};
    if (number || section.unreleased) sections.push_back(section);
  }
  return sections;
}

/// The section of each entry that an edit adds, by the entry's text. A section that it adds too is left out.
std::map<std::string, Section> sections_of_entries(const std::string& before, const std::string& after) {
  const auto lines = split_lines(after);
  const auto sections = sections_of(lines);
  std::vector<size_t> added;
  for (const auto& hunk : git::diff_lines(before, after)) {
    for (long line = hunk.after.start; line < hunk.after.end; ++line) added.push_back(line);
  }
  std::map<std::string, Section> entries;
  for (const size_t line : added) {
    const auto next = std::partition_point(sections.begin(), sections.end(),
                                           [&](const Section& one) { return one.line <= line; });
    if (next == sections.begin() || !syntax::has_words(lines[line])) continue;
    if (!std::binary_search(added.begin(), added.end(), std::prev(next)->line))
      entries.emplace(trim(lines[line]), *std::prev(next));
  }
  return entries;
}

/// Whether the version has a tag that the source did not have when the entry was written.
bool was_tagged_apart(const Reviewed& backport, const ReviewedFile& file, const std::string& version) {
  const pick::Context& context = backport.context;
  const Pattern name(R"((?:^|[^\d.]))" + Pattern::escape(version) + "$");
  const git::Tags tags = git::list_tags(context.repo, context.origin);
  return std::any_of(tags.begin(), tags.end(), [&](const auto& item) {
    const git::Oid& tagged = item.second.commit;
    return name.matches(item.first) &&
           !(backport.objects.has(tagged) && context.repo.is_ancestor(tagged, file.commit));
  });
}

}  // namespace

Concerns check_released_section(const Reviewed& backport) {
  Concerns concerns;
  for (const auto& file : backport.files) {
    if (!file.is_changed() || !file.target || !is_changelog(file.path)) continue;
    const auto meant = sections_of_entries(backport.text(file.base), backport.text(file.source));
    std::set<size_t> seen;
    for (const auto& [entry, here] :
         sections_of_entries(backport.text(file.target), backport.text(file.result))) {
      const auto found = meant.find(entry);
      if (here.unreleased || found == meant.end() || !seen.insert(here.line).second) continue;
      const Section& there = found->second;
      // The source may have corrected the notes of a past release on purpose.
      const bool alike = !there.unreleased && there.version == here.version;
      if (alike && (there.dated || (!here.dated && !was_tagged_apart(backport, file, here.version))))
        continue;
      concerns.push_back(
          {ConcernKind::released_section, file.path,
           fmt::format("the new entry in {} landed under {}, which seems to be released already", file.path,
                       here.version)});
    }
  }
  return concerns;
}

}  // namespace backhaul::concerns
