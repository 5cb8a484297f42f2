#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/language.hpp"
#include "syntax/words.hpp"
#include "util/text.hpp"

namespace backhaul::syntax {

/// The names of the functions, classes or keys around a line, the outermost first.
using Scope = Strings;

/// Which function each line of a file is in, going by indentation. It points into the text that it was given.
class Outline {
public:
  struct Line {
    std::string_view text;  ///< Without the white space around it.
    const Scope* scope;
    bool is_code;  ///< Neither blank, nor a comment, nor mere brackets.
  };

  /// `code` has the same lines without their comments and long strings.
  Outline(PieceSpan lines, PieceSpan code, const Language& language);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  [[nodiscard]] const std::vector<Line>& lines() const { return lines_; }
  /// How often the file defines each scope.
  [[nodiscard]] const std::map<Scope, int>& scopes() const { return scopes_; }
  [[nodiscard]] int count(const Scope& scope) const;

private:
  std::vector<Line> lines_;
  std::map<Scope, int> scopes_;
};

/// Whether `inner` is `outer`, or lies within it.
bool encloses(const Scope& outer, const Scope& inner);

/// As in `Device.read`, with its backticks.
std::string quote_scope(const Scope& scope);

}  // namespace backhaul::syntax
