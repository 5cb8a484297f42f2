#pragma once

#include "policy/policy.hpp"

namespace backhaul::release {

/// A release branch as `cut` lists it.
struct NewLine {
  std::string branch;
  std::string source;  ///< The branch whose toolkit, matrix and steps it starts with.
  Strings labels;
  std::map<std::string, std::string> lines;
};

/// The listed branches that fall out of the support window once `branch` is listed: those with the lowest
/// numbers in their names. A name without numbers neither counts nor is retired.
Strings lines_to_retire(const policy::Policy& policy, const std::string& source, const std::string& branch);

/// A policy's text with the branch listed, unless it is, and `retired` retired. Comments and layout stay.
/// Refuses a text in which that takes more than small insertions, as with a branch that is an alias.
std::string edit_policy(std::string text, const std::string& file, const NewLine& line,
                        const Strings& retired);

}  // namespace backhaul::release
