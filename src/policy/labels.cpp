#include "policy/labels.hpp"

namespace backhaul::policy {

std::string label_for(const Policy& policy, const std::string& branch) {
  const Branch listed = policy.branch(branch);
  Strings candidates = listed.labels;
  static const Pattern words_around_group(R"(^\^?([\w :/-]*)\(.*\)([\w :/-]*)\$?$)");
  if (policy.label_pattern) {
    if (const auto words = words_around_group.find(policy.label_pattern->expression()))
      candidates.push_back(std::string((*words)[1]).append(branch).append((*words)[2]));
  }
  for (const auto& label : candidates) {
    if (listed.state == State::active && policy.targets_of(label) == Strings{branch}) return label;
  }
  return std::string(queue_label_prefix) + branch;
}

}  // namespace backhaul::policy
