#pragma once

#include "pipeline/job.hpp"

namespace backhaul::pipeline {

/// One job of a hand-off. Whoever reads it treats all of it as claims to check.
struct Parcel {
  std::string command;
  std::string target;
  Changes sources;
  bool by_label = false;
  std::string branch;
  std::optional<git::Oid> base;
  std::optional<git::Oid> base_tree;
  std::optional<git::Oid> tree;  ///< The result so far. Absent if the job made none.
  Strings held;
  bool generated = false;  ///< Whether the generators and formatters have had their turn.
  StepResults steps;
  Strings warnings;
  std::string ctk;  ///< The toolkit that the result pins.

  /// Whether there is a result that verify steps should look at.
  [[nodiscard]] bool is_verifiable() const {
    return tree && (tree != base_tree || !generated) && !any_with(steps, StepStatus::failed);
  }
};

/// Work on its way between machines: `hand-off.json` and `hand-off.bundle` in one folder.
struct HandOff {
  Options options;
  PolicyText policy;  ///< For `verify`, which may have no repository. Publishing reads its own.
  std::vector<Parcel> parcels;
};

/// Writes the jobs to the folder that the options name. With no jobs, it is an empty hand-off.
void write_hand_off(Session& session, const Options& options, const Jobs& jobs);
HandOff load_hand_off(const fs::path& folder);
/// Adds the hand-off's trees to a repository.
void unpack_hand_off(const git::Repository& repo, const fs::path& folder, const HandOff& hand_off);

/// What `verify` found for one tree on one machine.
struct Verdict {
  std::string target;
  git::Oid handed;    ///< The tree that it was given.
  git::Oid tree;      ///< The tree that it verified: `handed`, with whatever it had to generate first.
  std::string entry;  ///< The matrix entry that it ran as.
  StepResults steps;
  Strings warnings;
  fs::path bundle;  ///< Once loaded: where `tree` is, if that is not `handed`.
};

/// Generated trees go to a bundle beside the file.
void save_verdicts(const git::Repository& repo, const fs::path& file, const std::vector<Verdict>& verdicts);
/// Adds the tree that a verdict generated to a repository.
void unpack_verdict(const git::Repository& repo, const Verdict& verdict);
/// From a file, or from every `.json` file under a folder.
std::vector<Verdict> load_verdicts(const fs::path& path);

}  // namespace backhaul::pipeline
