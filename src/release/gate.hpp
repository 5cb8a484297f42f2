#pragma once

#include <functional>

#include "forge/types.hpp"
#include "model/status.hpp"

/// What holds a release back. These are decisions alone; release.cpp reads what they go by.
namespace backhaul::release {

using Blockers = std::vector<history::ChangeStatus>;

/// What a tag says about how it was made. A lightweight one says nothing.
struct Annotation {
  bool passed_gate = false;
  std::optional<int64_t> time;  ///< In seconds since 1970.
};

/// The line that ends the message of a tag whose commit has passed the gate, with all that the forge knows.
std::string gate_trailer(const git::Oid& commit);

/// `object` is the tag as `git cat-file` prints it.
Annotation read_annotation(std::string_view object, const git::Oid& commit);

/// Those of `all` that a milestone's release must wait for: the milestone's own, and whatever is not merely
/// missing from the branch.
Blockers narrowed_to_milestone(const Blockers& all, Blockers of_milestone);

/// Those that stood in the way already when the tag was made, as far as cannot be ruled out. `merged_at`
/// tells when a change was merged, if that is known.
Blockers due_at_tag(Blockers blockers, const Annotation& tag,
                    const std::function<std::optional<int64_t>(const Change&)>& merged_at);

/// What a tag has and its branch no longer wants: the changes that were reverted there since, and the open
/// reverts.
Strings withdrawn_since_tag(const history::BranchStatus& at_tag, const history::BranchStatus& at_tip);

/// The checks that say something about a commit. backhaul's own do not, nor any attempt of the jobs that are
/// running in the workflow run that `own_runs` identify, nor a cancelled one that was run again.
std::vector<forge::Check> deciding_checks(std::vector<forge::Check> checks, const Strings& own_runs);

}  // namespace backhaul::release
