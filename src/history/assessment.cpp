#include "history/assessment.hpp"

#include <fmt/format.h>

#include "history/advice.hpp"
#include "history/exclusions.hpp"
#include "history/needs.hpp"
#include "history/taken_out.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

void say(ChangeStatus& status, const std::string& evidence) {
  if (!evidence.empty()) status.evidence += (status.evidence.empty() ? "" : "; ") + evidence;
}

void leave_out(ChangeStatus& status, const Omission& omission) {
  status.left_out = omission.reason;
  status.suggested = false;
  status.state =
      status.requested || omission.reason == Reason::policy ? State::excluded : State::not_requested;
  say(status, omission.why);
}

void leave_unchecked(ChangeStatus& status, const std::string& why) {
  status.state = State::not_checked;
  say(status, why);
}

struct Assessment {
  const Comparison& comparison;
  Divergence& both;
  Presences& presences;
  const Records& records;
  Owed owed;
  Needs needs{comparison, both, presences, records};
  const std::vector<LogEntry>& source = both.source.entries;
  const std::vector<LogEntry>& branch = both.branch.entries;
  std::map<size_t, ChangeStatus> statuses;

  void judge(size_t at) {
    const Request request = needs.request(at);
    ChangeStatus& status = statuses[at] = {.change = source[at].change,
                                           .author = source[at].author,
                                           .requested = request.requested,
                                           .suggested = request.suggested,
                                           .label = request.label};
    const auto exclusion = needs.exclusion(at);
    const auto open = records.open_backports.find(at);
    const auto moot = needs.is_backported(at) ? std::nullopt : needs.why_moot(at);
    const bool tries = owed == Owed::try_picks && !exclusion && open == records.open_backports.end();
    const bool is_wanted = request.requested && (!moot || moot->reason == Reason::repeated);
    const Presence presence = is_wanted ? presences.of_requested(at, tries) : presences.of(at);
    if (presence.lack.is_not_checked() && !moot) {
      leave_unchecked(status, presence.lack.why_not_checked());
    } else if (!presence.backports.empty()) {
      judge_backported(at, presence);
    } else if (presence.lack.is_clear()) {
      status.state = State::backported;
      say(status, fmt::format("the files on {} already have this change", comparison.branch.name));
    } else {
      say(status, request.why);
      judge_missing(at, presence, moot);
    }
    if (const auto doubt = records.doubts.find(at); doubt != records.doubts.end() && !status.blocks())
      leave_unchecked(status, doubt->second);
    if (status.state == State::backported || status.has_markers) return;
    if (is_wanted && tries && (status.state == State::owed || status.state == State::partial)) try_pick(at);
    if (const auto draft = records.merged_drafts.find(at); draft != records.merged_drafts.end()) {
      status.has_merged_draft = true;
      say(status, draft->second);
    }
    if (open != records.open_backports.end()) {
      status.state = State::open;
      status.open_pull = open->second.number;
      say(status, fmt::format("#{} is open", open->second.number));
    }
    if (!exclusion) return doubt_if_number_is_excluded(at);
    status.evidence.clear();
    leave_out(status, *exclusion);
  }

  /// Offline, nothing tells which of the changes that have one number the policy means.
  void doubt_if_number_is_excluded(size_t at) {
    const std::optional<long> number = source[at].subject_number;
    const auto other = number ? both.source.find_pull(*number) : std::nullopt;
    if (records.are_known || !other || find_exclusion(comparison.branch, number, {}) == nullptr) return;
    leave_unchecked(statuses[at],
                    fmt::format("the policy excludes #{}, and --local cannot tell whether that is this or {}",
                                *number, source[*other].id().brief()));
  }

  [[nodiscard]] std::string describe(const Presence& presence, const LogEntry& entry) const {
    Strings names;
    for (const size_t commit : presence.backports) names.push_back(branch[commit].change.reference());
    const std::string lines = presence.shared == entry.size
                                  ? "all its lines"
                                  : fmt::format("{} of its {} lines", presence.shared, entry.size);
    if (has(origins_in(entry.message), branch[presence.backports[0]].id()))
      return "forward-ported from " + names[0];
    return presence.link == Link::ancestry    ? "it is in the history of " + comparison.branch.name
           : presence.link == Link::citation  ? "cherry-picked in " + names[0]
           : presence.link == Link::patch     ? "same patch as " + names[0]
           : presence.link == Link::reference ? fmt::format("named by {}, with {}", names[0], lines)
                                              : fmt::format("{} in {}", lines, summarise(names, 3));
  }

