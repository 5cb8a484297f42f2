#pragma once

#include "pick/attempt.hpp"

namespace backhaul::history {

/// Which branch is compared with which source. It is also the context of trial picks; `base` is the branch's
/// tip.
struct Comparison : pick::Context {
  std::string repository;  ///< OWNER/NAME, by which messages may name the source's; empty if unknown.

  /// Where a file of the source belongs on the branch. Absent if the policy skips it.
  [[nodiscard]] std::optional<std::string> place_of(const std::string& path) const {
    const policy::PathRule* rule = branch.rule_for(path);
    if (rule != nullptr && rule->rule == policy::Rule::skip) return std::nullopt;
    return rule != nullptr && rule->rule == policy::Rule::move ? rule->moved(path) : path;
  }

  [[nodiscard]] bool is_generated(const std::string& path) const {
    return std::any_of(branch.steps.generate.begin(), branch.steps.generate.end(),
                       [&](const policy::Step& step) { return any_matches(step.outputs, path); });
  }
};

}  // namespace backhaul::history
