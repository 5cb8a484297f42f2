#pragma once

#include "git/clone.hpp"
#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::saved {

/// One target's work in a hand-off. Whoever reads it treats all of it as claims to check.
struct HandedWork {
  Operation operation = Operation::pick;
  std::string target;
  Changes sources;
  git::Oids prerequisites;  ///< The last commit of each source that is there only for the others' sake.
  Asked asked = Asked::explicitly;
  std::vector<long> labelled;  ///< As in `Plan`.
  std::string branch;
  std::optional<git::Oid> base;
  std::optional<git::Oid> base_tree;
  std::optional<git::Oid> tree;                 ///< The result so far. Absent if there is none.
  std::map<git::Oid, git::Oid> resolver_trees;  ///< These three are as in `Candidate`.
  std::map<git::Oid, git::Oid> repair_trees;
  std::optional<git::Oid> correction;
  std::optional<Repair> repair;  ///< Set if a repair ran, or if another target's was reused.
  Strings held;
  bool generated = false;  ///< Whether the generators and formatters have had their turn.
  StepResults steps;
  Strings warnings;
  std::string ctk;               ///< The toolkit that the result pins.
  std::optional<git::Oid> head;  ///< The commit of `tree`, from which a build may take its version.

  /// Whether there is a result that the runners should verify.
  [[nodiscard]] bool is_verifiable(const policy::Policy& policy) const {
    const bool is_withheld = repair && repair->finished && !policy.repair.send_to_runners;
    return tree && (tree != base_tree || !generated) && !any_with(steps, StepStatus::failed) && !is_withheld;
  }
};

/// Work on its way between machines: `hand-off.json` and `hand-off.bundle` in one folder.
struct HandOff {
  Options options;
  policy::File policy;  ///< For `verify`, which may have no repository. Publishing reads its own.
  std::vector<HandedWork> jobs;
};

/// Writes prepared backports, if there are any, to the folder that the options name.
void write_hand_off(git::Clone& clone, const policy::Policy& policy, const Options& options,
                    const Backports& backports);
HandOff load_hand_off(const fs::path& folder);
/// Adds the hand-off's trees to a repository.
void unpack_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off);

/// What `verify` found for one tree on one machine.
struct VerifyResult {
  std::string target;
  git::Oid handed;    ///< The tree that it was given.
  git::Oid tree;      ///< The tree that it verified: `handed`, with whatever it had to generate first.
  std::string entry;  ///< The matrix entry that it ran as.
  StepResults steps;
  Strings warnings;
  std::optional<std::string> policy;  ///< The text that it went by. If absent, the hand-off's.
  fs::path bundle;                    ///< Once loaded: where `tree` is, if that is not `handed`.

  [[nodiscard]] bool is_for(const HandedWork& work) const {
    return target == work.target && handed == work.tree && (tree == handed || !work.generated);
  }
};

using VerifyResults = std::vector<VerifyResult>;

/// Generated trees go to a bundle beside the file.
void save_verify_results(const git::Repository& repo, const fs::path& file, VerifyResults results);
/// Adds the tree that `verify` generated to a repository.
void unpack_verify_result(const git::Repository& repo, const VerifyResult& result);
/// From a file, or from every `.json` file under a folder.
VerifyResults load_verify_results(const fs::path& path);

}  // namespace backhaul::saved
