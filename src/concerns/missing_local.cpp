#include "concerns/checks.hpp"
#include "concerns/identifiers.hpp"
#include "concerns/outline.hpp"

namespace backhaul::concerns {
namespace {

/// One appearance of a name that only its own function or class can give a meaning.
struct Appearance {
  std::string name;  ///< An attribute keeps its `self.`.
  Scope scope;
  size_t line;
  bool binds;

  [[nodiscard]] std::string bare_name() const { return name.substr(name.find('.') + 1); }
};

using NameSet = std::set<std::string, std::less<>>;

std::vector<Appearance> local_appearances(const std::string& text, Language language, const NameSet& names) {
  const Outline outline(text, language);
  const std::string code = without_comments_or_strings(text, language);
  const auto lines = split_lines(code);
  const auto statements = statements_of(lines);
  std::vector<Appearance> found;
  for (size_t line = 0; line < lines.size(); ++line) {
    const Scope& scope = *outline.lines()[line].scope;
    for (const auto& identifier : identifiers_in(lines[line])) {
      if (!names.contains(identifier.name)) continue;
      const bool binds =
          is_bound(identifier, statements[line], language) && !trim(identifier.before).ends_with("goto");
      const bool is_label = identifier.after.starts_with('=') ||
                            (language != Language::python && identifier.after.starts_with(':'));
      if (identifier.before.ends_with("self.") && language == Language::python && !scope.empty()) {
        found.push_back({"self." + std::string(identifier.name), {scope.front()}, line, binds});
      } else if (!identifier.is_member() && (binds || !is_label)) {
        found.push_back({std::string(identifier.name), scope, line, binds});
      }
    }
  }
  return found;
}

using ScopesByName = std::map<std::string, std::set<Scope>>;

/// The outermost function or class around `use` in which the source gave the name its meaning.
std::optional<Scope> binding_scope(ScopesByName& bindings, const Appearance& use) {
  for (const auto& scope : bindings[use.name]) {
    if (encloses(scope, use.scope)) return scope.empty() ? std::nullopt : std::optional(scope);
  }
  return std::nullopt;
}

/// Whether the name is known in `scope`, around it or within it.
bool is_known(ScopesByName& known, const std::string& name, const Scope& scope) {
  const auto& scopes = known[name];
  return std::any_of(scopes.begin(), scopes.end(),
                     [&](const Scope& other) { return encloses(scope, other) || encloses(other, scope); });
}

/// The names that the `added` lines of `text` have within a block.
NameSet names_in_blocks(const std::string& text, Language language, const std::vector<size_t>& added) {
  const std::string code = without_comments_or_strings(text, language);
  const auto lines = split_lines(code);
  NameSet names;
  for (const size_t line : added) {
    if (lines[line][0] != ' ' && lines[line][0] != '\t') continue;
    for (const auto& identifier : identifiers_in(lines[line])) names.emplace(identifier.name);
  }
  return names;
}

void find_missing_locals(const Picked& picked, const PickedFile& file, Language language,
                         std::vector<MissingName>& missing) {
  const std::string result = picked.text(file.result);
  const auto added = added_lines(picked.text(file.target), result);
  const NameSet names = names_in_blocks(result, language, added);
  if (names.empty()) return;
  ScopesByName known;
  std::vector<Appearance> uses;
  for (auto& each : local_appearances(result, language, names)) {
    if (each.binds || !std::binary_search(added.begin(), added.end(), each.line)) {
      known[each.name].insert(std::move(each.scope));
    } else {
      uses.push_back(std::move(each));
    }
  }
  NameSet unknown;
  for (const auto& use : uses) {
    if (!is_known(known, use.name, use.scope)) unknown.insert(use.bare_name());
  }
  if (unknown.empty()) return;
  ScopesByName bindings;
  for (auto& each : local_appearances(picked.text(file.base), language, unknown)) {
    if (each.binds) bindings[each.name].insert(std::move(each.scope));
  }
  const bool any_bound = std::any_of(
      uses.begin(), uses.end(), [&](const auto& use) { return binding_scope(bindings, use).has_value(); });
  if (!any_bound) return;
  // A name that the replaced lines used was within reach.
  for (auto& each : local_appearances(picked.text(file.target), language, unknown))
    known[each.name].insert(std::move(each.scope));
  for (const auto& use : uses) {
    const auto scope = binding_scope(bindings, use);
    if (!scope || is_known(known, use.name, *scope)) continue;
    known[use.name].insert(*scope);
    missing.push_back({use.bare_name(), file.path, file.source_path, false, *scope});
  }
}

}  // namespace

std::vector<MissingName> check_missing_local(const Picked& picked) {
  std::vector<MissingName> missing;
  for (const auto& file : picked.files) {
    const Language language = language_of(file.path);
    // A script's variables are global.
    if (file.was_merged() && is_program(language) && language != Language::script)
      find_missing_locals(picked, file, language, missing);
  }
  return missing;
}

}  // namespace backhaul::concerns
