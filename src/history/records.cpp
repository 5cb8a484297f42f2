#include "history/records.hpp"

#include <fmt/format.h>

#include "forge/advice.hpp"
#include "history/claims.hpp"
#include "model/marker.hpp"

namespace backhaul::history {
namespace {

std::set<size_t> landings_of_pulls(const History& source, const std::vector<long>& numbers) {
  std::set<size_t> found;
  for (const long number : numbers) {
    for (const size_t at : source.find_all({.pull = number})) found.insert(at);
  }
  return found;
}

/// The changes that a pull request into the branch backports for certain.
std::set<size_t> backported_by(const History& source, const PullRequest& pull) {
  const auto marker = read_marker(pull.body);
  if (!marker) return landings_of_pulls(source, backported_pulls(pull));
  std::set<size_t> found;
  for (const auto& id : marker->commits) {
    const auto landing = git::Oid::is_valid(id) ? source.find_commit(id) : std::nullopt;
    if (landing && (pull.open || !has(marker->unpicked, id))) found.insert(*landing);
  }
  return found;
}

/// The commits that a conflict draft lacks, by landing.
using Unpicked = std::map<size_t, Strings>;

Unpicked unpicked_by(const History& source, const Marker& marker) {
  Unpicked found;
  for (const auto& id : marker.unpicked) {
    const auto landing = git::Oid::is_valid(id) ? source.find_commit(id) : std::nullopt;
    if (landing) found[*landing].push_back(id);
  }
  return found;
}

}  // namespace

std::string label_for_branch(const Comparison& comparison, const Strings& labels) {
  for (const auto& label : labels) {
    for (const auto& target : comparison.policy.targets_of(label)) {
      if (equal_ignoring_case(target, comparison.branch.name)) return label;
    }
  }
  return "";
}

void RecordReader::read_labels(History& source, Unnamed unnamed, Records& records) {
  if (source.landings.empty()) return;
  if (!std::exchange(has_labels_, true)) {
    for (const auto& label : forge().list_labels()) {
      if (!label_for_branch(comparison_, {label}).empty()) labelled_[label] = forge().pulls_with_label(label);
    }
  }
  for (const auto& [label, pulls] : labelled_) {
    Strings open;
    for (const auto& pull : pulls) {
      if (pull.open) open.push_back(fmt::format("#{}", pull.number));
      for (const size_t at : landings_of(source, pull, unnamed, records)) records.labels[at] = label;
    }
    if (!open.empty())
      add_once(records.warnings, fmt::format("labelled '{}' but not merged yet: {}", label, summarise(open)));
  }
}

bool RecordReader::is_older(const History& source, const forge::ListedPull& listed) const {
  // Clocks differ, and a queued commit is older than its merge.
  constexpr int64_t day = 86400;
  const git::Oid first = source.landings.empty() ? source.tip : source.landings[0].id();
  return listed.merged_at <= std::max<int64_t>(comparison_.repo.objects().commit(first).commit_time - day, 0);
}

std::set<size_t> RecordReader::landings_of(History& source, const forge::ListedPull& listed, Unnamed unnamed,
                                           Records& records) {
  const long number = listed.number;
  if (listed.open) return {};
  if (const auto known = asked_.find(number); known != asked_.end()) return known->second;
  std::set<size_t> found = landings_of_pulls(source, {number});
  if (listed.merged_at == 0) {
    if (found.empty()) found = find_pushed_landings(source, forge(), number);
  } else if (found.empty()) {
    if (unnamed == Unnamed::leave || is_older(source, listed)) return {};
    found = ask_for_landings(source, number, records);
  }
  for (const size_t at : found) {
    // It may have reached the source as a part of another pull request.
    const Landing& landing = source.landings[at];
    if (!landing.change.pr || (listed.merged_at != 0 && landing.merged.empty()))
      source.assign_pull(at, number);
  }
  return asked_[number] = found;
}

std::set<size_t> RecordReader::ask_for_landings(const History& source, long number, Records& records) const {
  const PullRequest pull = forge().get_pull(number);
  const auto last = pull.merge_commit.empty() ? std::nullopt : source.find_commit(pull.merge_commit);
  if (!last) {
    if (pull.base != comparison_.source && pull.base != comparison_.branch.name) {
      records.warnings.push_back(fmt::format("#{} went into {} and not {}, so it is not looked for", number,
                                             pull.base, comparison_.source));
    }
    return {};
  }
  if (pull.commits <= 1 && !source.landings[*last].stack) return {*last};
  std::set<size_t> found;
  try {
    for (const auto& id : access_.landed_commits(pull))
      found.insert(source.find_commit(id.hex()).value_or(*last));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::refused) throw;
    records.warnings.push_back(fmt::format("{}; only its last commit is looked for", error.what()));
    return {source.landings[*last].stack ? source.find_commit(pull.head_commit).value_or(*last) : *last};
  }
  return found;
}

