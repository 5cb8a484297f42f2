#include "policy/labels.hpp"

namespace backhaul::policy {
namespace {

const Pattern& group_reference() {
  static const Pattern reference(R"(\$([1-9]))");
  return reference;
}

}  // namespace

std::vector<size_t> groups_used_by(std::string_view branch_template) {
  std::vector<size_t> numbers;
  for (const auto& found : group_reference().find_all(branch_template)) numbers.push_back(found[1][0] - '0');
  return numbers;
}

std::string branch_of_label(const Pattern& pattern, std::string_view branch_template,
                            std::string_view label) {
  const auto groups = pattern.find(label);
  if (!groups) return "";
  return group_reference().replace_each(branch_template, [&](const Pattern::Groups& reference) {
    const size_t number = reference[1][0] - '0';
    return std::string(number < groups->size() ? (*groups)[number] : "");
  });
}

std::optional<std::string> label_of_branch(const Pattern& pattern, std::string_view branch_template,
                                           const std::string& branch) {
  static const Pattern escaped_reference(R"(\\\$[1-9])");
  const Pattern fits("^" + escaped_reference.replace(Pattern::escape(branch_template), "(.+)") + "$");
  const auto parts = fits.find(branch);
  if (!parts) return std::nullopt;
  std::map<size_t, std::string> values;
  size_t part = 0;
  for (const size_t number : groups_used_by(branch_template)) values[number] = (*parts)[++part];

  // Write out one text that the pattern matches: a group is its part of the branch's name, a choice is its
  // first alternative. A number that the branch's name does not give would be made up.
  static const Pattern piece(R"(\(\?-?i\)|\(\?:([^()|]*)[^()]*\)\??|(\((?:[^()]|\([^()]*\))*\))\??)"
                             R"(|((?:\\d|\[0-9\])[+*]?)|(\\s[+*]?)|\\(\W)|[$^?+])");
  size_t group = 0;
  bool is_made_up = false;
  const std::string label = piece.replace_each(pattern.expression(), [&](const Pattern::Groups& found) {
    if (!found[2].empty() && values.contains(++group)) return values[group];
    is_made_up = is_made_up || !found[2].empty() || !found[3].empty();
    if (!found[4].empty()) return std::string(" ");
    return replace_all(found[1], "\\", "").append(found[5]);
  });
  if (is_made_up || branch_of_label(pattern, branch_template, label) != branch) return std::nullopt;
  return label;
}

std::string label_for(const Policy& policy, const std::string& branch) {
  const Branch listed = policy.branch(branch);
  Strings candidates = listed.labels;
  if (policy.label_pattern) {
    if (const auto label = label_of_branch(*policy.label_pattern, policy.label_branch, branch))
      candidates.push_back(*label);
  }
  for (const auto& label : candidates) {
    if (listed.state == State::active && policy.targets_of(label) == Strings{branch}) return label;
  }
  return std::string(queue_label_prefix) + branch;
}

}  // namespace backhaul::policy
