#pragma once

#include <functional>
#include <list>

#include "git/work_folder.hpp"
#include "workspace/build_inputs.hpp"

namespace backhaul::workspace {

/// A commit's files and submodules in a private folder, for running a policy's commands.
///
/// The folder is a repository of its own that borrows the clone's objects and has a copy of its tags.
/// Unlike `git worktree add`, that shares no configuration (where a CI checkout keeps its token), hooks
/// or refs with the clone, and a killed run leaves nothing registered in it.
class Checkout {
public:
  /// `place` is an empty folder, which the caller removes afterwards.
  Checkout(const git::Repository& repo, const git::Oid& commit, const fs::path& place,
           const Upstream& upstream);

  [[nodiscard]] fs::path path() const { return place_ / "work"; }
  /// A folder beside the files, for what commands may read and must not commit.
  [[nodiscard]] fs::path side() const { return place_ / "side"; }
  /// A folder beside the files, in which a verify step may write test reports.
  [[nodiscard]] fs::path reports() const { return place_ / "reports"; }
  /// A folder of links, through which the checkout's repository reaches the objects that it borrows.
  [[nodiscard]] fs::path borrowed() const { return place_ / "borrowed"; }

  /// The repository's own files, without those of its submodules.
  [[nodiscard]] const git::WorkFolder& files() const { return parts_.front().files; }
  /// The tracked files, in submodules too.
  [[nodiscard]] Strings tracked() const;
  /// Those of them that were changed.
  [[nodiscard]] Strings edited() const;
  /// What it lacks of a full checkout: a submodule, the content of a file in Git LFS, or the tags.
  [[nodiscard]] std::optional<std::string> what_is_missing() const;
  /// Makes the tracked files and HEAD those of `commit`. Other files stay, unless its submodules differ.
  void reset(const git::Oid& commit);
  /// Deletes all that commands left, also beside the files, and checks out `commit`.
  void start_afresh(const git::Oid& commit);

  /// Writes the recent history, tags and submodules into `folder`, for `import_build_inputs`. A later call
  /// adds what another commit has beyond those. Only for a checkout in which no command has run.
  void export_inputs(const fs::path& folder);

private:
  /// The repository itself or one of its submodules.
  struct Part {
    git::WorkFolder files;
    git::Oid commit;
  };

  /// `git_dir` is where the user's clone keeps that part, if it has it.
  void add_part(const git::Repository& source, const fs::path& folder, const git::Oid& commit,
                const std::string& url, const fs::path& git_dir);
  void add_submodules(const git::Repository& source, const Part& parent, const fs::path& git_dir);
  void create_repository(const Part& part, const std::string& url) const;
  /// The files that `list` gives for each part, as paths from the top.
  [[nodiscard]] Strings from_top(const std::function<Strings(const git::WorkFolder&)>& list) const;
  [[nodiscard]] bool has_other_submodules(const git::Oid& commit) const;

  const git::Repository& repo_;
  fs::path place_;
  BuildInputs inputs_;
  std::list<Part> parts_;  ///< Each before its submodules.
  std::optional<std::string> missing_submodule_;
  std::set<git::Oid> exported_;
  std::set<git::Oid> exported_submodules_;
};

/// Adds all that `Checkout::export_inputs` wrote to a new repository. Its history then lacks old files.
/// `clone`, unless it is null, adds its own tags of those commits.
void import_build_inputs(const git::Repository& repo, const fs::path& folder, const git::Repository* clone);

}  // namespace backhaul::workspace
