#include "syntax/comments.hpp"

#include <array>

#include "syntax/words.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {
namespace {

/// Where a file may be of any language, `#` can also start a colour, a number or a preprocessor line.
bool is_hash_comment(std::string_view text, size_t start) {
  const std::string_view rest = text.substr(start);
  const size_t previous = text.substr(0, start).find_last_not_of(" \t");
  if (previous != std::string_view::npos && text[previous] != '\n') return is_blank(rest.substr(1, 1));
  // `#  define` is a preprocessor line, but `# if` usually starts a sentence.
  return !is_one_of(leading_word(rest.substr(1, 20)),
                    {"ifdef", "ifndef", "elif", "endif", "define", "undef", "pragma"}) &&
         !starts_with_any(rest, {"#if", "#else", "#include", "#import", "#error", "#["});
}

/// The end of what `delimiter` opens at `start`, or `start` if it opens nothing there.
size_t end_of_span(std::string_view text, size_t start, const Delimiter& delimiter) {
  const std::string_view rest = text.substr(start);
  if (!rest.starts_with(delimiter.open)) return start;
  if (delimiter.after_space && start > 0 && !is_blank(text.substr(start - 1, 1))) return start;
  if (delimiter.after_space && delimiter.open == "#" && !is_hash_comment(text, start)) return start;
  if (delimiter.close == "\n") return std::min(text.find('\n', start), text.size());
  size_t at = start + delimiter.open.size();
  std::string_view close = delimiter.close;
  if (close.empty()) {
    at = std::min(text.find_first_not_of("-~'\" ", at), text.size());
    close = leading_word(text.substr(at, 40));
    if (!starts_with_any(close, {"EO", "END"})) return start;
    at += close.size();
  }
  const bool has_escapes = close[0] == '"' || close[0] == '\'';
  for (; at < text.size() && (delimiter.spans_lines || text[at] != '\n'); ++at) {
    if (text[at] == close[0] && text.substr(at).starts_with(close)) return at + close.size();
    if (text[at] == '\\' && has_escapes) ++at;
  }
  return delimiter.spans_lines ? text.size() : start;
}

/// Blanks the inside of a Python f-string, but for the names in the expression that opens each field.
void blank_around_fields(std::string& text, size_t from, size_t to) {
  bool in_field = false;
  for (size_t at = from; at < to; ++at) {
    const char c = text[at];
    if (c == '{') in_field = !in_field;
    if (contains("}!:\"'", {&c, 1})) in_field = false;
    if (!in_field || !(is_word_character(c) || c == '.')) text[at] = ' ';
  }
}

}  // namespace

Spans comments_and_strings(std::string_view text, const Language& language) {
  std::array<bool, 256> opens{};
  for (const auto& delimiter : language.delimiters)
    opens[static_cast<unsigned char>(delimiter.open[0])] = true;
  Spans spans;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (opens[static_cast<unsigned char>(text[at])]) {
      for (const auto& delimiter : language.delimiters) {
        const size_t end = end_of_span(text, at, delimiter);
        if (end == at) continue;
        spans.push_back({at, end, &delimiter});
        at = end - 1;
        break;
      }
    }
  }
  return spans;
}

std::string blanked(std::string text, const Spans& spans, Blank what) {
  const auto blank = [&](size_t from, size_t to) {
    std::replace_if(
        text.data() + from, text.data() + to, [](char c) { return c != '\n'; }, ' ');
  };
  for (const auto& [begin, end, delimiter] : spans) {
    const bool is_long = delimiter->spans_lines &&
                         (delimiter->open.size() > 1 || contains({text.data() + begin, end - begin}, "\n"));
    if (delimiter->is_comment || (is_long && what != Blank::comments)) {
      blank(begin, end);
    } else if (what == Blank::all_strings && end > begin + 1) {
      const bool has_fields = begin > 0 && text[begin - 1] == 'f';
      has_fields ? blank_around_fields(text, begin + 1, end - 1) : blank(begin + 1, end - 1);
    }
  }
  return text;
}

std::string_view code_of(std::string_view line) {
  static const Language& any_language = language_of("");
  line = trim(line);
  const Spans spans = comments_and_strings(line, any_language);
  const bool ends_in_comment =
      !spans.empty() && spans.back().delimiter->is_comment && spans.back().end == line.size();
  return ends_in_comment ? trim(line.substr(0, spans.back().begin)) : line;
}

}  // namespace backhaul::syntax