  void judge_backported(size_t at, const Presence& presence) {
    const LogEntry& entry = source[at];
    ChangeStatus& status = statuses[at];
    for (const size_t commit : presence.backports) status.backports.push_back(branch[commit].id());
    const auto& relands = both.source.relands_of(at);
    const auto is_cited_copy = [&](size_t other) {
      return source[other].repeats && presences.is_cited(other);
    };
    const bool is_copy = !presences.is_cited(at) &&
                         (entry.repeats || std::any_of(relands.begin(), relands.end(), is_cited_copy));
    status.is_coincidence = is_copy || (presence.link == Link::lines && presence.shared * 2 < entry.size);
    status.is_cherry_picked = presence.link == Link::citation;
    status.state = presence.lack.is_clear() ? State::backported : State::partial;
    say(status, describe(presence, entry));
    if (presence.lack.is_clear()) return;
    const Lack& lack = presence.lack.value();
    status.has_markers = lack.kind == Lack::Kind::markers;
    status.is_cut_by_rules = lack.kind == Lack::Kind::substance;
    say(status, status.is_cut_by_rules ? "the part that matters was left out by a path rule or merge driver"
                : status.has_markers   ? "conflict markers are left in " + summarise(lack.paths, 2)
                                       : "incomplete in " + summarise(lack.paths, 2));
  }

  void judge_missing(size_t at, const Presence& presence, const std::optional<Omission>& moot) {
    ChangeStatus& status = statuses[at];
    const auto name = [&](size_t commit) { return branch[commit].change.reference(); };
    if (presence.reverted_by) {
      status.reverted_on_branch = branch[*presence.reverted_by].id();
      const bool is_copy = source[at].repeats && !presences.is_cited(at);
      const std::string what =
          is_copy ? source[*source[at].repeats].change.reference() + ", the same change, was " : "";
      say(status, what + "backported, then reverted in " + name(*presence.reverted_by));
    } else if (presence.dropped_by) {
      say(status, fmt::format("the merge {} left it out", name(*presence.dropped_by)));
    } else if (presence.mentioned_by) {
      say(status, name(*presence.mentioned_by) + " mentions it but lacks its lines");
    }
    if (moot) return leave_out(status, *moot);
    if (status.requested) status.state = State::owed;
    // A branch that only followed the source's revert, or reverted before the change was made, has decided
    // nothing about it.
    const git::Objects& objects = comparison.repo.objects();
    const auto closed = records.closed_backports.find(at);
    if (presence.reverted_by && !source[at].repeats && both.source.relands_of(at).empty() &&
        objects.commit(*status.reverted_on_branch).commit_time >=
            objects.commit(source[at].id()).commit_time) {
      status.needs_decision = comparison.branch.name + " reverted its backport";
    } else if (status.requested && closed != records.closed_backports.end() &&
               !records.open_backports.contains(at)) {
      status.needs_decision = closed->second;
      if (!presence.reverted_by) say(status, closed->second);
    } else if (presence.lack.value().kind == Lack::Kind::substance) {
      status.needs_decision = "a merge driver leaves nothing of it";
      say(status, status.needs_decision);
    }
  }

  /// Says what a pick would do today. `of_requested` has tried it.
  void try_pick(size_t at) {
    ChangeStatus& status = statuses[at];
    if (status.is_cut_by_rules) return;
    const pick::Attempt& attempt = presences.pick_onto_tip(at);
    for (const auto& conflict : attempt.conflicts) status.conflicts.push_back(conflict.path);
    if (!attempt.conflicts.empty()) return;
    const bool changes_files = attempt.tree != comparison.repo.objects().tree_of(comparison.base);
    if (status.state == State::partial && (changes_files || !attempt.held.empty()))
      say(status, "picking it again gives no conflict");
    if (status.state == State::owed && !changes_files && attempt.held.empty() && !source[at].relands &&
        status.needs_decision.empty())
      leave_out(status, {Reason::path_rules, "the path rules drop all of it"});
  }

