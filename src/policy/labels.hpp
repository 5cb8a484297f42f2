#pragma once

#include "policy/policy.hpp"

namespace backhaul::policy {

/// Followed by a branch's name, a label that asks for that branch under any policy, and explicitly.
inline constexpr std::string_view queue_label_prefix = "backport-queued ";

/// The group numbers that a branch template such as `$1.$2` uses, in its order.
std::vector<size_t> groups_used_by(std::string_view branch_template);

/// `branch_template`, filled with what `pattern` finds in `label`. Empty if it finds nothing.
std::string branch_of_label(const Pattern& pattern, std::string_view branch_template, std::string_view label);

/// The reverse of `branch_of_label`. Absent if the pattern is too intricate to make a label from, or wants
/// more than the branch's name.
std::optional<std::string> label_of_branch(const Pattern& pattern, std::string_view branch_template,
                                           const std::string& branch);

/// A label that asks for `branch` and for no other: the repository's own, if it has one that the branch
/// would accept.
std::string label_for(const Policy& policy, const std::string& branch);

}  // namespace backhaul::policy
