#pragma once

#include "model/change.hpp"
#include "pipeline/session.hpp"

namespace backhaul::pipeline {

/// The number in `123`, `#123` or a pull request's URL. A URL of another repository is a usage error.
std::optional<long> pull_number(Session& session, const std::string& word);

/// Reads pull requests from GitHub while git lists the remote's branches. With `named_targets`, which
/// may be empty, they are to be backported, so the fetch for that starts too.
std::vector<PullRequest> read_pulls(Session& session, const std::vector<long>& numbers,
                                    const std::optional<Strings>& named_targets = std::nullopt);

/// What merged pull requests landed. One fetch brings their commits and the tips of `targets`, while
/// GitHub is asked for all else that a pick needs.
Changes landed_changes(Session& session, const std::vector<PullRequest>& pulls, const Strings& targets);

/// A pull request of the source branch, from history alone.
Change local_change(Session& session, long number);

/// A commit, or each first-parent commit of `A..B`.
Changes named_commits(Session& session, const std::string& revision);

/// Gives a commit its pull request, if it is all that one landed, so that metadata is copied from it.
void attach_pull(Session& session, Change& change);

}  // namespace backhaul::pipeline
