#pragma once

#include "git/merge.hpp"
#include "policy/policy.hpp"

/// What a repair may not do, checked on trees so that it also holds for one that a hand-off brings.
namespace backhaul::repair {

class Guards {
public:
  /// `environment` has the values of the policy's secrets. `tokens` are the forge's. `policy_file` is the
  /// policy's path in the repository, if it is in an unusual place.
  Guards(const policy::RepairOptions& options, const Environment& environment, const Strings& tokens,
         std::string policy_file = "");

  [[nodiscard]] bool protects(const std::string& path) const;

  /// Why the edits from `before` to `after` must be thrown away: they change a protected path, or add
  /// a secret or a submodule that nothing declares.
  [[nodiscard]] std::optional<std::string> refusal(const git::Objects& objects, const git::Oid& before,
                                                   const git::Oid& after) const;
  /// `text` with `***` in place of every secret.
  [[nodiscard]] std::string masked(std::string text) const;

private:
  struct Secret {
    std::string name;
    std::string value;
  };

  Globs protected_;
  std::string policy_file_;
  std::vector<Secret> secrets_;  ///< The longest first, since one may hold another.
};

/// The files of `after` with conflict markers: those of `conflicts` that are left, and new ones since
/// `before`.
Strings marked_files(const git::Objects& objects, const std::vector<git::Conflict>& conflicts,
                     const git::Oid& before, const git::Oid& after);

}  // namespace backhaul::repair
