#include "history/records.hpp"

#include <fmt/format.h>

#include "forge/advice.hpp"
#include "history/claims.hpp"
#include "history/exclusions.hpp"
#include "model/marker.hpp"
#include "pick/landed.hpp"

namespace backhaul::history {
namespace {

std::set<size_t> entries_of_pulls(const Log& source, const std::vector<long>& numbers) {
  std::set<size_t> found;
  for (const long number : numbers) {
    for (const size_t at : source.find_all({.pull = number})) found.insert(at);
  }
  return found;
}

/// The changes that a pull request into the branch backports for certain.
std::set<size_t> backported_by(const Log& source, const PullRequest& pull) {
  const auto marker = read_marker(pull.body);
  if (!marker) return entries_of_pulls(source, backported_pulls(pull));
  std::set<size_t> found;
  for (const auto& id : marker->commits) {
    const auto entry = git::Oid::is_valid(id) ? source.find_commit(id) : std::nullopt;
    if (entry && (pull.open || !has(marker->unpicked, id))) found.insert(*entry);
  }
  return found;
}

/// The last change with the patch of an open backport that was made from commits which the source lacks, as
/// it does once they are squashed.
std::set<size_t> with_patch_of(const Comparison& comparison, const Log& source, const Marker& marker) {
  if (marker.operation != Operation::pick || !marker.prs.empty() || !git::Oid::is_valid(marker.base) ||
      !git::Oid::is_valid(marker.head))
    return {};
  const git::Objects& objects = comparison.repo.objects();
  const git::Oids ends{git::Oid(marker.base), git::Oid(marker.head)};
  if (!objects.has(ends[0])) return {};
  comparison.origin.fetch({ends[1]});
  const auto files = objects.diff(objects.tree_of(ends[0]), objects.tree_of(ends[1]));
  const std::set<Hash> keys = line_keys(comparison, files, Weight::trivial);
  const auto is_in_it = [&](const FileEdit& edit) {
    return std::any_of(files.begin(), files.end(), [&](const auto& file) { return file.path == edit.path; });
  };
  for (size_t at = source.entries.size(); !keys.empty() && at-- > 0;) {
    const auto& edits = source.entries[at].edits;
    if (edits.empty() || !std::all_of(edits.begin(), edits.end(), is_in_it)) continue;
    if (keys == line_keys(comparison, git::Oids{source.entries[at].id()}, Weight::trivial)) return {at};
  }
  return {};
}

bool are_all_numbered(const Log& source) {
  return std::ranges::all_of(source.entries,
                             [](const LogEntry& entry) { return entry.change.pr.has_value(); });
}

/// The numbers that no entry has, and that these changes say they fix, or that a revert in their files names.
std::set<long> unknown_pulls(const Log& source, const std::set<size_t>& changes) {
  std::vector<Reference> named;
  for (const size_t at : changes) append(named, fixed_by(source.entries[at].message));
  for (const auto& entry : source.entries) {
    const auto shares_a_file = [&](size_t at) { return entry.shares_a_file(source.entries[at]); };
    if (std::ranges::any_of(changes, shares_a_file) && speaks_of_reverting(entry.change.title, entry.message))
      append(named, references_in(entry.message));
  }
  std::set<long> numbers;
  for (const auto& reference : named) {
    if (reference.pull && !source.find(reference)) numbers.insert(*reference.pull);
  }
  return numbers;
}

/// The commits that a conflict draft lacks, by entry.
using Unpicked = std::map<size_t, Strings>;

Unpicked unpicked_by(const Log& source, const Marker& marker) {
  Unpicked found;
  for (const auto& id : marker.unpicked) {
    const auto entry = git::Oid::is_valid(id) ? source.find_commit(id) : std::nullopt;
    if (entry) found[*entry].push_back(id);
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

const RecordReader::Labelled& RecordReader::labelled() {
  if (labelled_) return *labelled_;
  Labelled found;
  for (const auto& label : forge().list_labels()) {
    if (!label_for_branch(comparison_, {label}).empty()) found[label] = forge().pulls_with_label(label);
  }
  return labelled_.emplace(std::move(found));
}

void RecordReader::read_labels(Log& source, Unnamed unnamed, Records& records) {
  if (source.entries.empty()) return;
  for (const auto& [label, pulls] : labelled()) {
    Strings open;
    for (const auto& pull : pulls) {
      if (pull.open) open.push_back(fmt::format("#{}", pull.number));
      for (const size_t at : entries_of(source, pull, unnamed, records)) records.labels[at] = label;
    }
    if (!open.empty())
      add_once(records.warnings, fmt::format("labelled '{}' but not merged yet: {}", label, summarise(open)));
  }
}

bool RecordReader::read_named(Log& source, const std::set<size_t>& changes, Records& records) {
  const std::set<long> numbers = are_all_numbered(source) ? std::set<long>() : unknown_pulls(source, changes);
  if (numbers.empty()) return false;
  bool found = false;
  for (const auto& [label, pulls] : labelled()) {
    for (const auto& pull : pulls) {
      if (numbers.contains(pull.number) && !entries_of(source, pull, Unnamed::ask, records).empty())
        found = true;
    }
  }
  return found;
}

/// The merged pull request that an exclusion names, if neither history has its number. Otherwise null.
const PullRequest* RecordReader::find_unnamed(const Divergence& both, const policy::Exclusion& exclusion) {
  const auto number = excluded_pull(exclusion);
  if (!number || both.source.find_pull(*number) || both.branch.find_pull(*number)) return nullptr;
  auto known = excluded_pulls_.find(*number);
  if (known == excluded_pulls_.end())
    known = excluded_pulls_.emplace(*number, forge().find_pull(*number)).first;
  const std::optional<PullRequest>& pull = known->second;
  return pull && pull->merged ? &*pull : nullptr;
}

void RecordReader::read_excluded(Divergence& both) {
  Log& source = both.source;
  if (are_all_numbered(source)) return;
  for (const auto& exclusion : comparison_.branch.exclude) {
    const PullRequest* pull = find_unnamed(both, exclusion);
    if (pull == nullptr) continue;
    Records unused;
    for (const size_t at : entries_of_merged(source, *pull, unused)) {
      if (!source.entries[at].change.pr) source.assign_pull(at, pull->number);
    }
  }
}

git::Oids RecordReader::commits_in_feature_branch(const Divergence& both,
                                                  const policy::Exclusion& exclusion) {
  const PullRequest* pull = find_unnamed(both, exclusion);
  return pull != nullptr && is_from_feature_branch(*pull) ? change_of(*pull).commits : git::Oids();
}

bool RecordReader::is_older(const Log& source, const forge::ListedPull& listed) const {
  // Clocks differ, and a queued commit is older than its merge.
  constexpr int64_t day = 86400;
  const git::Oid first = source.entries.empty() ? source.tip : source.entries[0].id();
  return listed.merged_at <= std::max<int64_t>(comparison_.repo.objects().commit(first).commit_time - day, 0);
}

std::set<size_t> RecordReader::entries_of(Log& source, const forge::ListedPull& listed, Unnamed unnamed,
                                          Records& records) {
  const long number = listed.number;
  if (listed.open) return {};
  if (const auto known = records.entries_of_pull.find(number); known != records.entries_of_pull.end())
    return known->second;
  if (unnamed == Unnamed::ask) {
    settle_number(source, listed);
  } else if (!try_to_settle_number(source, listed)) {
    return {};
  }
  std::set<size_t> found = entries_of_pulls(source, {number});
  if (listed.merged_at == 0) {
    if (found.empty()) found = find_pushed_entries(source, forge(), number);
  } else if (found.empty()) {
    // A squashed feature branch lists its pull requests, which may be far older.
    const auto lists_it = [&](const LogEntry& entry) {
      return contains(entry.message, fmt::format("(#{})", number));
    };
    if (unnamed == Unnamed::leave ||
        (is_older(source, listed) && std::none_of(source.entries.begin(), source.entries.end(), lists_it)))
      return {};
    found = entries_of_merged(source, forge().get_pull(number), records);
  }
  for (const size_t at : found) {
    // It may have reached the source as a part of another pull request.
    const LogEntry& entry = source.entries[at];
    if (!entry.change.pr || (listed.merged_at != 0 && entry.merged.empty())) source.assign_pull(at, number);
  }
  return records.entries_of_pull[number] = found;
}

std::set<size_t> RecordReader::entries_of_merged(const Log& source, const PullRequest& pull,
                                                 Records& records) const {
  const auto last = pull.merge_commit.empty() ? std::nullopt : source.find_commit(pull.merge_commit);
  if (!last) {
    if (is_from_feature_branch(pull)) {
      records.merged_elsewhere.push_back(pull);
    } else if (pull.base != comparison_.source && pull.base != comparison_.branch.target().branch) {
      records.warnings.push_back(fmt::format("#{} went into {} and not {}, so it is not looked for",
                                             pull.number, pull.base, comparison_.source));
    }
    return {};
  }
  if (pull.commits <= 1 && !source.entries[*last].stack) return {*last};
  std::set<size_t> found;
  try {
    for (const auto& id : change_of(pull).commits) found.insert(source.find_commit(id.hex()).value_or(*last));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::refused) throw;
    found = {source.entries[*last].stack ? source.find_commit(pull.head_commit).value_or(*last) : *last};
    records.doubts[*found.begin()] = error.what();
  }
  return found;
}

Change RecordReader::change_of(const PullRequest& pull) const {
  git::Oids wanted{git::Oid(pull.merge_commit)};
  if (pull.commits > static_cast<long>(max_listed_commits)) wanted.emplace_back(pull.head_commit);
  comparison_.origin.fetch(wanted, pick::landing_depth(pull));
  return pick::landed_change(access_.clone, forge(), pull);
}

bool RecordReader::is_from_feature_branch(const PullRequest& pull) const {
  return git::Oid::is_valid(pull.merge_commit) && pull.base != comparison_.policy.source &&
         pull.base != comparison_.branch.target().branch && !comparison_.policy.lists(pull.base) &&
         claimed_pulls(pull).empty();
}

bool RecordReader::has_merged_base_of(const PullRequest& pull) const {
  const auto merges = forge().list_pulls({.state = forge::PullQuery::State::closed,
                                          .base = comparison_.policy.source,
                                          .head = pull.base,
                                          .head_repository = forge().site().repository});
  return std::any_of(merges.begin(), merges.end(),
                     [&](const PullRequest& one) { return one.merged && one.merged_at >= pull.merged_at; });
}

bool RecordReader::is_trusted(const PullRequest& pull) const {
  return history::is_trusted(pull, forge().downstream(), access_.push_repository);
}

git::Oids RecordReader::heads_of_open_backports() const {
  git::Oids heads;
  for (const auto& pull : open_pulls()) {
    const bool may_be_one = contains(pull.body, "<!-- backhaul:") ||
                            contains(lower(pull.title), "backport") || !claimed_pulls(pull).empty();
    if (may_be_one && git::Oid::is_valid(pull.head_commit) && is_trusted(pull))
      heads.emplace_back(pull.head_commit);
  }
  return heads;
}

git::Oids fetch_commit(const Comparison& comparison, const std::string& id, const RecordReader* reader) {
  auto commit = comparison.repo.resolve(id);
  if (!commit && reader != nullptr) {
    if (const auto whole = reader->forge().find_commit(id)) commit = git::Oid(*whole);
  }
  if (!commit) return {};
  comparison.origin.fetch({*commit}, 2);
  return {*commit};
}

std::set<size_t> find_pushed_entries(const Log& source, forge::Forge& forge, long number) {
  const auto closes_it = [&](const LogEntry& entry) {
    const auto closed =
        contains(entry.message, std::to_string(number)) ? closed_by(entry.message) : std::vector<Reference>();
    return std::any_of(closed.begin(), closed.end(), [&](const Reference& reference) {
      return reference.pull == number && reference.is_in(forge.site().repository);
    });
  };
  const size_t closer =
      std::find_if(source.entries.begin(), source.entries.end(), closes_it) - source.entries.begin();
  if (closer == source.entries.size()) return {};
  std::set<size_t> found{closer};
  if (source.entries[closer].change.pr) return found;
  Strings subjects;
  for (const auto& commit : forge.commits_of(number)) subjects.emplace_back(first_line(commit.message));
  const auto is_its_own = [&](size_t at) {
    return found.size() < subjects.size() && at < source.entries.size() && !source.entries[at].change.pr &&
           has(subjects, source.entries[at].change.title);
  };
  for (size_t at = closer; at > 0 && is_its_own(at - 1); --at) found.insert(at - 1);
  for (size_t at = closer + 1; is_its_own(at); ++at) found.insert(at);
  return found;
}

void RecordReader::read_open_backports(const Log& source, Records& records) const {
  records.open_backports.clear();
  if (source.entries.empty()) return;
  for (const auto& pull : open_pulls()) {
    if (!is_trusted(pull)) continue;
    std::set<size_t> found = backported_by(source, pull);
    const auto marker = read_marker(pull.body);
    const bool is_by_patch = marker && found.empty() && marker->head == pull.head_commit;
    if (is_by_patch) found = with_patch_of(comparison_, source, *marker);
    if (!marker && !pull.is_downstream) {
      found.merge(entries_of_pulls(source, claimed_pulls(pull)));
      if (contains(lower(pull.title), "backport")) found.merge(source.named_in(pull.title));
    }
    const forge::Site& site = forge().downstream().site();
    for (const size_t at : found)
      records.open_backports[at] = {pull.number, forge::how_to_view(site, pull),
                                    forge::how_to_close(site, pull), is_by_patch};
  }
}

const std::vector<PullRequest>& RecordReader::closed_pulls() {
  if (closed_pulls_) return *closed_pulls_;
  closed_pulls_ = forge().downstream().list_pulls(
      {.state = forge::PullQuery::State::closed, .base = comparison_.branch.target().branch});
  std::erase_if(*closed_pulls_, [&](const PullRequest& pull) { return !pull.merged && !is_trusted(pull); });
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

/// Asking costs a request, so it is done only for labelled pull requests that nothing cites, in whose files a
/// commit of the branch cites something unknown.
void RecordReader::read_squashed_commits(const Divergence& both, Records& records) const {
  std::set<size_t> cited;
  std::vector<const LogEntry*> unexplained;
  for (const auto& commit : both.branch.entries) {
    for (const auto& id : origins_in(commit.message)) {
      const auto at = both.source.find_commit(id.hex());
      at ? void(cited.insert(*at)) : add_once(unexplained, &commit);
    }
  }
  for (const auto& label : records.labels) {
    const LogEntry& change = both.source.entries[label.first];
    const auto shares_a_file = [&](const LogEntry* commit) { return change.shares_a_file(*commit); };
    if (cited.contains(label.first) || !change.change.pr ||
        both.source.find_all({.pull = change.change.pr}).size() != 1 ||
        std::none_of(unexplained.begin(), unexplained.end(), shares_a_file))
      continue;
    for (const auto& commit : forge().commits_of(*change.change.pr))
      records.squashed_commits[commit.id] = label.first;
  }
}

void RecordReader::read_past_backports(const Divergence& both, Records& records) {
  const Log& source = both.source;
  read_squashed_commits(both, records);
  records.merged_backports.clear();
  if (source.entries.empty()) return;
  for (const auto& pull : closed_pulls()) {
    std::set<size_t> changes = backported_by(source, pull);
    const auto marker = read_marker(pull.body);
    if (git::Oid::is_valid(pull.merge_commit))
      records.merged_backports.push_back({pull.merge_commit, changes, marker.has_value()});
    if (!marker) changes.merge(entries_of_pulls(source, claimed_pulls(pull)));
    const Unpicked unpicked = marker && pull.merged ? unpicked_by(source, *marker) : Unpicked();
    for (const auto& [at, commits] : unpicked) {
      records.merged_drafts.emplace(at, fmt::format("its backport #{} is merged, but was opened without {}",
                                                    pull.number, summarise(commits)));
    }
    const char* why = both.branch.find_commit(pull.merge_commit) ? "the branch's files lack the change"
                                                                 : "is no longer in the branch's history";
    for (const size_t at : changes) {
      records.closed_backports.emplace(
          at, pull.merged ? fmt::format("its backport #{} was merged, but {}", pull.number, why)
                          : fmt::format("its backport #{} was closed", pull.number));
    }
  }
}

}  // namespace backhaul::history
