#include "history/assessment.hpp"

#include <fmt/format.h>

#include "history/exclusions.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

bool may_drop_lines(const policy::Branch& branch, const std::string& path) {
  const policy::PathRule* rule = branch.rule_for(path);
  return rule != nullptr && (rule->rule == policy::Rule::existing || rule->rule == policy::Rule::add_lines);
}

bool is_or_merges(const Landing& holder, const Landing& change) {
  return holder.id() == change.id() || has(holder.merged, change.id());
}

}  // namespace

std::map<size_t, ChangeStatus> Assessment::judge(const std::set<size_t>& changes, Owed owed) {
  for (const size_t at : changes) {
    throw_if_interrupted();
    const Landing& landing = source_[at];
    statuses_[at] = {.change = landing.change, .author = landing.author};
    if (landing.relands) relands_.emplace(source_[*landing.relands].repeats.value_or(*landing.relands), at);
    find_request(at);
  }
  for (const size_t at : changes) {
    throw_if_interrupted();
    find_state(at, owed);
  }
  for (const size_t at : changes) note_follow_ups(at);
  for (const size_t at : changes) advise(at);
  return std::move(statuses_);
}

void Assessment::say(size_t at, const std::string& evidence) {
  std::string& all = statuses_[at].evidence;
  if (!evidence.empty()) all += (all.empty() ? "" : "; ") + evidence;
}

void Assessment::leave_out(size_t at, Reason reason, const std::string& evidence) {
  ChangeStatus& status = statuses_[at];
  status.left_out = reason;
  status.suggested = false;
  status.state = status.requested || reason == Reason::policy ? State::excluded : State::not_requested;
  say(at, evidence);
}

void Assessment::find_state(size_t at, Owed owed) {
  ChangeStatus& status = statuses_[at];
  const std::string exclusion = why_excluded(at);
  const Match& match = matcher_.find(at);
  if (match.holders.empty()) {
    judge_missing(at, match, exclusion.empty() ? owed : Owed::leave);
  } else {
    judge_held(at, match);
  }
  if (status.state == State::backported) return;
  if (const auto draft = records_.merged_drafts.find(at); draft != records_.merged_drafts.end()) {
    status.has_merged_draft = true;
    say(at, draft->second);
  }
  if (const auto open = records_.open_backports.find(at); open != records_.open_backports.end()) {
    status.state = State::open;
    status.open_pull = open->second.number;
    say(at, fmt::format("#{} is open", open->second.number));
  }
  if (!exclusion.empty()) {
    status.evidence.clear();
    leave_out(at, Reason::policy, exclusion);
  }
}

std::string Assessment::describe_match(const Match& match, const Landing& landing) const {
  Strings holders;
  for (const size_t holder : match.holders) holders.push_back(branch_[holder].change.reference());
  const std::string lines = match.shared == landing.size
                                ? "all its lines"
                                : fmt::format("{} of its {} lines", match.shared, landing.size);
  const Landing& best = branch_[match.holders[0]];
  if (is_or_merges(best, landing)) return fmt::format("it is in the history of {}", comparison_.branch.name);
  if (has(origins_in(landing.message), best.id())) return fmt::format("forward-ported from {}", holders[0]);
  return match.link == Link::citation    ? fmt::format("cherry-picked in {}", holders[0])
         : match.link == Link::patch     ? fmt::format("same patch as {}", holders[0])
         : match.link == Link::reference ? fmt::format("named by {}, with {}", holders[0], lines)
                                         : fmt::format("{} in {}", lines, summarise(holders, 3));
}

bool Assessment::is_shaped_by_rules(const Landing& landing) const {
  const auto is_shaped = [&](const FileEdit& edit) { return may_drop_lines(comparison_.branch, edit.path); };
  return landing.skipped || std::any_of(landing.edits.begin(), landing.edits.end(), is_shaped);
}

/// Shared lines are only a guess: they may stand in another function, and any rewrite removes the same old
/// ones. These are the files in which a pick, right after the last holder, does not bear the guess out.
Strings Assessment::find_unconfirmed(const Landing& landing, const Match& match) const {
  const size_t last = *std::max_element(match.holders.begin(), match.holders.end());
  const auto trial = try_pick_(landing.id(), branch_[last].id());
  if (!trial) return {};
  Strings paths = trial->changed;
  for (const auto& edit : landing.edits) {
    if (match.link != Link::patch && !edit.adds_lines() && has(trial->conflicts, edit.path))
      paths.push_back(edit.path);
  }
  return paths;
}