  /// Notes a revert or fix on the earlier changes that it is about.
  void note_follow_ups(size_t at) {
    const LogEntry& entry = source[at];
    const std::string name = entry.change.reference();
    ChangeStatus& later = statuses[at];
    const bool is_missing = later.state != State::backported && later.left_out != Reason::policy;
    for (const size_t earlier : entry.undone()) {
      later.reverts.push_back(source[earlier].id());
      const auto standing = source[earlier].reverted_by;
      if (entry.reverts ? standing != at : standing || entry.reverted_by) continue;
      const bool is_all = needs.is_withdrawn(earlier);
      ChangeStatus& status = statuses[earlier];
      status.reverted_on_source = entry.id();
      std::string again;
      for (const size_t reland : both.source.relands_of(earlier)) {
        if (reland > at && !source[reland].reverted_by) again = source[reland].change.reference();
      }
      say(status, fmt::format("{} reverted {} in {}{}", comparison.source, is_all ? "it" : "a part of it",
                              name, again.empty() ? "" : " and landed it again in " + again));
      // A branch that has had both, or has only a part, would get the change back without the revert.
      if (is_missing || !needs.is_backported(earlier) || status.state == State::partial) {
        status.missing_follow_ups.push_back(
            {is_all ? FollowUp::Kind::revert : FollowUp::Kind::partial_revert, entry.change, again});
      }
    }
    if (entry.reverted_by) return;
    std::set<size_t> fixed;
    for (const size_t named : entry.fixes) {
      if (has(entry.undone(), named) || entry.relands == named) continue;
      fixed.insert({named, both.source.first_copy(named)});
      for (const size_t reland : both.source.relands_of(named)) {
        if (reland < at && source[reland].repeats) fixed.insert(reland);
      }
    }
    for (const size_t earlier : fixed) {
      ChangeStatus& status = statuses[earlier];
      status.fixed_on_source.push_back(entry.id());
      say(status, fmt::format("{} fixed it in {}", comparison.source, name));
      if (is_missing && later.left_out != Reason::path_rules)
        status.missing_follow_ups.push_back({FollowUp::Kind::fix, entry.change});
    }
  }

  /// Nothing is owed or excluded for this, since the source may have fixed the same bug in another way.
  void note_if_taken_out(size_t at) {
    ChangeStatus& status = statuses[at];
    // Only a pick by name cares about the others, and they are most of a history.
    if (owed == Owed::try_picks && !status.requested && status.backports.empty()) return;
    const auto later = taken_out_by(comparison, both, at);
    if (!later) return;
    const Change& which = source[*later].change;
    say(status, fmt::format("{} took its code out again in {}", comparison.source, which.reference()));
    status.missing_follow_ups.push_back({FollowUp::Kind::taken_out, which});
    const auto other = statuses.find(*later);
    if (status.state != State::backported || other == statuses.end() ||
        other->second.state != State::not_requested || other->second.left_out)
      return;
    other->second.suggested = true;
    say(other->second,
        fmt::format("it takes out {}, which {} has", status.change.reference(), comparison.branch.name));
  }

  /// The number in a subject may be an issue's, or be from the repository that the history was imported from.
  /// So a command has it only if a label shows that the forge knows it.
  [[nodiscard]] std::string name_in_commands(size_t at) const {
    const Change& change = source[at].change;
    return records.labels.contains(at) ? change.bare_reference() : change.commits.back().brief();
  }

  void advise(size_t at) {
    ChangeStatus& status = statuses[at];
    const Change& change = status.change;
    if (status.evidence.empty()) status.evidence = "not found on the branch";
    if (!status.blocks() && !status.suggested) return;
    if (status.state == State::open) {
      const Records::OpenBackport& open = records.open_backports.at(at);
      status.next = status.left_out == Reason::reverted ? open.how_to_close : open.how_to_view;
      return;
    }
    if (comparison.branch.state == policy::State::retired) return;
    const std::string name = name_in_commands(at);
    status.next = status.state == State::partial
                      ? fmt::format("git range-diff --creation-factor=100 {0}~..{0} {1}~..{1}",
                                    change.commits.back().brief(), status.backports[0].brief())
                      : pick_command(name, comparison.branch.name);
    if (!status.has_markers &&
        (status.state != State::owed || status.reverted_on_branch || !status.needs_decision.empty() ||
         !status.conflicts.empty() || status.label.empty() || status.is_taken_out()))
      status.alternative = exclude_command(name, comparison.branch.name);
  }
};

}  // namespace

std::map<size_t, ChangeStatus> assess(const Comparison& comparison, Divergence& divergence,
                                      Presences& presences, const Records& records,
                                      const std::set<size_t>& changes, Owed owed) {
  Assessment assessment{comparison, divergence, presences, records, owed};
  const std::set<size_t> related = divergence.source.with_related(changes);
  for (const size_t at : related) {
    throw_if_interrupted();
    assessment.judge(at);
  }
  for (const size_t at : related) assessment.note_follow_ups(at);
  for (const size_t at : related) assessment.note_if_taken_out(at);
  for (const size_t at : related) assessment.advise(at);
  return std::move(assessment.statuses);
}

}  // namespace backhaul::history
