#include "history/matcher.hpp"

/// The half of `Matcher` that asks how much of a change is still there.
namespace backhaul::history {

/// Whether a later change of the source undoes the line.
bool Matcher::is_superseded(Hash key, size_t change) const {
  const auto undoers = source_keys_.find(opposite(key));
  return !undoers.empty() && undoers.back().change > change;
}

/// Looks for landings that took the change's lines out again: all of them, as a revert of one part of a
/// roll-up does, or some.
void Matcher::note_undoing(size_t change, Match& match) {
  struct Undone {
    size_t lines = 0;
    Strings paths;
  };
  std::map<size_t, Undone> by_landing;
  for (const auto& edit : source_[change].edits) {
    for (const auto run : distinct(edit.lines)) {
      const Hash key = run[0].key;
      const auto undoers = branch_keys_.find(opposite(key));
      if (undoers.empty() || is_superseded(key, change) || times_made(key, match.holders) == 0 ||
          undoers.back().change <= branch_keys_.find(key).back().change)
        continue;
      Undone& undone = by_landing[undoers.back().change];
      ++undone.lines;
      add_once(undone.paths, edit.path);
    }
  }
  match.reverted_by.reset();
  for (const auto& [landing, undone] : by_landing) {
    divergence_.read_rest(branch_[landing]);
    // Editing the lines of a change that is known to have arrived does not take it back.
    const bool only_undoes = at_least(90, undone.lines, branch_[landing].size);
    const bool says_so = contains(lower(branch_[landing].message), "revert");
    if (at_least(90, undone.lines, match.shared) && (only_undoes || says_so || match.link == Link::lines)) {
      match.reverted_by = landing;
      return;
    }
    if (!only_undoes) continue;
    for (const auto& path : undone.paths) add_once(match.incomplete, path);
  }
}

/// Whether a landing of the branch is the backport of an earlier change that took out the lines which this
/// one brings back. It then reverted no backport of this one.
bool Matcher::follows_earlier_undoing(size_t change, size_t landing) const {
  for (const auto& edit : source_[change].edits) {
    for (const auto& line : edit.lines) {
      for (const auto& undoer : source_keys_.find(opposite(line.key))) {
        if (undoer.change < change && claims_[undoer.change].contains(landing)) return true;
      }
    }
  }
  return false;
}

/// How many lines the holders wrote in this file that the source never did.
size_t Matcher::adapted_lines(const FileEdit& edit, const std::vector<size_t>& holders) const {
  size_t count = 0;
  for (const size_t holder : holders) {
    for (const auto& theirs : branch_[holder].edits) {
      if (theirs.name != edit.name) continue;
      for (const auto& line : theirs.lines) count += source_keys_.find(line.key).empty() ? 1 : 0;
    }
  }
  return count;
}

/// Whether a holder also cites another change that takes the line back, so that its diff shows neither.
bool Matcher::cancels_out(Hash key, size_t change, const std::vector<size_t>& holders) const {
  for (const auto& undoer : source_keys_.find(opposite(key))) {
    if (undoer.change <= change) continue;
    for (const auto& [holder, link] : claims_[undoer.change]) {
      if (link == Link::citation && has(holders, holder) && times_made(opposite(key), {holder}) == 0)
        return true;
    }
  }
  return false;
}

/// How many of the edit's new lines the holders have only as the source rewrote them later, as when a
/// formatter ran on both branches.
size_t Matcher::rewritten_lines(size_t change, const FileEdit& edit, const std::vector<size_t>& holders) {
  const auto is_made = [&](const Line& line) {
    return line.is_added() && with_key(edit.lines, line.key).empty() && times_made(line.key, holders) > 0;
  };
  const auto is_followed = [&](const FileEdit& later) {
    return later.name == edit.name && std::any_of(later.lines.begin(), later.lines.end(), is_made);
  };
  const auto is_later = [&](const LineIndex::Posting& posting) { return posting.change > change; };
  std::map<size_t, bool> followed;
  size_t count = 0;
  for (const auto& line : edit.lines) {
    if (!line.is_added() || !is_superseded(line.key, change) || times_made(line.key, holders) > 0 ||
        branch_tip_.agrees(edit, line))
      continue;
    const auto undoers = source_keys_.find(opposite(line.key));
    const size_t rewrite = std::find_if(undoers.begin(), undoers.end(), is_later)->change;
    const auto& edits = source_[rewrite].edits;
    if (!followed.contains(rewrite)) followed[rewrite] = std::any_of(edits.begin(), edits.end(), is_followed);
    count += followed[rewrite] ? 1 : 0;
  }
  return count;
}

/// How many of the edit's lines the holders did not change, and the branch does not have anyway.
size_t Matcher::count_missing(size_t change, const FileEdit& edit, const std::vector<size_t>& holders,
                              Copies copies) {
  size_t missing = 0;
  for (const auto run : distinct(edit.lines)) {
    const size_t made = times_made(run[0].key, holders);
    if (made >= run.size() || cancels_out(run[0].key, change, holders)) continue;
    size_t absent = 0;
    for (const auto& line : run) {
      if (!branch_tip_.agrees(edit, line) ||
          (copies == Copies::every && branch_tip_.lacks_copies(edit, line)))
        ++absent;
    }
    missing += std::min(absent, run.size() - made);
  }
  return missing;
}

bool Matcher::is_complete(size_t change, const FileEdit& edit, const Match& match) {
  const policy::PathRule* rule = rules_.rule_for(edit.path);
  const auto generates = [&](const policy::Step& step) { return any_matches(step.outputs, edit.path); };
  // The policy expects these to differ from the source's, and a pick has dealt with that.
  const bool may_differ = (rule != nullptr && rule->rule != policy::Rule::move) ||
                          std::any_of(rules_.steps.generate.begin(), rules_.steps.generate.end(), generates);
  if (may_differ && match.link == Link::citation) return true;
  if (branch_tip_.is_unmoved(edit)) return false;
  const auto there = branch_tip_.file(edit);
  if (there == edit.after || (there && there == source_tip_.file(edit))) return true;
  if (match.is_declared && !there && edit.before) return true;
  size_t allowed = may_differ && !match.holders.empty() ? edit.lines.size() / 4 : 0;
  // Lines written in their place adapt a change; with none, a part was left out.
  if (match.is_declared)
    allowed = std::max(
        {allowed, adapted_lines(edit, match.holders) * 3 / 2, rewritten_lines(change, edit, match.holders)});
  // Counting copies reads the whole file again, so it comes last.
  return count_missing(change, edit, match.holders, Copies::any) <= allowed &&
         count_missing(change, edit, match.holders, Copies::every) <= allowed;
}

bool Matcher::is_there_anyway(size_t change) {
  Landing& wanted = source_[change];
  divergence_.read_rest(wanted);
  const auto is_there = [&](const FileEdit& edit) {
    // That a removed line is absent proves nothing: the branch may spell it differently.
    const bool shows = branch_tip_.file(edit) == edit.after ||
                       branch_tip_.file(edit) == source_tip_.file(edit) || edit.adds_lines();
    return shows && is_complete(change, edit, {});
  };
  return !wanted.edits.empty() && std::all_of(wanted.edits.begin(), wanted.edits.end(), is_there);
}

bool Matcher::has_code_of(size_t change) {
  divergence_.read_rest(source_[change]);
  return branch_tip_.has_code_of(source_[change]);
}

bool Matcher::outlives_revert(size_t change) {
  divergence_.read_rest(source_[change]);
  for (const auto& edit : source_[change].edits) {
    for (const auto& line : edit.lines) {
      if (line.weight != Weight::trivial && edit.moved_from.empty() && !is_superseded(line.key, change) &&
          source_keys_.find(line.key).empty() && source_tip_.agrees(edit, line))
        return true;
    }
  }
  return false;
}

std::vector<const FileEdit*> Matcher::lacking_on_source(size_t landing) {
  std::vector<const FileEdit*> edits;
  for (const auto& edit : branch_[landing].edits) {
    const auto there = source_tip_.file(edit);
    if (there == edit.after || (!there && edit.before)) continue;
    const size_t lacking = std::count_if(edit.lines.begin(), edit.lines.end(), [&](const Line& line) {
      return source_keys_.find(line.key).empty() && !source_tip_.agrees(edit, line);
    });
    if (at_least(33, lacking, edit.lines.size())) edits.push_back(&edit);
  }
  return edits;
}

}  // namespace backhaul::history
