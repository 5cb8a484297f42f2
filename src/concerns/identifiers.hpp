#pragma once

#include <string_view>
#include <vector>

#include "concerns/language.hpp"

/// Tells definitions from uses by the shape of a line, with no parser. All code given here should be without
/// comments or strings.
namespace backhaul::concerns {

/// One appearance of a name, with the rest of its line.
struct Identifier {
  std::string_view before;
  std::string_view name;
  std::string_view after;

  /// Whether it follows `.`, `->` or `::`.
  [[nodiscard]] bool is_member() const;
  /// Whether it is being defined as something that other files could use.
  [[nodiscard]] bool is_definition(Language language) const;
};

inline bool is_identifier_character(char c) {
  return (c >= 'a' && c <= 'z') || c == '_' || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/// Calls `visit` with each word of `text`, as a part of `text`.
template <typename Visit>
void for_each_word(std::string_view text, const Visit& visit) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    const char* const start = at;
    while (at != end && is_identifier_character(*at)) ++at;
    if (at == start) {
      ++at;
    } else {
      visit(start, static_cast<size_t>(at - start));
    }
  }
}

/// `name`, which is a part of `text`, in its line.
Identifier identifier_at(std::string_view text, std::string_view name);
/// The names in a line, without numbers and the keywords of common languages.
std::vector<Identifier> identifiers_in(std::string_view line);

/// Whether Go code, with its strings, imports a package by a path that ends in `name`.
bool imports_package(std::string_view text, const std::string& name);

enum class Statement { import, signature, other };

/// What each line is a part of. Imports and the heads of functions can take several lines.
std::vector<Statement> statements_of(const std::vector<std::string_view>& lines);

/// Whether this gives the name a meaning in its file: as a definition, a parameter or a local variable.
bool is_bound(const Identifier& identifier, Statement statement, Language language);

}  // namespace backhaul::concerns
