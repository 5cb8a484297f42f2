#include <fmt/format.h>

#include <array>

#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/outline.hpp"
#include "textmerge/lines.hpp"

namespace backhaul::concerns {
namespace {

/// How often something is in the base, the source, the target and the result.
using Counts = std::array<int, 4>;
using Outlines = std::array<Outline, 4>;

/// Both branches added it, and the merge kept both.
bool is_doubled(const Counts& counts) {
  const auto [base, source, target, result] = counts;
  return source > base && target > base && result > std::max(source, target);
}

std::optional<Scope> doubled_definition(const Outlines& outlines) {
  for (const auto& [scope, count] : outlines[3].scopes()) {
    if (count > 1 && outlines[0].count(scope) == 0 &&
        is_doubled({0, outlines[1].count(scope), outlines[2].count(scope), count}))
      return scope;
  }
  return std::nullopt;
}

/// The first line of an added block that the target already had: half of it in the same function, or all of a
/// longer one anywhere in the file.
std::optional<Outline::Line> doubled_block(const Outlines& outlines, const std::vector<git::Hunk>& hunks) {
  constexpr size_t longer_block = 4;
  const auto& lines = outlines[3].lines();
  std::map<std::string_view, Counts> in_file;
  std::map<std::pair<std::string_view, Scope>, Counts> in_scope;
  for (const auto& hunk : hunks) {
    for (long at = hunk.after.start; at < hunk.after.end; ++at) in_file.try_emplace(lines[at].text);
  }
  for (size_t side = 0; side < outlines.size(); ++side) {
    for (const auto& line : outlines[side].lines()) {
      const auto found = line.is_code ? in_file.find(line.text) : in_file.end();
      if (found == in_file.end()) continue;
      ++found->second[side];
      ++in_scope[{line.text, *line.scope}][side];
    }
  }
  for (const auto& hunk : hunks) {
    if (hunk.after.end - hunk.after.start <= hunk.before.end - hunk.before.start) continue;
    std::vector<Outline::Line> added;
    std::copy_if(lines.begin() + hunk.after.start, lines.begin() + hunk.after.end, std::back_inserter(added),
                 [](const auto& line) { return line.is_code && !identifiers_in(line.text).empty(); });
    const auto is_near = [&](const Outline::Line& line) {
      return is_doubled(in_scope[{line.text, *line.scope}]);
    };
    const auto is_anywhere = [&](const Outline::Line& line) { return is_doubled(in_file[line.text]); };
    const auto near = static_cast<size_t>(std::count_if(added.begin(), added.end(), is_near));
    if (near > 0 && 2 * near >= added.size()) return *std::find_if(added.begin(), added.end(), is_near);
    if (added.size() >= longer_block && std::all_of(added.begin(), added.end(), is_anywhere))
      return added.front();
  }
  return std::nullopt;
}

/// The keys and named arguments that some list of `text` has twice, at one a line.
std::set<std::string> repeated_keys(const std::string& text, Language language) {
  static const Pattern item(R"(^(["']?[\w.-]+["']?)\s*(?:=[^=]|:[^:]).*,$)");
  const std::string code = without_comments(text, language);
  const auto lines = split_lines(code);
  const auto lists = textmerge::enclosing_lines(lines);
  std::set<std::pair<size_t, std::string_view>> seen;
  std::set<std::string> repeated;
  for (size_t line = 0; line < lines.size(); ++line) {
    const auto found = trim(lines[line]).ends_with(',') ? item.find(trim(lines[line])) : std::nullopt;
    if (found && !seen.emplace(lists[line], (*found)[1]).second) repeated.emplace((*found)[1]);
  }
  return repeated;
}

/// A key that the result repeats, and neither side did.
std::optional<std::string> doubled_key(const Strings& texts, Language language) {
  auto keys = is_program(language) ? repeated_keys(texts[3], language) : std::set<std::string>();
  for (size_t side = 1; side <= 2 && !keys.empty(); ++side) {
    for (const auto& key : repeated_keys(texts[side], language)) keys.erase(key);
  }
  return keys.empty() ? std::nullopt : std::optional(*keys.begin());
}

}  // namespace

Concerns check_duplicate(const Picked& picked) {
  Concerns concerns;
  const std::string& branch = picked.context.branch.name;
  for (const auto& file : picked.files) {
    if (!file.was_merged()) continue;
    const Language language = language_of(file.path);
    const Strings texts{picked.text(file.base), picked.text(file.source), picked.text(file.target),
                        picked.text(file.result)};
    const Outlines outlines{Outline(texts[0], language), Outline(texts[1], language),
                            Outline(texts[2], language), Outline(texts[3], language)};
    if (const auto scope = doubled_definition(outlines)) {
      concerns.push_back({ConcernKind::duplicate, file.path,
                          fmt::format("{} now has {} twice, because {} had it already", file.path,
                                      quote_scope(*scope), branch)});
    } else if (const auto line = doubled_block(outlines, git::diff_lines(texts[2], texts[3]))) {
      concerns.push_back(
          {ConcernKind::duplicate, file.path,
           fmt::format("{} now has `{}` twice{}, because {} had it already", file.path,
                       truncate(line->text, 80),
                       line->scope->empty() ? "" : " in " + quote_scope(*line->scope), branch)});
    } else if (const auto key = doubled_key(texts, language)) {
      concerns.push_back({ConcernKind::duplicate, file.path,
                          fmt::format("{} now has `{}` twice in one list, because {} had it already",
                                      file.path, *key, branch)});
    }
  }
  return concerns;
}

}  // namespace backhaul::concerns
