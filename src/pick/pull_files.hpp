#pragma once

#include "git/repository.hpp"
#include "model/pull_request.hpp"

namespace backhaul::pick {

/// The files that differ between two commits, as a forge would list them for a pull request. Each patch has
/// the changed lines, but neither their order nor their context.
std::vector<PullFile> files_between(const git::Repository& repo, const git::Oid& start, const git::Oid& head);

}  // namespace backhaul::pick
