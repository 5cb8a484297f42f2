#pragma once

#include "policy/policy.hpp"

namespace backhaul::ci {

/// The inputs of action.yml, which are korthout/backport-action's. They arrive as INPUT_* variables.
class Inputs {
public:
  /// Throws a usage error for a value that is not allowed.
  explicit Inputs(const Environment& environment);

  /// Whether the bot runs as the action, where the defaults without a policy are korthout's.
  [[nodiscard]] bool from_action() const { return !values_.empty(); }
  /// Empty if it was not given.
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] std::optional<long> source_pr() const;
  [[nodiscard]] Strings targets() const;
  /// NAME or OWNER/NAME; empty if it was not given.
  [[nodiscard]] const std::string& downstream_repo() const { return downstream_repo_; }

  /// `policy` with the inputs that were given in place of its own values.
  [[nodiscard]] policy::Policy laid_over(policy::Policy policy) const;

private:
  void require_one_of(const std::string& name, const Strings& allowed) const;
  void read_experimental();
  void apply_names(policy::Policy& policy) const;
  void apply_metadata(policy::PullRequestOptions& options) const;

  std::map<std::string, std::string> values_;
  std::string downstream_repo_;
  std::optional<policy::Fallback> on_conflict_;
};

}  // namespace backhaul::ci