bool Assessment::is_there_anyway(size_t at) {
  if (!matcher_.is_there_anyway(at)) return false;
  const auto trial = try_pick_(source_[at].id(), comparison_.tip);
  return !trial || trial->changed.empty();
}

void Assessment::judge_held(size_t at, const Match& match) {
  const Landing& landing = source_[at];
  ChangeStatus& status = statuses_[at];
  for (const size_t holder : match.holders) status.backports.push_back(branch_[holder].id());
  const auto relands = relands_of(at);
  const auto is_cited_repeat = [&](size_t other) {
    return source_[other].repeats && matcher_.is_cited(other);
  };
  const bool is_twin = !matcher_.is_cited(at) &&
                       (landing.repeats || std::any_of(relands.begin(), relands.end(), is_cited_repeat));
  status.incidental = is_twin || (match.link == Link::lines && match.shared * 2 < landing.size);
  say(at, describe_match(match, landing));

  // Lines alone cannot tell what path rules leave of a change, so a pick is tried.
  const auto is_ruled = [&](const std::string& path) { return may_drop_lines(comparison_.branch, path); };
  const bool rules_explain_it = std::all_of(match.incomplete.begin(), match.incomplete.end(), is_ruled);
  const Strings incomplete =
      match.incomplete.empty() && !match.is_declared ? find_unconfirmed(landing, match) : match.incomplete;
  bool is_whole = incomplete.empty();
  bool rest_applies = false;
  if (!is_whole && (status.requested || (rules_explain_it && !status.incidental))) {
    const auto rest = try_pick_(landing.id(), comparison_.tip);
    is_whole = rest && rest->changes_nothing;
    if (rest) status.conflicts = rest->conflicts;
    rest_applies = rest && !is_whole && rest->conflicts.empty() && !match.incomplete.empty();
  }
  if (!is_whole) say(at, "incomplete in " + summarise(incomplete, 2));
  if (rest_applies && status.requested) say(at, "picking it again gives no conflict");
  const git::Commit first = comparison_.repo.objects().commit(
      branch_[*std::min_element(match.holders.begin(), match.holders.end())].id());
  const bool is_pick = !is_or_merges(branch_[match.holders[0]], landing) && !first.parents.empty();
  if (is_whole && is_pick &&
      ((match.link == Link::citation && is_shaped_by_rules(landing)) || !match.incomplete.empty()) &&
      (landing.skipped || match.shared < landing.size)) {
    const auto then = try_pick_(landing.id(), first.parents[0]);
    is_whole = !then || !then->drops_substance;
    status.is_hollow = !is_whole;
    if (!is_whole) say(at, "the part that matters was left out by a path rule or merge driver");
  }
  status.state = is_whole ? State::backported : State::partial;
}

void Assessment::judge_missing(size_t at, const Match& match, Owed owed) {
  const Landing& landing = source_[at];
  const std::string& branch = comparison_.branch.name;
  ChangeStatus& status = statuses_[at];
  const bool is_moot = landing.edits.empty() || is_withdrawn(at) || has_nothing_to_revert(at);
  if (status.requested && !is_moot && !match.reverted_by && is_there_anyway(at)) {
    status.state = State::backported;
    return say(at, fmt::format("the files on {} already have this change", branch));
  }
  say(at, requests_[at]);
  if (match.reverted_by) {
    status.reverted_on_branch = branch_[*match.reverted_by].id();
    say(at, fmt::format("backported, then reverted in {}", branch_[*match.reverted_by].change.reference()));
  } else if (match.mentioned_by) {
    say(at,
        fmt::format("{} mentions it but lacks its lines", branch_[*match.mentioned_by].change.reference()));
  }
  if (landing.edits.empty()) {
    return landing.skipped ? leave_out(at, Reason::path_rules, "the policy skips all its paths")
                           : leave_out(at, Reason::empty, it_is_empty);
  }
  if (has_nothing_to_revert(at)) {
    const size_t reverted = landing.undone().back();
    leave_out(at, Reason::nothing_to_revert,
              fmt::format("it reverts {}{}, which {} lacks", landing.reverts ? "" : "a part of ",
                          name_of(reverted), branch));
    if (const auto open = records_.open_backports.find(reverted);
        landing.reverts && open != records_.open_backports.end())
      say(at, fmt::format("#{}, the open backport of that, should be closed", open->second.number));
    return;
  }
  if (is_moot) return leave_out(at, Reason::reverted, "");
  if (const size_t chosen = landing_to_backport(at); chosen != at) {
    return leave_out(at, Reason::repeated,
                     fmt::format("{} is the same change, and is the one to backport", name_of(chosen)));
  }
  if (!status.requested) return;
  status.state = State::owed;
  // A branch that only followed the source's revert has decided nothing.
  if (match.reverted_by && !landing.repeats && relands_of(at).empty()) {
    status.needs_decision = fmt::format("{} reverted its backport", branch);
  } else if (const auto closed = records_.closed_backports.find(at);
             closed != records_.closed_backports.end() && !records_.open_backports.contains(at)) {
    status.needs_decision = closed->second;
    if (!match.reverted_by) say(at, closed->second);
  }
  if (owed == Owed::try_picks && !records_.open_backports.contains(at)) try_owed(at);
}