std::set<size_t> find_pushed_landings(const History& source, forge::Forge& forge, long number) {
  const auto closes_it = [&](const Landing& landing) {
    const auto closed = contains(landing.message, std::to_string(number)) ? closed_by(landing.message)
                                                                          : std::vector<Reference>();
    return std::any_of(closed.begin(), closed.end(), [&](const Reference& reference) {
      return reference.pull == number && reference.is_in(forge.site().repository);
    });
  };
  const size_t closer =
      std::find_if(source.landings.begin(), source.landings.end(), closes_it) - source.landings.begin();
  if (closer == source.landings.size()) return {};
  std::set<size_t> found{closer};
  if (source.landings[closer].change.pr) return found;
  Strings subjects;
  for (const auto& commit : forge.commits_of(number)) subjects.emplace_back(first_line(commit.message));
  const auto is_its_own = [&](size_t at) {
    return found.size() < subjects.size() && at < source.landings.size() && !source.landings[at].change.pr &&
           has(subjects, source.landings[at].change.title);
  };
  for (size_t at = closer; at > 0 && is_its_own(at - 1); --at) found.insert(at - 1);
  for (size_t at = closer + 1; is_its_own(at); ++at) found.insert(at);
  return found;
}

void RecordReader::read_open_backports(const History& source, Records& records) const {
  records.open_backports.clear();
  if (source.landings.empty()) return;
  for (const auto& pull : forge().downstream().open_pulls(comparison_.branch.name)) {
    if (!access_.is_trusted(pull)) continue;
    std::set<size_t> found = backported_by(source, pull);
    if (!read_marker(pull.body) && !pull.is_downstream) {
      found.merge(landings_of_pulls(source, claimed_pulls(pull)));
      if (contains(lower(pull.title), "backport")) found.merge(source.named_in(pull.title));
    }
    const forge::Site& site = forge().downstream().site();
    for (const size_t at : found)
      records.open_backports[at] = {pull.number, forge::how_to_view(site, pull),
                                    forge::how_to_close(site, pull)};
  }
}

const std::vector<PullRequest>& RecordReader::closed_pulls() {
  if (closed_pulls_) return *closed_pulls_;
  closed_pulls_ = forge().downstream().list_pulls(
      {.state = forge::PullQuery::State::closed, .base = comparison_.branch.name});
  std::erase_if(*closed_pulls_,
                [&](const PullRequest& pull) { return !pull.merged && !access_.is_trusted(pull); });
  for (const auto& pull : *closed_pulls_) {
    const auto marker = read_marker(pull.body);
    if (pull.merged && marker && !marker->unpicked.empty()) continue;
    for (const long number : claimed_pulls(pull)) {
      PastBackport& past = past_backports_[number];
      past = std::max(past, pull.merged ? PastBackport::merged : PastBackport::closed);
    }
  }
  return *closed_pulls_;
}

PastBackport RecordReader::past_backport(long number) {
  closed_pulls();
  return past_backports_[number];
}

void RecordReader::read_closed_backports(const History& source, Records& records) {
  records.merged_backports.clear();
  if (source.landings.empty()) return;
  for (const auto& pull : closed_pulls()) {
    std::set<size_t> changes = backported_by(source, pull);
    if (git::Oid::is_valid(pull.merge_commit))
      records.merged_backports.push_back({pull.merge_commit, changes});
    const auto marker = read_marker(pull.body);
    if (!marker) changes.merge(landings_of_pulls(source, claimed_pulls(pull)));
    const Unpicked unpicked = marker && pull.merged ? unpicked_by(source, *marker) : Unpicked();
    for (const auto& [at, commits] : unpicked) {
      records.merged_drafts.emplace(at, fmt::format("its backport #{} is merged, but was opened without {}",
                                                    pull.number, summarise(commits)));
    }
    for (const size_t at : changes) {
      records.closed_backports.emplace(
          at, pull.merged ? fmt::format("#{} is merged and says that it backports it", pull.number)
                          : fmt::format("its backport #{} was closed", pull.number));
    }
  }
}

}  // namespace backhaul::history
