#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace backhaul::syntax {

/// Lines or words. They point into a text that someone else owns.
using Pieces = std::vector<std::string_view>;
using PieceSpan = std::span<const std::string_view>;

inline constexpr size_t no_line = static_cast<size_t>(-1);
/// What a line has beyond this is data, or was written by a program.
inline constexpr size_t longest_line = 300;

std::string concat(PieceSpan pieces);
bool is_blank(std::string_view text);
bool all_blank(PieceSpan lines);
std::string_view first_nonblank(PieceSpan lines);
/// Whether it says something, unlike a blank line or a lone bracket.
bool has_words(std::string_view line);
std::string_view indentation(std::string_view line);
/// The width of the indentation, with tab stops every eight columns.
size_t depth(std::string_view line);
/// How many more brackets it opens than it closes.
long open_brackets(std::string_view text);

inline bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || c == '_' || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
         (c & 0x80) != 0;
}
/// How often `text` has `word`, which may be a phrase, other than as a part of a longer word.
size_t count_word(std::string_view text, std::string_view word);
/// Whether a word is neither a number nor a sign.
bool is_name(std::string_view word);
/// Whether a word starts with a digit.
bool is_number(std::string_view word);
/// A word such as `1.2.0`, `v4` or `0.21.0b1`.
bool is_version(std::string_view word);
/// The letters, digits and underscores that a line starts with, after its indentation.
std::string_view leading_word(std::string_view line);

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

}  // namespace backhaul::syntax
