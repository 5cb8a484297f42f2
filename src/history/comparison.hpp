#pragma once

#include "git/origin.hpp"
#include "policy/policy.hpp"

namespace backhaul::history {

/// Which branch is compared with which source.
struct Comparison {
  const git::Repository& repo;
  git::Origin& origin;
  const policy::Policy& policy;
  policy::Branch branch;
  git::Oid tip;            ///< The branch's.
  std::string source;      ///< The source branch's name.
  std::string repository;  ///< OWNER/NAME, by which messages may name it; empty if unknown.

  /// Where a file of the source belongs on the branch. Absent if the policy skips it.
  [[nodiscard]] std::optional<std::string> place_of(const std::string& path) const {
    const policy::PathRule* rule = branch.rule_for(path);
    if (rule != nullptr && rule->rule == policy::Rule::skip) return std::nullopt;
    return rule != nullptr && rule->rule == policy::Rule::move ? rule->moved(path) : path;
  }
};

}  // namespace backhaul::history
