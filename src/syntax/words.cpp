#include "syntax/words.hpp"

#include <algorithm>

#include "util/interrupt.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

size_t word_length(std::string_view text) {
  size_t end = 1;
  if (!is_word_character(text[0])) return end;
  const auto joins_number = [&](size_t i) {
    return contains(".-+:", text.substr(i, 1)) && is_digit(text[i - 1]) && i + 1 < text.size() &&
           is_word_character(text[i + 1]);
  };
  while (end < text.size() && (is_word_character(text[end]) || joins_number(end))) ++end;
  return end;
}

}  // namespace

std::string concat(PieceSpan pieces) {
  std::string text;
  for (const auto piece : pieces) text += piece;
  return text;
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

bool all_blank(PieceSpan lines) {
  return std::all_of(lines.begin(), lines.end(), is_blank);
}

std::string_view first_nonblank(PieceSpan lines) {
  const auto found = std::find_if_not(lines.begin(), lines.end(), is_blank);
  return found == lines.end() ? "" : *found;
}

bool has_words(std::string_view line) {
  return std::any_of(line.begin(), line.end(), is_word_character);
}

std::string_view indentation(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

size_t depth(std::string_view line) {
  size_t width = 0;
  for (const char c : indentation(line)) width += c == '\t' ? 8 - width % 8 : 1;
  return width;
}

long open_brackets(std::string_view text) {
  long open = 0;
  for (const char c : text)
    open += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
  return open;
}

size_t count_word(std::string_view text, std::string_view word) {
  const auto joins = [&](size_t at) {
    return at > 0 && at < text.size() && is_word_character(text[at - 1]) && is_word_character(text[at]);
  };
  size_t count = 0;
  for (size_t at = text.find(word); !word.empty() && at != std::string_view::npos;
       at = text.find(word, at + 1))
    count += joins(at) || joins(at + word.size()) ? 0 : 1;
  return count;
}

bool is_name(std::string_view word) {
  return is_word_character(word[0]) && !is_digit(word[0]);
}

bool is_number(std::string_view word) {
  return !word.empty() && is_digit(word[0]);
}

bool is_version(std::string_view word) {
  return word.starts_with('v') ? is_number(word.substr(1)) : is_number(word) && contains(word, ".");
}

std::string_view leading_word(std::string_view line) {
  line = trim(line);
  return {line.begin(), std::find_if_not(line.begin(), line.end(), is_word_character)};
}

bool is_one_of(std::string_view word, WordChoice choice) {
  return std::find(choice.begin(), choice.end(), word) != choice.end();
}

bool starts_with_any(std::string_view text, WordChoice choice) {
  return std::any_of(choice.begin(), choice.end(), [&](auto start) { return text.starts_with(start); });
}

bool ends_with_any(std::string_view text, WordChoice choice) {
  return std::any_of(choice.begin(), choice.end(), [&](auto end) { return text.ends_with(end); });
}

std::string_view defined_name(std::string_view line) {
  line = trim(line);
  const std::string_view first = line.substr(0, line.find_first_of(" \t("));
  if (is_one_of(first, {"if", "elif", "while", "for", "assert", "return"})) return first;
  if (is_one_of(first, {"#define", "from", "import"}))
    return line.substr(0, line.find_first_of(" \t(", first.size() + 1));
  size_t end = line.find_first_of("=(:");
  while (end != std::string_view::npos && line.substr(end).starts_with("::"))
    end = line.find_first_of("=(:", end + 2);
  return end == std::string_view::npos || !has_words(line.substr(0, end)) ? line : line.substr(0, end + 1);
}

Pieces split_words(std::string_view text) {
  throw_if_interrupted();
  Pieces words;
  while (!text.empty()) {
    const size_t length = word_length(text);
    if (!is_blank(text.substr(0, 1))) words.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return words;
}

WordBag::WordBag(std::string_view line) : words_(split_words(line.substr(0, 400))) {
  std::sort(words_.begin(), words_.end());
}

double WordBag::likeness(const WordBag& other) const {
  const auto weight = [](const Pieces& words) {
    double sum = 0;
    for (const auto word : words) sum += is_word_character(word[0]) ? 3 : 1;
    return sum;
  };
  if (words_.empty() && other.words_.empty()) return 0;
  Pieces shared;
  std::set_intersection(words_.begin(), words_.end(), other.words_.begin(), other.words_.end(),
                        std::back_inserter(shared));
  return 2 * weight(shared) / (weight(words_) + weight(other.words_));
}

}  // namespace backhaul::syntax
