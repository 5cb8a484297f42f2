#pragma once

#include <string>
#include <string_view>

namespace backhaul::concerns {

/// Languages whose files can use each other's names, and that write comments alike, count as one.
enum class Language { c, go, java, javascript, python, rust, script, config, prose, unknown };

/// By the file's name. A template such as `a.py.in` has the language of what it makes.
Language language_of(std::string_view path);

inline bool is_program(Language language) {
  return language != Language::config && language != Language::prose && language != Language::unknown;
}

/// `text` with spaces in place of its comments and its strings of several lines. No other byte moves.
std::string without_comments(std::string text, Language language);
/// The same, with spaces inside its strings too.
std::string without_comments_or_strings(std::string text, Language language);

}  // namespace backhaul::concerns
