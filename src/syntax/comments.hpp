#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "syntax/language.hpp"

namespace backhaul::syntax {

/// A comment or a string, from its opening delimiter to the end of its closing one.
struct Span {
  size_t begin = 0;
  size_t end = 0;
  const Delimiter* delimiter = nullptr;
};

using Spans = std::vector<Span>;

/// In order. A quote that nothing closes on its line, such as an apostrophe, opens no string.
Spans comments_and_strings(std::string_view text, const Language& language);

/// Each takes in those before it.
enum class Blank { comments, long_strings, all_strings };

/// `text` with spaces in place of `what`. No other byte moves, and a string of one line keeps its quotes.
std::string blanked(std::string text, const Spans& spans, Blank what);

/// A line of any language, without its indentation and without a comment at its end.
std::string_view code_of(std::string_view line);

}  // namespace backhaul::syntax
