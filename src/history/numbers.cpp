#include "history/numbers.hpp"

namespace backhaul::history {
namespace {

bool has_title(const Change& change, const std::string& title) {
  return plain_title(change.title) == plain_title(title);
}

}  // namespace

bool is_of(const PullRequest& pull, const Change& change) {
  const auto is_its_merge = [&](const git::Oid& id) { return id.hex() == pull.merge_commit; };
  return pull.merged && (std::ranges::any_of(change.commits, is_its_merge) || has_title(change, pull.title));
}

void drop_copied_numbers(Log& branch, const Log& source) {
  for (size_t at = 0; at < branch.entries.size(); ++at) {
    const LogEntry& entry = branch.entries[at];
    const auto original = entry.change.pr ? source.find_pull(*entry.change.pr) : std::nullopt;
    if (original && !source.find_commit(entry.id().hex()) &&
        !has(origins_in(source.entries[*original].message), entry.id()))
      branch.drop_number(at);
  }
}

void guess_shared_numbers(Log& log) {
  for (size_t at = 0; at < log.entries.size(); ++at) {
    const std::optional<long> number = log.entries[at].change.pr;
    if (!number || log.find_pull(*number) != at) continue;
    const std::vector<size_t> last = log.find_all({.pull = number});
    std::set<size_t> owners(last.begin(), last.end());
    for (const size_t other : log.claimants_of(*number)) {
      if (has_title(log.entries[other].change, log.entries[at].change.title)) owners.insert(other);
    }
    log.settle_number(*number, owners, log.entries[at].commit_time);
  }
}

bool is_in_doubt(const Log& log, const forge::ListedPull& listed, bool are_dates_right) {
  const std::vector<size_t> claimants = log.claimants_of(listed.number);
  if (claimants.size() != 1) return !claimants.empty();
  const LogEntry& entry = log.entries[claimants[0]];
  // The forge makes the commit within a second of the merge, unless it waited in a queue.
  const int64_t before_merge = listed.merged_at - entry.commit_time;
  const bool was_open = listed.opened_at < entry.commit_time && before_merge >= -1;
  if (was_open && before_merge <= 1) return false;
  return (!was_open && are_dates_right) || !has_title(entry.change, listed.title);
}

void settle_landed(Log& log, long number, std::set<size_t> landed, int64_t opened_at) {
  for (const size_t at : log.claimants_of(number)) {
    // A re-land may keep the subject.
    if (const auto first = log.entries[at].relands; first && landed.contains(*first)) landed.insert(at);
  }
  log.settle_number(number, landed, opened_at);
}

void settle_unlanded(Log& log, const forge::ListedPull& listed) {
  std::set<size_t> owners;
  for (const size_t at : log.claimants_of(listed.number)) {
    const LogEntry& entry = log.entries[at];
    if (entry.commit_time >= listed.opened_at || has_title(entry.change, listed.title)) owners.insert(at);
  }
  log.settle_number(listed.number, owners, listed.opened_at);
}

std::set<size_t> named_by_number(const Log& log, const std::set<size_t>& changes) {
  std::set<size_t> named;
  for (const size_t at : changes) {
    const LogEntry& entry = log.entries[at];
    for (const auto* links : {&entry.fixes, &entry.undone()}) {
      for (const size_t earlier : *links) {
        const LogEntry& other = log.entries[earlier];
        if (contains(entry.message, other.change.bare_reference()) &&
            !contains(entry.message, other.id().hex().substr(0, 7)) &&
            !contains(entry.message, other.change.title))
          named.insert(earlier);
      }
    }
  }
  return named;
}

}  // namespace backhaul::history
