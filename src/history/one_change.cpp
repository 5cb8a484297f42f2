#include <fmt/format.h>

#include "git/range.hpp"
#include "history/branch_history.hpp"
#include "history/exclusions.hpp"

/// The half of `BranchHistory` that answers for one change.
namespace backhaul::history {

std::vector<ChangeStatus> BranchHistory::about(const Change& change, Look look) {
  if (const auto known = looked_up_.find(change.commits); known != looked_up_.end()) return known->second;
  if (look == Look::quick) {
    const git::Oid source = source_tip(change.commits.back());
    const bool is_forward_port = comparison_.branch.name == comparison_.source;
    glance_.fetch_newer(change, {tip(), source});
    if (!glance_.branch_may_have(change) && (is_forward_port || !glance_.source_may_revise(change, source))) {
      std::vector<ChangeStatus> statuses;
      statuses.reserve(change.commits.size());
      for (const auto& commit : change.commits) statuses.push_back(judge_unknown(change, commit));
      return statuses;
    }
  }
  return looked_up_[change.commits] = look_up(change, Assessment::Owed::leave);
}

std::vector<ChangeStatus> BranchHistory::locate(const Change& change) {
  if (!is_from_before_the_cut(change)) {
    divergence(Gaps::refuse, tip());
    landings_of(change);
    if (reader_) {
      reader_->read_labels(divergence_->source, RecordReader::Unnamed::leave, records_);
      reader_->read_closed_backports(divergence_->source, records_);
    }
  }
  return look_up(change, Assessment::Owed::try_picks);
}

std::optional<git::Oid> BranchHistory::holder_of(const Change& change, const git::Oid& commit, Look look) {
  if (look == Look::quick && !looked_up_.contains(change.commits) && !glance_.branch_may_have(change))
    return std::nullopt;
  const size_t at = std::find(change.commits.begin(), change.commits.end(), commit) - change.commits.begin();
  const ChangeStatus status = about(change, Look::thorough).at(at);
  const bool is_held = (status.state == State::backported || status.is_hollow) && !status.backports.empty();
  return is_held ? std::optional(status.backports[0]) : std::nullopt;
}

std::optional<git::Oid> BranchHistory::pick_of(const git::Oid& commit) {
  const git::Objects& objects = comparison_.repo.objects();
  const git::Commit source = objects.commit(commit);
  const Change change = change_of_commit(source);
  if (!glance_.branch_may_have(change)) return std::nullopt;
  const git::Oids holders = about(change, Look::thorough).at(0).backports;
  for (const auto& holder : holders) {
    const git::Oids before = objects.commit(holder).first_parent();
    for (const auto& id : git::commits_between(comparison_.repo, holder, before)) {
      // The backport of a merged branch cites that branch's commits, never the merge.
      const git::Oids origins = origins_in(objects.commit(id).message);
      if (has(origins, commit) || (source.parents.size() == 2 && has(origins, source.parents[1]))) return id;
    }
  }
  return std::nullopt;
}

bool BranchHistory::is_from_before_the_cut(const Change& change) {
  const git::Oid& last = change.commits.back();
  if (divergence_ && divergence_->source.find_commit(last.hex())) return false;
  comparison_.origin.connect({last, tip()});
  // The first common ancestor that a shallow clone finds need not be the nearest.
  if (comparison_.origin.is_online()) git::fetch_range(comparison_.repo, comparison_.origin, tip(), {last});
  return comparison_.repo.is_ancestor(last, tip());
}

/// Also records what the change's pull request says of them.
std::set<size_t> BranchHistory::landings_of(const Change& change) {
  divergence(Gaps::accept, change.commits.back());
  if (change.pull) unfold_stack(*change.pull);
  History& source = divergence_->source;
  const std::string label = change.pull ? label_for_branch(comparison_, change.pull->labels) : "";
  std::set<size_t> landings;
  bool has_new_number = false;
  for (const auto& commit : change.commits) {
    const auto at = source.find_commit(commit.hex());
    if (!at) continue;
    landings.insert(*at);
    if (!label.empty()) records_.labels[*at] = label;
    if (!change.pull || source.landings[*at].change.pr) continue;
    source.assign_pull(*at, change.pull->number);
    has_new_number = true;
  }
  if (has_new_number) divergence_->link_fixes();
  return landings;
}

std::vector<ChangeStatus> BranchHistory::look_up(const Change& change, Assessment::Owed owed) {
  const std::set<size_t> landings = is_from_before_the_cut(change) ? std::set<size_t>() : landings_of(change);
  std::map<size_t, ChangeStatus> of_landings;
  if (!landings.empty()) {
    read_some(landings);
    // This run may have opened some since they were last read.
    if (reader_) reader_->read_open_backports(divergence_->source, records_);
    of_landings = judge(landings, owed);
  }
  std::vector<ChangeStatus> statuses;
  for (const auto& commit : change.commits) {
    const auto at = landings.empty() ? std::nullopt : divergence_->source.find_commit(commit.hex());
    if (!at) {
      const ChangeStatus unknown = judge_unknown(change, commit);
      const ChangeStatus& alone = judge_alone(commit);
      statuses.push_back(unknown.left_out && alone.state != State::backported ? unknown : alone);
      continue;
    }
    // Of a merge that the branch has in part, it may have this commit whole.
    const ChangeStatus& landing = of_landings[*at];
    const bool may_be_held = !landing.backports.empty() && landing.state != State::backported &&
                             landing.change.commits.back() != commit &&
                             divergence_->source.landings[*at].merged.size() > 1;
    statuses.push_back(may_be_held && judge_alone(commit).state == State::backported ? judge_alone(commit)
                                                                                     : landing);
  }
  return statuses;
}

/// Takes a commit for all that its source has had since the commit's parent.
const ChangeStatus& BranchHistory::judge_alone(const git::Oid& commit) {
  if (const auto known = judged_alone_.find(commit); known != judged_alone_.end()) return known->second;
  const git::Oids before = comparison_.repo.objects().commit(commit).first_parent();
  Divergence both(comparison_, history_at_hand(commit, before), history_at_hand(tip(), before));
  both.read_for({0});
  Matcher matcher(comparison_, both, {});
  const Records nothing{.are_known = true};
  ChangeStatus status =
      Assessment(comparison_, both, matcher, nothing, try_pick_).judge({0}, Assessment::Owed::leave).at(0);
  // A revert from before the cut is the source's too.
  const auto revert = status.reverted_on_branch;
  if (revert && comparison_.repo.is_ancestor(*revert, source_tip(commit))) {
    const Change reverting = change_of_commit(comparison_.repo.objects().commit(*revert));
    status.left_out = Reason::reverted;
    status.reverted_on_source = std::exchange(status.reverted_on_branch, std::nullopt);
    status.missing_follow_ups = {{FollowUp::Kind::revert, reverting}};
    status.evidence = fmt::format("{} reverted it in {}", comparison_.source, reverting.reference());
  } else if (revert) {
    status.needs_decision = fmt::format("{} reverted it", comparison_.branch.name);
  }
  return judged_alone_[commit] = std::move(status);
}

/// What there is to say of a commit of which history says nothing.
ChangeStatus BranchHistory::judge_unknown(const Change& change, const git::Oid& commit) const {
  const git::Objects& objects = comparison_.repo.objects();
  const git::Commit read = objects.commit(commit);
  ChangeStatus status{.change = change_of_commit(read)};
  if (change.pr) status.change.pr = change.pr;
  git::Oids ids{commit};
  if (change.pull && git::Oid::is_valid(change.pull->merge_commit) &&
      !has(change.commits, git::Oid(change.pull->merge_commit)))
    ids.emplace_back(change.pull->merge_commit);
  if (const policy::Exclusion* exclusion = find_exclusion(comparison_.branch, status.change.pr, ids)) {
    status.state = State::excluded;
    status.left_out = Reason::policy;
    status.evidence = describe(*exclusion);
  } else if (read.tree == objects.parent_tree(read)) {
    status.left_out = Reason::empty;
    status.evidence = it_is_empty;
  }
  return status;
}

}  // namespace backhaul::history
