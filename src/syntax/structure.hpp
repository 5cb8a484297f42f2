#pragma once

#include <array>
#include <vector>

#include "syntax/language.hpp"
#include "syntax/words.hpp"

namespace backhaul::syntax {

/// The ways in which one line belongs to another, its owner.
enum class Owner {
  indentation,  ///< The nearest line above that is indented less.
  bracket,      ///< The line with the innermost bracket that is still open.
  enclosure,    ///< The `#if` or `#else`, or the start of the string or comment, that the line is in.
  section,      ///< The `[section]`, heading or `case` that the line comes under.
  previous,     ///< For `else`, `except` and the like: the clause before it.
  next,         ///< For a decorator, a comment or a `case` without a body: the code that follows it.
};
inline constexpr std::array all_owners{Owner::indentation, Owner::bracket,  Owner::enclosure,
                                       Owner::section,     Owner::previous, Owner::next};

/// How a line ends, which decides how the next one is read.
enum class Ending {
  complete,
  list,       ///< With a comma, or with `(` or `[`.
  brace,      ///< With `{`, which may start a list or a block.
  continued,  ///< With a backslash or an operator.
  jump,       ///< It is a `return`, `break` or the like, so a statement after it never runs.
};

struct LineRole {
  std::array<size_t, all_owners.size()> owners{no_line, no_line, no_line, no_line, no_line, no_line};
  Ending ending = Ending::complete;
  bool is_code = false;   ///< Neither blank nor a comment.
  bool has_body = false;  ///< Whether code is indented under it, or lies within its `#if`.

  [[nodiscard]] size_t owner(Owner kind) const { return owners.at(static_cast<size_t>(kind)); }
  size_t& owner(Owner kind) { return owners.at(static_cast<size_t>(kind)); }
};

/// The role of each line, judged by conventions that most languages share. This is no parser: it is meant
/// for comparing versions of one file, in which it makes the same mistakes.
std::vector<LineRole> read_structure(PieceSpan lines, const Language& language);

/// Whether a line starts with a closing bracket.
bool closes_bracket(std::string_view line);

}  // namespace backhaul::syntax
