#pragma once

#include "git/objects.hpp"
#include "policy/policy.hpp"

/// What a repair may not do, checked on trees so that it also holds for one that a hand-off brings.
namespace backhaul::repair {

class Guards {
public:
  /// `policy_file` is the policy's path in the repository, if it is in an unusual place.
  Guards(const policy::RepairOptions& options, std::string policy_file)
      : protected_(options.protect), policy_file_(std::move(policy_file)) {}

  [[nodiscard]] bool protects(const std::string& path) const;

  /// Why the edits from `before` to `after` must be thrown away: they change a protected path, or add
  /// a submodule that nothing declares.
  [[nodiscard]] std::optional<std::string> refusal(const git::Objects& objects, const git::Oid& before,
                                                   const git::Oid& after) const;

private:
  Globs protected_;
  std::string policy_file_;
};

}  // namespace backhaul::repair
