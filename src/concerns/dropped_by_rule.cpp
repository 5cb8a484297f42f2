#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/name_search.hpp"
#include "textmerge/lines.hpp"

namespace backhaul::concerns {
namespace {

/// How much an edit matters to the program, the least first.
enum class Substance { blank_lines, text, tests, code };

Substance substance_of_file(const std::string& path) {
  static const Pattern test(
      R"((?i)(?:^|/)(?:tests?|testing|spec|__tests__)/|(?:^|/)test_[^/]*$|[._-](?:test|spec)\.\w+$)");
  static const Pattern documentation(R"((?i)^(?:docs?|changes|changelog(?:\.d)?|news)/|(?:^|/)docs?/)");
  if (language_of(path) == Language::prose || documentation.matches(path)) return Substance::text;
  return test.matches(path) ? Substance::tests : Substance::code;
}

Substance substance_of(const Picked& picked, const std::string& path, const std::optional<git::Entry>& before,
                       const std::optional<git::Entry>& after) {
  const std::string old_text = picked.text(before);
  const std::string new_text = picked.text(after);
  // A binary file, a link or a mode.
  if (old_text == new_text) return before == after ? Substance::blank_lines : substance_of_file(path);
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    return text;
  };
  if (squeezed(old_text) == squeezed(new_text)) return Substance::blank_lines;
  const Language language = language_of(path);
  return squeezed(without_comments(old_text, language)) == squeezed(without_comments(new_text, language))
             ? Substance::text
             : substance_of_file(path);
}

/// How often each name appears in the lines that an edit adds, and which of them it defines at the margin.
struct AddedNames {
  std::map<std::string, int> appearances;
  NamePaths defined;

  void read(const Picked& picked, const std::string& path, const std::optional<git::Entry>& before,
            const std::optional<git::Entry>& after) {
    const Language language = language_of(path);
    if (!is_program(language) || substance_of_file(path) == Substance::text) return;
    const std::string old_code = without_comments_or_strings(picked.text(before), language);
    const std::string code = without_comments_or_strings(picked.text(after), language);
    const auto lines = split_lines(code);
    NamePaths definitions;
    for (const size_t line : added_lines(old_code, code)) {
      for (const auto& identifier : identifiers_in(lines[line])) {
        if (!identifier.is_definition(language)) {
          ++appearances[std::string(identifier.name)];
        } else if (textmerge::depth(lines[line]) == 0 || identifier.after.starts_with('(')) {
          definitions.emplace(identifier.name, path);
        }
      }
    }
    strike_names_in(old_code, definitions);
    defined.merge(definitions);
  }
};

/// A definition that landed, although every line that the change added to use it was left out.
std::optional<Concern> unused_definition(const Picked& picked, const std::map<std::string, Rule>& rules) {
  AddedNames landed;
  for (const auto& file : picked.files) {
    if (file.landed()) landed.read(picked, file.path, file.target, file.result);
  }
  std::erase_if(landed.defined, [&](const auto& item) { return landed.appearances.contains(item.first); });
  for (const auto& file : picked.files) {
    const auto rule = rules.find(file.source_path);
    // A library's function is of use without the tests, or the skipped package, that call it.
    if (landed.defined.empty() || rule == rules.end() || rule->second == Rule::skip) continue;
    AddedNames meant;
    meant.read(picked, file.source_path, file.base, file.source);
    for (const auto& [name, path] : landed.defined) {
      if (!meant.appearances.contains(name) || substance_of_file(file.source_path) < substance_of_file(path))
        continue;
      return Concern{
          ConcernKind::dropped, file.source_path,
          fmt::format("the path rule `{}` left out the lines of {} that use `{}`, so the backport adds it "
                      "and never uses it",
                      rule_name(rule->second), file.source_path, name)};
    }
  }
  return std::nullopt;
}

}  // namespace

Concerns check_dropped_by_rule(const Picked& picked) {
  std::map<std::string, Rule> rules;
  for (const auto& resolution : picked.composition.resolutions) {
    if (resolution.rule == Rule::skip || (!resolution.needs_review && !resolution.dropped.empty()))
      rules.emplace(resolution.path, resolution.rule);
  }
  // If nothing at all is left, the result is `skipped`. Generated files land later.
  if (rules.empty() || picked.composition.head == picked.context.base || !picked.composition.held.empty())
    return {};
  Substance kept = Substance::blank_lines;
  for (const auto& file : picked.files) {
    if (kept == Substance::code) break;
    // A file that no rule touched and that did not change has the edit already.
    const bool whole = !rules.contains(file.source_path) && !rules.contains(file.path);
    kept = std::max(kept, whole ? substance_of(picked, file.path, file.base, file.source)
                                : substance_of(picked, file.path, file.target, file.result));
  }
  for (const auto& file : picked.files) {
    const auto rule = rules.contains(file.path) ? rules.find(file.path) : rules.find(file.source_path);
    if (rule == rules.end() || substance_of_file(file.source_path) <= kept ||
        substance_of(picked, file.source_path, file.base, file.source) <= kept)
      continue;
    const char* rest = kept == Substance::tests  ? "tests"
                       : kept == Substance::text ? "comments and documentation"
                                                 : "white space";
    return {{ConcernKind::dropped, file.source_path,
             fmt::format("the path rule `{}` left out the change to {}, and what remains changes only {}",
                         rule_name(rule->second), file.source_path, rest)}};
  }
  const auto unused = unused_definition(picked, rules);
  return unused ? Concerns{*unused} : Concerns{};
}

}  // namespace backhaul::concerns