void Assessment::try_owed(size_t at) {
  const Landing& landing = source_[at];
  ChangeStatus& status = statuses_[at];
  const auto trial = try_pick_(landing.id(), comparison_.tip);
  if (!trial) return;
  status.conflicts = trial->conflicts;
  // A re-land changes nothing until the branch has followed the revert.
  if (!trial->changes_nothing || landing.relands) return;
  if (trial->is_ruled_out) return leave_out(at, Reason::path_rules, "the path rules drop all of it");
  if (trial->drops_substance) {
    status.needs_decision = "a merge driver leaves nothing of it";
    return say(at, status.needs_decision);
  }
  status.state = State::backported;
  status.needs_decision.clear();
  status.evidence = fmt::format("the files on {} already have this change", comparison_.branch.name);
}

/// Notes a revert or fix on the earlier changes that it is about.
void Assessment::note_follow_ups(size_t at) {
  const Landing& landing = source_[at];
  const ChangeStatus& later = statuses_[at];
  const bool is_missing = later.state != State::backported && later.left_out != Reason::policy;
  for (const size_t earlier : landing.undone()) {
    statuses_[at].reverts.push_back(source_[earlier].id());
    const auto standing = source_[earlier].reverted_by;
    if (landing.reverts ? standing != at : standing || landing.reverted_by) continue;
    const bool is_all = is_withdrawn(earlier);
    ChangeStatus& status = statuses_[earlier];
    status.reverted_on_source = landing.id();
    std::string again;
    for (const size_t reland : relands_of(earlier)) {
      if (reland > at && !source_[reland].reverted_by) again = name_of(reland);
    }
    say(earlier, fmt::format("{} reverted {} in {}{}", comparison_.source, is_all ? "it" : "a part of it",
                             name_of(at), again.empty() ? "" : " and landed it again in " + again));
    // A branch that has had both would get the change back without the revert.
    if (is_missing || !is_held(earlier)) {
      status.missing_follow_ups.push_back(
          {is_all ? FollowUp::Kind::revert : FollowUp::Kind::partial_revert, landing.change, again});
    }
  }
  if (landing.reverted_by) return;
  std::set<size_t> fixed;
  for (const size_t named : divergence_.fixed_by(at)) {
    if (has(landing.undone(), named) || landing.relands == named) continue;
    fixed.insert({named, source_[named].repeats.value_or(named)});
    for (const size_t reland : relands_of(named)) {
      if (reland < at && source_[reland].repeats) fixed.insert(reland);
    }
  }
  for (const size_t earlier : fixed) {
    ChangeStatus& status = statuses_[earlier];
    status.fixed_on_source.push_back(landing.id());
    say(earlier, fmt::format("{} fixed it in {}", comparison_.source, name_of(at)));
    if (is_missing && later.left_out != Reason::path_rules)
      status.missing_follow_ups.push_back({FollowUp::Kind::fix, landing.change});
  }
}

void Assessment::advise(size_t at) {
  ChangeStatus& status = statuses_[at];
  const Change& change = status.change;
  if (status.evidence.empty()) status.evidence = "not found on the branch";
  if (!status.blocks() && !status.suggested) return;
  if (status.state == State::open) {
    const Records::OpenBackport& open = records_.open_backports.at(at);
    status.next = status.left_out == Reason::reverted ? open.how_to_close : open.how_to_view;
    return;
  }
  if (status.state == State::partial) {
    status.next = fmt::format("git range-diff --creation-factor=100 {0}~..{0} {1}~..{1}",
                              change.commits.back().brief(), status.backports[0].brief());
  } else {
    status.next = fmt::format("backhaul pick {} --to {}{}", change.bare_reference(),
                              shell_quote(comparison_.branch.name), records_.are_known ? "" : " --local");
  }
  if (status.state == State::partial || status.reverted_on_branch || !status.needs_decision.empty() ||
      !status.conflicts.empty() || status.label.empty())
    status.alternative = exclude_command(change, comparison_.branch.name);
}

}  // namespace backhaul::history
