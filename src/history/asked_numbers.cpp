// When the forge is asked whose the number in a subject is.

#include "history/exclusions.hpp"
#include "history/numbers.hpp"
#include "history/records.hpp"

namespace backhaul::history {

void RecordReader::settle_number(Log& log, const forge::ListedPull& listed) {
  const std::vector<size_t> claimants = log.claimants_of(listed.number);
  if (is_in_doubt(log, listed, are_dates_right_)) {
    Records unused;
    const std::set<size_t> landed = listed.merged_at == 0
                                        ? std::set<size_t>()
                                        : entries_of_merged(log, forge().get_pull(listed.number), unused);
    landed.empty() ? settle_unlanded(log, listed)
                   : settle_landed(log, listed.number, landed, listed.opened_at);
    const LogEntry& entry = log.entries[claimants[0]];
    constexpr int64_t hour = 3600;
    if (listed.merged_at != 0 && std::abs(entry.commit_time - listed.merged_at) > hour && entry.change.pr &&
        !is_in_doubt(log, listed, false))
      are_dates_right_ = false;
  }
  for (const size_t at : claimants) log.entries[at].is_number_known = log.entries[at].change.pr.has_value();
}

bool RecordReader::try_to_settle_number(Log& log, const forge::ListedPull& listed) {
  if (is_forge_failing_ && is_in_doubt(log, listed, are_dates_right_)) return false;
  try {
    settle_number(log, listed);
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::outage) throw;
    is_forge_failing_ = true;
    return false;
  }
}

bool RecordReader::check_numbers(Log& log, const std::set<size_t>& changes, Unnamed unnamed) {
  log.link_fixes(comparison_.repository);
  std::set<size_t> in_question = named_by_number(log, changes);
  for (const size_t at : changes) {
    if (find_exclusion(comparison_.branch, log.entries[at].subject_number, {}) != nullptr)
      in_question.insert(at);
  }
  bool has_changed = false;
  // Each costs a request. Imported history usually comes first, so beyond this many, one number that is borne
  // out speaks for those after it.
  const size_t always_asked = unnamed == Unnamed::ask ? 20 : 0;
  bool is_own_history = false;
  std::set<long> asked;
  for (size_t at = 0; !in_question.empty() && at <= *in_question.rbegin(); ++at) {
    const LogEntry& entry = log.entries[at];
    const std::optional<long> before = entry.change.pr;
    const long number = entry.subject_number.value_or(0);
    if (in_question.contains(at) && number != 0 && !entry.is_number_known &&
        (!is_own_history || asked.size() < always_asked || log.claimants_of(number).size() > 1) &&
        asked.insert(number).second) {
      if (!issues_.contains(number)) issues_[number] = forge().find_issue(number);
      // A number that the forge lacks can mean nothing but the commits that have it.
      const std::optional<forge::ListedPull>& listed = issues_[number];
      listed ? settle_number(log, *listed) : settle_unlanded(log, {.number = number});
    }
    has_changed = has_changed || entry.change.pr != before;
    is_own_history = is_own_history || entry.is_number_known;
  }
  return has_changed;
}

}  // namespace backhaul::history
