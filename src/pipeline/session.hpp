#pragma once

#include "git/origin.hpp"
#include "github/comments.hpp"
#include "github/pulls.hpp"
#include "policy/policy.hpp"

namespace backhaul::pipeline {

/// The global options, and the environment.
struct Settings {
  fs::path directory = ".";
  fs::path policy_file;
  std::string repository;
  std::string remote;
  bool local = false;
  Environment environment;
};

/// A policy as it was read, so that it can be stored and read again.
struct PolicyText {
  std::string name;  ///< Empty if the repository has none.
  std::string text;
};

/// What one run works with. Each part is set up on first use, and then stays the same.
class Session {
public:
  Session(Settings settings, Progress& progress);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Progress& progress() const { return repo_.progress(); }
  git::Repository& repo() { return repo_; }
  git::Objects& objects() { return repo_.objects(); }
  git::Origin& origin();
  github::Client& github();

  /// From `--policy`, or else the default branch's tip; the defaults if there is neither.
  const PolicyText& policy_text();
  policy::Policy& policy();
  /// Uses a policy that an earlier run pinned.
  void pin_policy(PolicyText text) { policy_text_ = std::move(text); }
  std::string source_branch();
  /// The policy's branches, other than the source, that are not retired.
  Strings release_branches();

  /// Where backport branches go: the fork that the policy or a `pushurl` names, or else `origin()`.
  git::Origin& destination();
  /// OWNER/NAME of that repository.
  std::string destination_repository();

  /// The open pull requests into a branch, read once. Those that this run opens are added by the caller.
  std::vector<PullRequest>& open_pulls(const std::string& base);

  /// A pull request's comments, read once.
  const std::vector<github::Comment>& comments(const PullRequest& pull);

  /// The commits that merged pull requests landed, as far as `landed_changes` has found them.
  std::map<long, git::Oids>& landed() { return landed_; }

  /// Whether a ruleset wants signed commits on a branch and git would not sign, asked once. `sample` saves
  /// most runs the request: only a branch whose commits are signed can demand it.
  bool lacks_signatures(const std::string& branch, const git::Commit& sample);

  /// The GitHub tokens that this run knows of.
  [[nodiscard]] Strings tokens() const;
  /// Where the logs of failed steps are kept.
  [[nodiscard]] const fs::path& logs() const { return logs_; }
  void keep_logs_in(const fs::path& folder) { logs_ = fs::absolute(folder); }
  [[nodiscard]] std::chrono::steady_clock::duration age() const {
    return std::chrono::steady_clock::now() - start_;
  }

private:
  std::string remote_name();
  github::RemoteUrl url_of(const std::string& remote);
  std::optional<std::string> fork_remote();
  const github::Site& site();
  void lend_token_to_git();

  Settings settings_;
  git::Repository repo_;
  fs::path logs_ = repo_.common_dir() / "backhaul/logs";
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::optional<git::Origin> origin_;
  std::optional<git::Origin> fork_;
  std::optional<std::string> push_remote_;  ///< Stands for the fork that the remote's `pushurl` leads to.
  std::optional<github::Site> site_;
  std::optional<github::Client> github_;
  std::optional<PolicyText> policy_text_;
  std::optional<policy::Policy> policy_;
  std::map<std::string, std::vector<PullRequest>> open_pulls_;
  std::map<long, std::vector<github::Comment>> comments_;
  std::map<long, git::Oids> landed_;
  std::map<std::string, bool> wants_signatures_;
};

}  // namespace backhaul::pipeline
