#pragma once

#include "history/comparison.hpp"
#include "history/records.hpp"
#include "model/change.hpp"

/// For a change that has just been merged, the full answer is nearly always "the branch lacks it, and nothing
/// speaks against a pick". These prove that without the history since the cut. False proves nothing.
/// docs/history.md has the argument.
namespace backhaul::history {

/// Whether `now` has what `before` has wherever the edit to `after` changes something.
bool is_unedited(std::string_view before, std::string_view after, std::string_view now);
/// Whether `now` has gained a line that the edit adds, or lost one that it removes.
bool shows_some_of(std::string_view before, std::string_view after, std::string_view now);

/// Whether one of the branch's files is as the change found it, and none has a line of it.
bool do_files_lack(const Comparison& comparison, const Change& change);

/// Whether, besides, none of the branch's commits since has had to do with it.
bool is_surely_missing(const Comparison& comparison, const Change& change);

/// Whether, besides, no other change of the source can bear on it, unless that is excluded. `open_heads` are
/// those of the open backports to the branch.
bool is_surely_wanted(const Comparison& comparison, const Change& change, const git::Oid& source_tip,
                      const git::Oids& open_heads);

/// Whether the branch has few exclusions, and none of them shares a line with the change, as an earlier one
/// with its patch would. It fetches the excluded commits. `reader` is null offline.
bool is_surely_not_excluded(const Comparison& comparison, const Change& change, const RecordReader* reader);

}  // namespace backhaul::history
