#include <array>
#include <map>

#include "syntax/structure.hpp"
#include "textmerge/doubts.hpp"
#include "textmerge/merged_file.hpp"

namespace backhaul::textmerge {
namespace {

/// How often something is in the base, the source, the target and the result.
using Counts = std::array<int, 4>;

/// Both branches added it, and the merge kept both.
bool is_doubled(const Counts& counts) {
  const auto [base, source, target, result] = counts;
  return source > base && target > base && result > std::max(source, target);
}

std::optional<Scope> doubled_definition(const MergedFile& file) {
  for (const auto& [scope, count] : file.result.outline().scopes()) {
    if (count > 1 && file.base.outline().count(scope) == 0 &&
        is_doubled({0, file.source.outline().count(scope), file.target.outline().count(scope), count}))
      return scope;
  }
  return std::nullopt;
}

/// The first line of an added block that the target already had: half of it in the same function, or all of a
/// longer one anywhere in the file.
std::optional<Outline::Line> doubled_block(const MergedFile& file) {
  constexpr size_t longer_block = 4;
  const auto& lines = file.result.outline().lines();
  std::map<std::string_view, Counts> in_file;
  std::map<std::pair<std::string_view, Scope>, Counts> in_scope;
  for (const size_t line : file.added) in_file.try_emplace(lines[line].text);
  const std::array sides{&file.base, &file.source, &file.target, &file.result};
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const auto& line : sides[side]->outline().lines()) {
      const auto found = line.is_code ? in_file.find(line.text) : in_file.end();
      if (found == in_file.end()) continue;
      ++found->second[side];
      ++in_scope[{line.text, *line.scope}][side];
    }
  }
  for (const auto& hunk : file.hunks) {
    if (hunk.after.end - hunk.after.start <= hunk.before.end - hunk.before.start) continue;
    std::vector<Outline::Line> added;
    for (long at = hunk.after.start; at < hunk.after.end; ++at) {
      if (lines[at].is_code && has_name(lines[at].text)) added.push_back(lines[at]);
    }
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

/// The keys and named arguments that some list of a file has twice, at one a line.
std::set<std::string> repeated_keys(const Code& code) {
  static const Pattern item(R"(^(["']?[\w.-]+["']?)\s*(?:=[^=]|:[^:]).*,$)");
  const Pieces& lines = code.lines();
  const auto roles = read_structure(lines, code.language);
  std::set<std::pair<size_t, std::string_view>> seen;
  std::set<std::string> repeated;
  for (size_t line = 0; line < lines.size(); ++line) {
    const auto found = trim(lines[line]).ends_with(',') ? item.find(trim(lines[line])) : std::nullopt;
    if (found && !seen.emplace(roles[line].owner(Owner::indentation), (*found)[1]).second)
      repeated.emplace((*found)[1]);
  }
  return repeated;
}

/// A key that the result repeats, and neither side did.
std::optional<std::string> doubled_key(const MergedFile& file) {
  const auto is_item = [&](size_t line) { return trim(file.result.lines()[line]).ends_with(','); };
  auto keys = file.language.is_code() && std::ranges::any_of(file.added, is_item) ? repeated_keys(file.result)
                                                                                  : std::set<std::string>();
  for (const Code* side : {&file.source, &file.target}) {
    if (keys.empty()) break;
    for (const auto& key : repeated_keys(*side)) keys.erase(key);
  }
  return keys.empty() ? std::nullopt : std::optional(*keys.begin());
}

}  // namespace

std::optional<std::string> find_duplicate(const MergedFile& file) {
  if (const auto scope = doubled_definition(file)) return quote_scope(*scope) + " twice";
  if (const auto line = doubled_block(file))
    return in_quotes(line->text) + " twice" +
           (line->scope->empty() ? "" : " in " + quote_scope(*line->scope));
  if (const auto key = doubled_key(file)) return in_quotes(*key) + " twice in one list";
  return std::nullopt;
}

}  // namespace backhaul::textmerge
