#include "history/branch_history.hpp"

#include <fmt/format.h>

#include "git/range.hpp"
#include "history/advice.hpp"
#include "history/branch_only.hpp"
#include "history/claims.hpp"
#include "history/excluded_parts.hpp"
#include "history/exclusions.hpp"
#include "history/numbers.hpp"
#include "history/older_reverts.hpp"
#include "history/shortcut.hpp"

namespace backhaul::history {

BranchHistory::BranchHistory(Comparison comparison, std::optional<ForgeAccess> forge)
    : comparison_(std::move(comparison)) {
  if (forge) reader_.emplace(comparison_, std::move(*forge));
}

/// A clone may lack the source, and a forward port goes to it.
git::Oid BranchHistory::source_tip(const git::Oid& fallback) {
  return comparison_.origin.tip(comparison_.source) ? comparison_.origin.fetch_branch(comparison_.source)
                                                    : fallback;
}

BranchHistory::SinceCut& BranchHistory::since_cut(const git::Oid& fallback_tip) {
  if (!since_cut_) {
    const git::Oid last = source_tip(fallback_tip);
    since_cut_ = std::make_unique<SinceCut>(
        comparison_, last, find_cut(comparison_.repo, comparison_.origin, last, tip()), stacks_);
    since_cut_->records.are_known = reader_.has_value();
  }
  return *since_cut_;
}

void BranchHistory::require_history() {
  const git::Oid last = comparison_.origin.fetch_branch(comparison_.source);
  if (comparison_.origin.connect({last, tip()}) && !since_cut(last).both.is_cut_off()) return;
  throw Error(
      ErrorKind::git,
      fmt::format("this clone lacks the history since {} parted from the source", comparison_.branch.name),
      comparison_.repo.is_shallow() ? "Run `git fetch --unshallow`, or run without --local."
                                    : "Check `source` in the policy: a release branch starts from it.");
}

/// If one merge landed this pull request with the rest of its stack, all that was read is dropped, and the
/// history is read again with that merge's commits in its place. Only the forge can tell such a merge.
bool BranchHistory::unfold_stack(const PullRequest& pull) {
  if (pull.stack_position == 0 || !git::Oid::is_valid(pull.merge_commit)) return false;
  const Log& source = since_cut_->both.source;
  const auto at = source.find_commit(pull.merge_commit);
  if (!at || source.entries[*at].merged.size() < 2) return false;
  stacks_.push_back(source.entries[*at].id());
  const git::Oid last = source.tip;
  since_cut_.reset();
  since_cut(last);
  return true;
}

/// Asking costs a request, so it is done only for merges that are requested and not backported.
bool BranchHistory::unfold_stacks(const std::map<size_t, ChangeStatus>& statuses) {
  std::vector<long> numbers;
  for (const auto& [at, status] : statuses) {
    if (reader_ && status.requested && status.state != State::backported && status.change.pr &&
        since_cut_->both.source.entries[at].merged.size() > 1 &&
        asked_if_stack_.insert(*status.change.pr).second)
      numbers.push_back(*status.change.pr);
  }
  bool found = false;
  for (const long number : numbers) {
    const auto pull = reader_->forge().find_pull(number);
    found = (pull && unfold_stack(*pull)) || found;
  }
  return found;
}

void BranchHistory::read_all(RecordReader::Unnamed unnamed) {
  auto& [both, records, presences, read_for, has_read_all] = since_cut(tip());
  if (has_read_all && unnamed == RecordReader::Unnamed::leave) return;
  if (reader_) {
    reader_->read_labels(both.source, unnamed, records);
    reader_->check_numbers(both.source, both.source.all(), unnamed);
    if (comparison_.policy.downstream_repo.empty())
      reader_->check_numbers(both.branch, both.branch.all(), unnamed);
    reader_->read_excluded(both);
    reader_->read_past_backports(both, records);
    reader_->read_open_backports(both.source, records);
  }
  for (const auto& label : records.labels) read_for.insert(label.first);
  both.read_for_all(read_for);
  presences.emplace(comparison_, both, records, trials_);
  has_read_all = true;
}

void BranchHistory::read_some(const std::set<size_t>& changes) {
  auto& [both, records, presences, read_for, has_read_all] = *since_cut_;
  const bool is_read = std::includes(read_for.begin(), read_for.end(), changes.begin(), changes.end());
  if (!is_read) both.read_for(changes);
  if (reader_) {
    // Each of these costs requests, so it is asked only where it can matter.
    if (!is_read && reader_->read_named(both.source, both.source.with_related(changes), records))
      both.read_for(changes);
    if (!is_read && reader_->check_numbers(both.source, both.source.with_related(changes)))
      both.read_for(changes);
    bool meets_a_revert = false;
    bool lacks_a_number = false;
    for (const size_t at : both.source.with_related(changes)) {
      const LogEntry& entry = both.source.entries[at];
      meets_a_revert = meets_a_revert || entry.relands || entry.reverts || entry.reverts_older;
      lacks_a_number = lacks_a_number || !entry.change.pr;
    }
    if (meets_a_revert) reader_->read_labels(both.source, RecordReader::Unnamed::ask, records);
    if (meets_a_revert || lacks_a_number) reader_->read_excluded(both);
    // Both give numbers to rebased commits, by which a revert may name them.
    if (meets_a_revert && !is_read) both.read_for(changes);
    if (!is_read && !both.branch.entries.empty()) reader_->read_past_backports(both, records);
    // This run may have opened some since they were last read.
    reader_->read_open_backports(both.source, records);
  }
  if (!is_read) presences.emplace(comparison_, both, records, trials_);
  read_for.insert(changes.begin(), changes.end());
}

std::map<size_t, ChangeStatus> BranchHistory::judge(const std::set<size_t>& changes, Owed owed) {
  const Log& source = since_cut_->both.source;
  read_older_reverts(comparison_, source, source.with_related(changes), reader_ ? &*reader_ : nullptr,
                     since_cut_->records);
  return assess(comparison_, since_cut_->both, *since_cut_->presences, since_cut_->records, changes, owed);
}

BranchStatus BranchHistory::status(const std::string& milestone) {
  if (!milestone.empty() && !reader_)
    throw Error(ErrorKind::usage, "--local cannot see milestones", "Leave out --local or --milestone.");
  require_history();
  const auto in_milestone =
      milestone.empty() ? std::vector<forge::ListedPull>() : reader_->forge().pulls_in_milestone(milestone);
  std::map<size_t, ChangeStatus> statuses;
  std::set<size_t> chosen;
  do {
    Log& source = since_cut_->both.source;
    chosen.clear();
    for (const auto& pull : in_milestone)
      chosen.merge(reader_->entries_of(source, pull, RecordReader::Unnamed::ask, since_cut_->records));
    read_all(RecordReader::Unnamed::ask);
    statuses = judge(source.all(), Owed::try_picks);
  } while (unfold_stacks(statuses));

  auto& [both, records, presences, read_for, has_read_all] = *since_cut_;
  BranchStatus status{.name = comparison_.branch.name, .source = comparison_.source, .tip = tip()};
  for (auto& [at, one] : statuses) {
    if (milestone.empty() || chosen.contains(at) || one.has_markers) status.changes.push_back(std::move(one));
  }
  status.warnings = records.warnings;
  for (const auto& pull : records.merged_elsewhere) {
    if (milestone.empty() || pull.milestone_title == milestone)
      append(status.changes, judge_from_other_branch(pull, status.warnings));
  }
  status.unsettled = find_unsettled(both, *presences, records, status.changes);
  status.branch_only = find_branch_only(comparison_, both, *presences);
  if (const auto& paths = both.unreadable(); !paths.empty()) {
    status.warnings.push_back(
        fmt::format("this clone lacks versions of {}, so changes to them match only if identical",
                    summarise({paths.begin(), paths.end()})));
  }
  if (!reader_) status.warnings.emplace_back("--local sees no labels and no open pull requests");
  return status;
}

/// A labelled pull request that was merged into another branch counts once the source has it, as it does
/// after that branch is squashed.
std::vector<ChangeStatus> BranchHistory::judge_from_other_branch(const PullRequest& pull, Strings& warnings) {
  Change change{pull.number, {git::Oid(pull.merge_commit)}, pull.title, pull};
  const auto reached =
      Finding<std::vector<ChangeStatus>>::of([&]() -> std::optional<std::vector<ChangeStatus>> {
        change = reader_->change_of(pull);
        if (is_on_source(change.commits.back())) return look_up(change, Owed::try_picks);
        if (!reader_->has_merged_base_of(pull)) return std::nullopt;
        throw Error(ErrorKind::refused,
                    fmt::format("that is merged too, but {} lacks its lines", comparison_.source), "");
      });
  if (reached.is_found()) return reached.value();
  if (reached.is_clear() || find_exclusion(comparison_.branch, pull.number, change.commits) != nullptr) {
    warnings.push_back(fmt::format("#{} went into {} and not {}, so it is not looked for", pull.number,
                                   pull.base, comparison_.source));
    return {};
  }
  return {{.change = change,
           .state = State::not_checked,
           .requested = true,
           .evidence = fmt::format("it went into {}; {}", pull.base, reached.why_not_checked()),
           .next = pick_command(change.bare_reference(), comparison_.branch.name),
           .alternative = exclude_command(change.bare_reference(), comparison_.branch.name)}};
}

/// Whether the source has some of a commit that is not in its history.
bool BranchHistory::is_on_source(const git::Oid& commit) {
  Comparison reversed = comparison_;
  reversed.branch = {.name = comparison_.source};
  reversed.base = source_tip(commit);
  const ChangeStatus status =
      BranchHistory(reversed, std::nullopt).judge_apart({}, commit, commit, Owed::leave).value();
  if (status.state == State::not_checked) throw Error(ErrorKind::git, status.evidence, "");
  return !status.backports.empty();
}

std::optional<long> BranchHistory::open_backport(const Change& change) {
  for (const auto& pull : reader_ ? reader_->open_pulls() : std::vector<PullRequest>()) {
    if (claim_on(pull, change) != Claim::none && reader_->is_trusted(pull)) return pull.number;
  }
  return std::nullopt;
}

std::optional<std::vector<ChangeStatus>> BranchHistory::about_listed(const forge::ListedPull& listed) {
  read_all(RecordReader::Unnamed::leave);
  Log& source = since_cut_->both.source;
  const std::set<size_t> entries =
      reader_->entries_of(source, listed, RecordReader::Unnamed::leave, since_cut_->records);
  if (entries.empty() && listed.merged_at != 0 && !reader_->is_older(source, listed)) return std::nullopt;
  auto statuses = judge(entries, Owed::leave);
  if (unfold_stacks(statuses)) return std::nullopt;
  std::vector<ChangeStatus> found;
  found.reserve(entries.size());
  for (const size_t at : entries) found.push_back(std::move(statuses[at]));
  return found;
}

const std::vector<ChangeStatus>& BranchHistory::about(const Change& change) {
  if (const auto known = answers_.find(change.commits); known != answers_.end()) return known->second;
  const auto doubt = Finding<bool>::of([&] {
    const bool is_sure = is_surely_wanted(comparison_, change, source_tip(change.commits.back()),
                                          reader_ ? reader_->heads_of_open_backports() : git::Oids()) &&
                         is_surely_not_excluded(comparison_, change, reader_ ? &*reader_ : nullptr);
    return is_sure ? std::nullopt : std::optional(true);
  });
  std::vector<ChangeStatus> statuses;
  if (!doubt.is_clear()) statuses = look_up(change, Owed::leave);
  while (statuses.size() < change.commits.size())
    statuses.push_back({.change = {change.pr, {change.commits[statuses.size()]}, change.title}});
  return answers_[change.commits] = std::move(statuses);
}

Finding<std::vector<policy::Exclusion>> BranchHistory::excluded_within(const Change& change) {
  using Exclusions = std::vector<policy::Exclusion>;
  about(change);  // It leaves the history unread only if the change has no line of an excluded one.
  return Finding<Exclusions>::of([&] {
    Exclusions found;
    if (since_cut_)
      found = find_excluded_parts(comparison_, since_cut_->both, change, reader_ ? &*reader_ : nullptr);
    return found.empty() ? std::nullopt : std::optional(std::move(found));
  });
}

bool BranchHistory::has_picked(const git::Oid& commit) {
  const Change change = change_of_commit(comparison_.repo.objects().commit(commit));
  if (is_surely_missing(comparison_, change)) return false;
  const ChangeStatus status = look_up(change, Owed::leave).at(0);
  return status.state == State::backported || status.is_cherry_picked;
}

std::vector<ChangeStatus> BranchHistory::locate(const Change& change) {
  require_history();
  if (!entries_of(change).empty() && reader_) {
    reader_->read_labels(since_cut_->both.source, RecordReader::Unnamed::leave, since_cut_->records);
    reader_->read_past_backports(since_cut_->both, since_cut_->records);
  }
  return look_up(change, Owed::try_picks);
}

/// Also records what the change's pull request says of them.
std::set<size_t> BranchHistory::entries_of(const Change& change) {
  since_cut(change.commits.back());
  if (change.pull) unfold_stack(*change.pull);
  Log& source = since_cut_->both.source;
  const std::string label = change.pull ? label_for_branch(comparison_, change.pull->labels) : "";
  std::set<size_t> entries;
  for (const auto& commit : change.commits) {
    const auto at = source.find_commit(commit.hex());
    if (!at) continue;
    entries.insert(*at);
    if (!label.empty()) since_cut_->records.labels[*at] = label;
  }
  if (change.pull && !entries.empty())
    settle_landed(source, change.pull->number, entries, source.entries[*entries.begin()].commit_time);
  return entries;
}

std::vector<ChangeStatus> BranchHistory::look_up(const Change& change, Owed owed) {
  const std::set<size_t> entries = entries_of(change);
  if (!entries.empty()) read_some(entries);
  auto judged = entries.empty() ? std::map<size_t, ChangeStatus>() : judge(entries, owed);
  const git::Oid last = since_cut_->both.source.tip;
  std::vector<ChangeStatus> statuses;
  for (const auto& commit : change.commits) {
    std::optional<ChangeStatus> logged;
    if (const auto at = since_cut_->both.source.find_commit(commit.hex())) {
      logged = judged[*at];
    } else if (last != tip() && comparison_.origin.connect({commit, last}) == commit) {
      logged = judge_apart(change, commit, last, owed);
    }
    // What holds for a merge holds for its commits, unless the branch has just a part of it.
    const bool is_split = logged && logged->change.commits.back() != commit &&
                          logged->state != State::backported &&
                          (!logged->backports.empty() || logged->left_out == Reason::empty);
    if (!logged || is_split) {
      ChangeStatus alone = judge_apart(change, commit, commit, owed).value();
      const bool speaks_for_it = logged && (logged->left_out == Reason::policy || logged->has_markers ||
                                            (change.pr && change.pr == logged->change.pr));
      if (logged) alone.missing_follow_ups = logged->missing_follow_ups;
      if (!speaks_for_it || (alone.state == State::backported && !logged->has_markers))
        logged = std::move(alone);
    }
    statuses.push_back(std::move(*logged));
  }
  return statuses;
}

/// Compares the branch with the source from a commit's parent on, up to `last`. Absent if the commit is not
/// the source's own.
std::optional<ChangeStatus> BranchHistory::judge_apart(const Change& change, const git::Oid& commit,
                                                       const git::Oid& last, Owed owed) {
  comparison_.origin.connect({commit, tip()});
  Divergence both(comparison_, last, comparison_.repo.objects().commit(commit).first_parent());
  const auto at = both.source.find_commit(commit.hex());
  if (!at) return std::nullopt;
  if (change.pr && both.source.entries[*at].id() == commit) both.source.assign_pull(*at, *change.pr);
  if (reader_ && !change.pull) reader_->check_numbers(both.source, {*at});
  Records records{.are_known = true};
  if (reader_ && change.pull && last == commit && reader_->is_from_feature_branch(*change.pull) &&
      !since_cut_->both.source.find_commit(commit.hex())) {
    const std::string label = label_for_branch(comparison_, change.pull->labels);
    if (!label.empty() && is_on_source(change.commits.back())) records.labels[*at] = label;
    reader_->read_past_backports(both, records);
    reader_->read_open_backports(both.source, records);
  }
  both.read_for({*at});
  Presences presences(comparison_, both, records, trials_);
  return assess(comparison_, both, presences, records, {*at}, owed).at(*at);
}

}  // namespace backhaul::history
