#pragma once

#include "history/status.hpp"
#include "pipeline/session.hpp"

namespace backhaul::pipeline {

/// Where every change of the source stands on a branch; with `milestone`, only that milestone's. Online,
/// labels and open pull requests say what is requested. Offline, only history does.
history::BranchStatus branch_status(Session& session, const std::string& branch,
                                    const std::string& milestone = "");

/// The changes that a branch is owed and has no part of, nor an open backport for, in landing order. A merge
/// commit stands for its pull request, and a rebased pull request comes once for each missing commit.
Changes owed_changes(Session& session, const std::string& branch);

/// `backhaul status`: the named branches, or else the policy's release branches.
std::vector<history::BranchStatus> run_status(Session& session, const Strings& branches,
                                              const std::string& milestone);

}  // namespace backhaul::pipeline
