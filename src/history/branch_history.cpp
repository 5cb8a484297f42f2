#include "history/branch_history.hpp"

#include <fmt/format.h>

#include "git/range.hpp"
#include "history/branch_only.hpp"

namespace backhaul::history {
namespace {

/// Where the branch's own history starts. Counting from here, and not from the merge base, keeps the picks of
/// a branch that was merged back.
git::Oids fork_of(const git::Objects& objects, const History& source) {
  git::Oids fork =
      source.landings.empty() ? git::Oids{source.tip} : objects.commit(source.landings[0].id()).parents;
  std::erase_if(fork, [&](const git::Oid& id) { return !objects.has(id); });
  return fork;
}

}  // namespace

BranchHistory::BranchHistory(Comparison comparison, std::optional<ForgeAccess> forge, TryPick try_pick)
    : comparison_(std::move(comparison)), records_{.are_known = forge.has_value()} {
  if (forge) reader_.emplace(comparison_, std::move(*forge));
  using Trials = std::map<std::pair<git::Oid, git::Oid>, std::optional<Trial>>;
  try_pick_ = [ask = std::move(try_pick), known = Trials()](const git::Oid& commit,
                                                            const git::Oid& onto) mutable {
    const auto [trial, is_new] = known.try_emplace({commit, onto});
    if (is_new) trial->second = ask(commit, onto);
    return trial->second;
  };
}

/// A clone may lack the source, and a forward port goes to it.
git::Oid BranchHistory::source_tip(const git::Oid& fallback) {
  return comparison_.origin.tip(comparison_.source) ? comparison_.origin.fetch_branch(comparison_.source)
                                                    : fallback;
}

Divergence& BranchHistory::divergence(Gaps gaps, const git::Oid& fallback_tip) {
  const git::Repository& repo = comparison_.repo;
  if (divergence_ && gaps == Gaps::accept) return *divergence_;
  const git::Oid last =
      gaps == Gaps::refuse ? comparison_.origin.fetch_branch(comparison_.source) : source_tip(fallback_tip);
  if (!comparison_.origin.connect({last, tip()}) && gaps == Gaps::refuse) {
    throw Error(
        ErrorKind::git,
        fmt::format("this clone has no commit that {} shares with the source", comparison_.branch.name),
        repo.is_shallow() ? "Run `git fetch --unshallow`, or run without --local."
                          : "Check `source` in the policy: a release branch starts from it.");
  }
  if (gaps == Gaps::refuse) git::fetch_range(repo, comparison_.origin, last, {tip()});
  if (divergence_) return *divergence_;
  History source = history_at_hand(last, {tip()});
  const git::Oids fork = fork_of(repo.objects(), source);
  if (gaps == Gaps::refuse) git::fetch_range(repo, comparison_.origin, tip(), fork);
  for (const auto& merge : stacks_) source.unfold(repo.objects(), merge);
  return divergence_.emplace(comparison_, std::move(source), history_at_hand(tip(), fork));
}

/// A history as far as the clone has it or can get it.
History BranchHistory::history_at_hand(const git::Oid& last, const git::Oids& known) const {
  if (comparison_.origin.is_online()) git::fetch_range(comparison_.repo, comparison_.origin, last, known);
  return {comparison_.repo, last, known};
}

/// If one merge landed this pull request with the rest of its stack, all that was read is dropped, and the
/// history is read again with that merge's commits in its place. Only the forge can tell such a merge.
bool BranchHistory::unfold_stack(const PullRequest& pull) {
  if (pull.stack_position == 0 || !git::Oid::is_valid(pull.merge_commit)) return false;
  const auto at = divergence_->source.find_commit(pull.merge_commit);
  if (!at || divergence_->source.landings[*at].merged.size() < 2) return false;
  stacks_.push_back(divergence_->source.landings[*at].id());
  const git::Oid last = divergence_->source.tip;
  matcher_.reset();
  divergence_.reset();
  records_ = {.are_known = records_.are_known};
  if (reader_) reader_->forget_landings();
  has_read_all_ = false;
  read_for_.clear();
  divergence(Gaps::accept, last);
  return true;
}

/// Asking costs a request, so it is done only for merges that are requested and not backported.
bool BranchHistory::unfold_stacks(const std::map<size_t, ChangeStatus>& statuses) {
  std::vector<long> numbers;
  for (const auto& [at, status] : statuses) {
    if (reader_ && status.requested && status.state != State::backported && status.change.pr &&
        divergence_->source.landings[at].merged.size() > 1 &&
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

void BranchHistory::read_all(Gaps gaps, RecordReader::Unnamed unnamed) {
  if (has_read_all_ && unnamed == RecordReader::Unnamed::leave) return;
  Divergence& both = divergence(gaps, tip());
  if (reader_) {
    reader_->read_labels(both.source, unnamed, records_);
    reader_->read_closed_backports(both.source, records_);
    reader_->read_open_backports(both.source, records_);
    both.link_fixes();
  }
  std::set<size_t> requested;
  for (const auto& label : records_.labels) requested.insert(label.first);
  if (has_read_all_ && std::includes(read_for_.begin(), read_for_.end(), requested.begin(), requested.end()))
    return;
  both.read_for_all(requested);
  matcher_.emplace(comparison_, both, records_.merged_backports);
  read_for_.merge(requested);
  has_read_all_ = true;
}

void BranchHistory::read_some(const std::set<size_t>& changes) {
  Divergence& both = *divergence_;
  const bool is_read = std::includes(read_for_.begin(), read_for_.end(), changes.begin(), changes.end());
  if (!is_read) both.read_for(changes);
  const std::set<size_t> related = both.with_related(changes);
  const auto lands_again = [&](size_t at) { return both.source.landings[at].relands.has_value(); };
  // Each of these costs requests, so it is asked only where it can matter.
  if (reader_ && std::any_of(related.begin(), related.end(), lands_again))
    reader_->read_labels(both.source, RecordReader::Unnamed::ask, records_);
  if (is_read) return;
  if (reader_ && !both.branch.landings.empty()) reader_->read_closed_backports(both.source, records_);
  matcher_.emplace(comparison_, both, records_.merged_backports);
  read_for_.insert(changes.begin(), changes.end());
}

std::map<size_t, ChangeStatus> BranchHistory::judge(const std::set<size_t>& changes, Assessment::Owed owed) {
  return Assessment(comparison_, *divergence_, *matcher_, records_, try_pick_)
      .judge(divergence_->with_related(changes), owed);
}

BranchStatus BranchHistory::status() {
  std::map<size_t, ChangeStatus> statuses;
  do {
    read_all(Gaps::refuse, RecordReader::Unnamed::ask);
    std::set<size_t> all;
    for (size_t at = 0; at < divergence_->source.landings.size(); ++at) all.insert(all.end(), at);
    statuses = judge(all, Assessment::Owed::try_picks);
  } while (unfold_stacks(statuses));
  BranchStatus status{.name = comparison_.branch.name, .source = comparison_.source, .tip = tip()};
  for (auto& one : statuses) status.changes.push_back(std::move(one.second));
  status.branch_only = find_branch_only(comparison_, *divergence_, *matcher_);
  status.warnings = divergence_->warnings();
  append(status.warnings, records_.warnings);
  if (!reader_) status.warnings.emplace_back("--local sees no labels and no open pull requests");
  return status;
}

BranchStatus BranchHistory::status_of_milestone(const std::string& title) {
  if (!reader_)
    throw Error(ErrorKind::usage, "--local cannot see milestones", "Leave out --local or --milestone.");
  const auto pulls = reader_->forge().pulls_in_milestone(title);
  std::set<size_t> chosen;
  BranchStatus narrowed;
  // Unfolding a stack gives the landings new numbers.
  for (std::optional<size_t> stacks; std::exchange(stacks, stacks_.size()) != stacks_.size();) {
    History& source = divergence(Gaps::refuse, tip()).source;
    chosen.clear();
    for (const auto& pull : pulls)
      chosen.merge(reader_->landings_of(source, pull, RecordReader::Unnamed::ask, records_));
    narrowed = status();
  }
  const auto all = std::exchange(narrowed.changes, {});
  for (const size_t at : chosen) narrowed.changes.push_back(all[at]);
  return narrowed;
}

PastBackport BranchHistory::past_backport(long number) {
  return reader_ ? reader_->past_backport(number) : PastBackport::none;
}

std::optional<std::vector<ChangeStatus>> BranchHistory::about_listed(const forge::ListedPull& listed) {
  read_all(Gaps::accept, RecordReader::Unnamed::leave);
  History& source = divergence_->source;
  const std::set<size_t> landings =
      reader_->landings_of(source, listed, RecordReader::Unnamed::leave, records_);
  if (landings.empty() && listed.merged_at != 0 && !reader_->is_older(source, listed)) return std::nullopt;
  auto statuses = judge(landings, Assessment::Owed::leave);
  if (unfold_stacks(statuses)) return std::nullopt;
  std::vector<ChangeStatus> found;
  found.reserve(landings.size());
  for (const size_t at : landings) found.push_back(std::move(statuses[at]));
  return found;
}

}  // namespace backhaul::history
