#pragma once

#include "model/composition.hpp"
#include "policy/policy.hpp"

/// What a repair may not do, checked on trees so that it also holds for one that a hand-off brings.
namespace backhaul::repair {

class Guards {
public:
  /// `policy_file` is the policy's path in the repository, if it is in an unusual place.
  Guards(const policy::RepairOptions& options, std::string policy_file)
      : protected_(options.protect), policy_file_(std::move(policy_file)) {}

  [[nodiscard]] bool protects(const std::string& path) const;

  /// Whether the conflict is in a protected file that the target does not have. Such a file is left out,
  /// which changes nothing on the target.
  [[nodiscard]] bool leaves_out(const git::Conflict& conflict) const {
    return conflict.base && !conflict.target && protects(conflict.path);
  }
  /// What a repair of `work`'s conflicts starts from: the tree that it stopped on, without those files.
  [[nodiscard]] git::Oid starting_tree(git::Objects& objects, const Composition& work) const;

  /// Why the edits from `before` to `after` must be thrown away: they change a protected path, or add
  /// a submodule that nothing declares.
  [[nodiscard]] std::optional<std::string> refusal(const git::Objects& objects, const git::Oid& before,
                                                   const git::Oid& after) const;

private:
  Globs protected_;
  std::string policy_file_;
};

}  // namespace backhaul::repair
