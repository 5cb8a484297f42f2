#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "textmerge/lines.hpp"
#include "textmerge/rule.hpp"

namespace backhaul::textmerge {

/// One conflict beside its resolution.
struct ResolvedConflict {
  std::vector<Rule> rules;
  std::string base;
  std::string target;
  std::string source;
  std::string result;
};

struct Inference {
  std::optional<std::string> merged;
  std::vector<ResolvedConflict> resolved;
  std::string refusal;   ///< Why there is no merged text.
  bool doubted = false;  ///< Whether the edits could be combined, and the result was rejected.
};

/// What the three texts cannot tell. Each function is asked only when it matters, and may be left empty.
struct Evidence {
  /// The file's name, which tells its format.
  std::string_view path;
  /// The target's file as it was at the merge base.
  std::function<std::optional<std::string>()> at_merge_base;
  /// Those of some names that the change could rely on where it was made, and that the target has nowhere.
  std::function<Strings(const Strings&)> missing_names;
  /// Whether the change conflicts in other files too, a sign that the branches are far apart.
  bool other_conflicts = false;
};

/// A text with both sides' edits, or the reason for giving none. The cost is close to linear.
Inference infer(const Versions& versions, const Evidence& evidence = {});

}  // namespace backhaul::textmerge
