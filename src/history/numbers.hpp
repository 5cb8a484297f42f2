#pragma once

#include "forge/types.hpp"
#include "history/log.hpp"

/// Whether the number in a subject is that of the pull request which landed the commit. It may be an issue's,
/// or come with history that was imported from another repository.
namespace backhaul::history {

/// Whether a change whose subject has a pull request's number is surely that one, or a copy of it.
bool is_of(const PullRequest& pull, const Change& change);

/// A plain cherry-pick keeps the subject `Title (#2)`, whose number is then not the backport's.
void drop_copied_numbers(Log& branch, const Log& source);

/// Until the forge is asked, a number that stands in several subjects goes to the last change that has it.
void guess_shared_numbers(Log& log);

/// Whether what a list tells of a pull request leaves doubt of which entries it landed.
bool is_in_doubt(const Log& log, const forge::ListedPull& listed, bool are_dates_right);

/// Settles the number of a pull request that is known to have landed these entries.
void settle_landed(Log& log, long number, std::set<size_t> landed, int64_t opened_at);

/// Settles the number of an issue, or of a pull request that is not known to have landed in this log.
void settle_unlanded(Log& log, const forge::ListedPull& listed);

/// The entries that these changes fix or revert, and name by nothing but a number.
std::set<size_t> named_by_number(const Log& log, const std::set<size_t>& changes);

}  // namespace backhaul::history
