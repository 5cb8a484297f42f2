#pragma once

#include <string_view>

#include "textmerge/diff.hpp"

namespace backhaul::textmerge {

bool is_word_character(char c);
/// Whether a word is neither a number nor a sign.
bool is_name(std::string_view word);

/// Whether a word starts with a digit.
bool is_number(std::string_view word);

using WordChoice = std::initializer_list<std::string_view>;
bool is_one_of(std::string_view word, WordChoice choice);
bool starts_with_any(std::string_view text, WordChoice choice);
bool ends_with_any(std::string_view text, WordChoice choice);

/// The start of a line that says what it defines, calls or imports, such as `limit =`, `def load(`,
/// `from os` or `#define SIZE`. For a condition or a `return`, it is the keyword.
std::string_view defined_name(std::string_view line);

/// Names, numbers and single signs, without the white space between them. A version or a date is one
/// word, so that two edits to it never mix into a third.
Pieces split_words(std::string_view text);

/// From this likeness on, one line counts as an edit of another.
inline constexpr double edited_likeness = 0.5;

/// How much two lines have in common, from 0 to 1, whatever their white space.
class WordBag {
public:
  explicit WordBag(std::string_view line);
  [[nodiscard]] double likeness(const WordBag& other) const;

private:
  Pieces words_;
};

}  // namespace backhaul::textmerge
