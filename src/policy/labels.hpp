#pragma once

#include "policy/policy.hpp"

namespace backhaul::policy {

/// Followed by a branch's name, a label that asks for that branch under any policy, and explicitly.
inline constexpr std::string_view queue_label_prefix = "backport-queued ";

/// A label that asks for `branch` and for no other: the repository's own, if it has one that the branch
/// would accept.
std::string label_for(const Policy& policy, const std::string& branch);

}  // namespace backhaul::policy
