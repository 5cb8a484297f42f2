#pragma once

#include <cstdint>

#include "github/client.hpp"
#include "model/pull_request.hpp"

namespace backhaul::github {

struct NewPull {
  std::string title;
  std::string body;
  std::string base;
  std::string head;
  std::string head_repository;
  bool draft = false;
};

PullRequest parse_pull(const Json& json);
/// Throws a usage error if there is no such pull request.
PullRequest get_pull(Client& client, long number);
/// `query` is as in `state=open&base=main`, already encoded.
std::vector<PullRequest> list_pulls(Client& client, const std::string& query, size_t limit = SIZE_MAX);
/// The merged pull request that landed a commit. Open ones that merely contain it do not count.
std::optional<PullRequest> pull_that_landed(Client& client, const std::string& commit);
/// The whole id of a commit that GitHub has.
std::optional<std::string> find_commit(Client& client, const std::string& abbreviation);
std::vector<PullFile> list_files(Client& client, long number);
std::vector<PullCommit> list_commits(Client& client, long number);
Strings list_past_reviewers(Client& client, long number);

struct Opened {
  PullRequest pull;
  bool created;  ///< False if another run had opened it.
};

/// Opens a pull request exactly once, whatever fails on the way.
Opened open_pull(Client& client, const NewPull& wanted);
void set_body(Client& client, long number, const std::string& body);
void set_title(Client& client, long number, const std::string& title);
void add_labels(Client& client, long number, const Strings& labels);
void mark_ready(Client& client, const PullRequest& pull);
void mark_draft(Client& client, const PullRequest& pull);
/// `method` is merge, squash or rebase.
void enable_auto_merge(Client& client, const PullRequest& pull, const std::string& method,
                       const std::string& head);
void disable_auto_merge(Client& client, const PullRequest& pull);

/// Whether `author_association` in a pull request or comment says that the author belongs here.
bool is_insider(const Json& json);

}  // namespace backhaul::github
