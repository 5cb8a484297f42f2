#pragma once

#include "git/tags.hpp"

namespace backhaul::workspace {

/// Where to get what a build needs and the clone lacks.
struct Upstream {
  std::string remote = "origin";  ///< The clone need not have it.
  bool online = false;
};

/// Set in the repository of a hand-off whose first job could not fetch the history.
inline constexpr const char* incomplete_history_setting = "backhaul.incomplete";

/// What a build needs besides a commit's files: history and tags, from which tools such as setuptools-scm
/// take the version, and the commits of submodules. What the clone lacks is fetched into repositories
/// under `folder`, so the clone stays as it is.
class BuildInputs {
public:
  BuildInputs(const git::Repository& repo, const git::Oid& commit, fs::path folder, Upstream upstream);

  /// The remote's URL without a password or, if there is no remote, the clone's path.
  [[nodiscard]] const std::string& url() const { return url_; }
  [[nodiscard]] const git::Tags& tags() const { return tags_; }
  /// The commits whose parents are not there.
  [[nodiscard]] const std::set<git::Oid>& boundary() const { return boundary_; }
  /// Why the history or the tags are not all there, if fetching them failed.
  [[nodiscard]] const std::optional<std::string>& missing_history() const { return missing_history_; }
  /// The folders that hold all these objects, the clone's first.
  [[nodiscard]] std::vector<fs::path> object_folders() const;
  /// The file in which `git init` described the file system of `folder`.
  [[nodiscard]] fs::path file_system_settings() const { return folder_ / "modules/.git/config"; }

  /// A repository that has this commit of a submodule. `nearby` are tried before the URL. Throws if that
  /// fails.
  const git::Repository& find_submodule(const git::Oid& commit, const std::vector<fs::path>& nearby,
                                        const std::string& url);

private:
  /// Opens a repository under `folder_` that reaches the network as the clone does.
  void open_store(std::optional<git::Repository>& store, const char* name) const;
  void fetch_into_history(const Strings& flags, const git::Oids& wanted);
  void fetch_history_and_tags(const git::Oid& commit);

  const git::Repository& repo_;
  fs::path folder_;
  Upstream upstream_;
  std::string fetch_url_;
  std::string url_;
  git::Tags tags_;
  std::set<git::Oid> boundary_;
  std::optional<std::string> missing_history_;
  std::optional<git::Repository> history_;
  std::optional<git::Repository> modules_;
};

}  // namespace backhaul::workspace
