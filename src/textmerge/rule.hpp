#pragma once

#include <string>

#include "util/names.hpp"

namespace backhaul::textmerge {

/// One stretch of a file that conflicted, beside what it became.
struct Excerpt {
  std::string base;
  std::string target;
  std::string source;
  std::string result;
};

/// How two edits of a text were both kept. docs/conflicts.md says what each means. Paused backports store
/// these names, so none is ever removed.
enum class Rule {
  neighbours,
  words,
  both_insert,
  same_edit,
  both_remove,
  white_space,
  indentation,
  realigned,
  missing_context,
  older_form,
  by_key,
};
inline constexpr Names<Rule, 11> rule_name{{"neighbours", "words", "both-insert", "same-edit", "both-remove",
                                            "white-space", "indentation", "realigned", "missing-context",
                                            "older-form", "by-key"}};

}  // namespace backhaul::textmerge
