#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "syntax/code.hpp"
#include "textmerge/lines.hpp"
#include "textmerge/rule.hpp"

namespace backhaul::textmerge {

struct Inference {
  std::optional<std::string> merged;
  std::vector<Excerpt> resolved;
  std::vector<Rule> rules;  ///< Those that settled any of its conflicts.
  std::string refusal;      ///< Why there is no merged text.
  bool doubted = false;     ///< Whether the edits could be combined, and the result was rejected.
};

/// What the three texts cannot tell. Each function is asked only when it matters, and may be left empty.
struct Evidence {
  /// The file's name, which tells its format.
  std::string_view path;
  /// The target's file as it was at the merge base.
  std::function<std::optional<std::string>()> at_merge_base;
  /// Why the target's other files do not supply these names, if they do not.
  std::function<std::optional<std::string>(const NameSet&)> check_names;
  /// Whether the change conflicts in other files too, a sign that the branches are far apart.
  bool other_conflicts = false;
};

/// A text with both sides' edits, or the reason for giving none. The cost is close to linear.
Inference infer(const Versions& versions, const Evidence& evidence = {});

}  // namespace backhaul::textmerge
