#include "history/matcher.hpp"

#include "pick/presence.hpp"

namespace backhaul::history {
namespace {

bool at_least(size_t percent, size_t part, size_t whole) {
  return part > 0 && part * 100 >= whole * percent;
}

/// A title without what backporting adds to it: `[Backport 1.x] Fix it (#1)` is `fix it`.
std::string plain_title(const std::string& title) {
  static const Pattern additions(R"(^(?:\[[^\]]*\]:? *)+|(?: *\((?:#|[Gg][Hh]-)\d+\))+$)");
  return lower(additions.replace(title, ""));
}

/// A bot that updates dependencies does so on each branch, and often arrives at the same lines.
bool by_one_bot(const Landing& change, const Landing& other) {
  return change.author.ends_with("[bot]") && change.author == other.author;
}

void index_keys(LineIndex& index, const Landing& landing, size_t number) {
  for (const auto& edit : landing.edits) {
    for (const auto& line : edit.lines) index.add(line.key, number);
  }
}

}  // namespace

Matcher::Matcher(const git::Objects& objects, const Divergence& divergence, const policy::Branch& branch,
                 const std::multimap<git::Oid, std::string>& cited)
    : source_(divergence.source.landings),
      branch_(divergence.branch.landings),
      rules_(branch),
      source_tip_(objects, divergence, divergence.source.tip),
      branch_tip_(objects, divergence, divergence.branch.tip),
      claims_(source_.size()) {
  std::unordered_map<std::string, std::vector<size_t>> by_title;
  std::unordered_map<Hash, std::vector<size_t>> by_patch;
  for (size_t at = 0; at < source_.size(); ++at) {
    // A change that was reverted and landed again would otherwise have no line of its own.
    if (!source_[at].reverted_by) index_keys(source_keys_, source_[at], at);
    by_title[plain_title(source_[at].change.title)].push_back(at);
    if (source_[at].size > 1) by_patch[source_[at].patch].push_back(at);
  }
  for (size_t at = 0; at < branch_.size(); ++at) {
    const Landing& landing = branch_[at];
    index_keys(branch_keys_, landing, at);
    for (const auto& edit : landing.edits) {
      for (const auto& line : edit.lines) {
        branch_places_.add(line.above, at);
        branch_places_.add(line.below, at);
      }
    }
    for (const size_t change : divergence.source.named_in(landing.message))
      claims_[change][at] = Link::reference;
    // A title or a patch that the source has twice tells nothing about which of them this is.
    const auto& namesakes = by_title[plain_title(landing.change.title)];
    if (namesakes.size() == 1 && !by_one_bot(source_[namesakes[0]], landing))
      claims_[namesakes[0]][at] = Link::reference;
    const auto& twins = by_patch[landing.patch];
    if (twins.size() == 1) claims_[twins[0]][at] = Link::patch;
    Strings origins;
    for (const auto& id : pick::origins_in(landing.message)) origins.push_back(id.hex());
    for (auto [one, end] = cited.equal_range(landing.id()); one != end; ++one) origins.push_back(one->second);
    for (const auto& id : origins) {
      if (const auto change = divergence.source.find_commit(id)) claims_[*change][at] = Link::citation;
    }
  }
  for (auto* index : {&source_keys_, &branch_keys_, &branch_places_}) index->seal();
}

std::set<size_t> Matcher::holders_in_place(std::span<const Line> run, bool is_own) const {
  std::set<size_t> holders;
  if (is_own && run[0].weight == Weight::telling) {
    for (const auto& posting : branch_keys_.find(run[0].key)) holders.insert(posting.change);
    return holders;
  }
  // The commoner a line, the more of its surroundings must agree.
  const int needed = is_own && run[0].weight == Weight::ordinary ? 1 : 2;
  for (const auto& line : run) {
    std::map<size_t, int> neighbours;
    for (const Hash place : {line.above, line.below}) {
      for (const auto& posting : branch_places_.find(place)) {
        if (++neighbours[posting.change] == needed) holders.insert(posting.change);
      }
    }
  }
  return holders;
}

std::map<size_t, Matcher::Overlap> Matcher::overlaps(size_t change) const {
  std::map<size_t, Overlap> found;
  for (const auto& claim : claims_[change]) found[claim.first];
  for (const auto& edit : source_[change].edits) {
    for (const auto run : distinct(edit.lines)) {
      if (branch_keys_.find(run[0].key).empty()) continue;
      const auto makers = source_keys_.find(run[0].key);
      const bool is_own = makers.empty() || (makers.size() == 1 && makers[0].change == change);
      for (const size_t holder : holders_in_place(run, is_own)) {
        Overlap& overlap = found[holder];
        ++overlap.placed;
        if (is_own) ++overlap.own;
        if (is_own && run[0].is_added()) ++overlap.own_added;
      }
    }
  }
  return found;
}

size_t Matcher::times_made(Hash key, const std::vector<size_t>& holders) const {
  size_t times = 0;
  for (const auto& posting : branch_keys_.find(key))
    times += has(holders, posting.change) ? posting.count : 0;
  return times;
}

size_t Matcher::count_shared(const Landing& change, const std::vector<size_t>& holders) const {
  size_t shared = 0;
  for (const auto& edit : change.edits) {
    for (const auto run : distinct(edit.lines)) shared += times_made(run[0].key, holders) > 0 ? 1 : 0;
  }
  return shared;
}

bool Matcher::is_short_of_copies(const Landing& change) {
  for (const auto& edit : change.edits) {
    for (const auto& line : edit.lines) {
      if (branch_tip_.lacks_copies(edit, line)) return true;
    }
  }
  return false;
}

std::optional<Link> Matcher::link_of(size_t change, size_t holder, const Overlap& overlap) {
  const size_t size = source_[change].size;
  const size_t holder_size = branch_[holder].size;
  if (const auto claim = claims_[change].find(holder); claim != claims_[change].end()) {
    if (claim->second == Link::citation) return Link::citation;
    // The same edit may have been made to another place of the file.
    const auto untouched = [&](const FileEdit& edit) { return branch_tip_.keeps_any_removed(edit); };
    const auto& edits = source_[change].edits;
    if (overlap.placed == 0 && std::any_of(edits.begin(), edits.end(), untouched)) return std::nullopt;
    if (claim->second == Link::patch) return Link::patch;
    const size_t shared = count_shared(source_[change], {holder});
    if (overlap.own_added > 0 || at_least(33, shared, std::min(size, holder_size))) return Link::reference;
  }
  if (by_one_bot(source_[change], branch_[holder])) return std::nullopt;
  // With no line of its own, it may be another change's backport that has them all.
  const bool all_of_it =
      overlap.placed == size && size > 0 && (overlap.own > 0 || !is_short_of_copies(source_[change]));
  const bool made_of_it = overlap.own > 0 && at_least(75, overlap.placed, holder_size);
  const bool much_of_it = (overlap.own_added >= 1 && at_least(50, overlap.placed, size)) ||
                          (overlap.own_added >= 3 && at_least(25, overlap.placed, size)) ||
                          (overlap.own_added >= 25 && at_least(10, overlap.placed, size));
  return all_of_it || made_of_it || much_of_it ? std::optional(Link::lines) : std::nullopt;
}

/// Whether a later change of the source undoes the line.
bool Matcher::is_superseded(Hash key, size_t change) const {
  const auto undoers = source_keys_.find(opposite(key));
  return !undoers.empty() && undoers.back().change > change;
}

/// Looks for landings that took the change's lines out again: all of them, as a revert of one part of a
/// roll-up does, or some.
void Matcher::note_undoing(size_t change, Match& match) const {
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

/// How many of the edit's lines the holders did not change, and the branch does not have anyway.
size_t Matcher::count_missing(const FileEdit& edit, const std::vector<size_t>& holders, Copies copies) {
  size_t missing = 0;
  for (const auto run : distinct(edit.lines)) {
    const size_t made = times_made(run[0].key, holders);
    if (made >= run.size()) continue;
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

bool Matcher::is_complete(const FileEdit& edit, const Match& match) {
  const policy::PathRule* rule = rules_.rule_for(edit.path);
  const auto generates = [&](const policy::Step& step) { return any_matches(step.outputs, edit.path); };
  // The policy expects these to differ from the source's, and a pick has dealt with that.
  const bool may_differ = (rule != nullptr && rule->rule != policy::Rule::move) ||
                          std::any_of(rules_.steps.generate.begin(), rules_.steps.generate.end(), generates);
  if (may_differ && match.link == Link::citation) return true;
  if (branch_tip_.is_unmoved(edit)) return false;
  const auto there = branch_tip_.file(edit);
  if (there == edit.after || (there && there == source_tip_.file(edit))) return true;
  const bool claimed = match.link != Link::lines;
  if (claimed && !there && !edit.is_new) return true;
  size_t allowed = may_differ && !match.holders.empty() ? edit.lines.size() / 4 : 0;
  // Lines written in their place adapt a change; with none, a part was left out.
  if (claimed) allowed = std::max(allowed, adapted_lines(edit, match.holders) * 3 / 2);
  // Counting copies reads the whole file again, so it comes last.
  return count_missing(edit, match.holders, Copies::any) <= allowed &&
         count_missing(edit, match.holders, Copies::every) <= allowed;
}

Match Matcher::find(size_t change, bool look_at_tip) {
  const Landing& wanted = source_[change];
  Match match;
  std::vector<std::tuple<Link, size_t, size_t>> ranked;
  std::vector<size_t> minor;
  for (const auto& [holder, overlap] : overlaps(change)) {
    const auto link = link_of(change, holder, overlap);
    if (branch_[holder].reverted_by) {
      if (link) match.reverted_by = branch_[holder].reverted_by;
    } else if (link) {
      ranked.emplace_back(*link, overlap.placed, holder);
    } else if (overlap.own_added > 0) {
      minor.push_back(holder);
    } else if (claims_[change].contains(holder)) {
      match.mentioned_by = holder;
    }
  }
  std::sort(ranked.rbegin(), ranked.rend());
  for (const auto& one : ranked) match.holders.push_back(std::get<2>(one));
  if (!ranked.empty()) {
    match.link = std::get<0>(ranked[0]);
    if (count_shared(wanted, match.holders) < wanted.size) append(match.holders, minor);
    match.shared = count_shared(wanted, match.holders);
    note_undoing(change, match);
  }
  if (match.reverted_by) return {.reverted_by = match.reverted_by};
  if (match.holders.empty() && !look_at_tip) return match;
  for (const auto& edit : wanted.edits) {
    if (match.link != Link::patch && !is_complete(edit, match)) add_once(match.incomplete, edit.path);
  }
  // That a removed line is absent proves nothing: the branch may spell it differently.
  const auto shows = [&](const FileEdit& edit) {
    return branch_tip_.file(edit) == edit.after || branch_tip_.file(edit) == source_tip_.file(edit) ||
           std::any_of(edit.lines.begin(), edit.lines.end(),
                       [](const Line& line) { return line.is_added(); });
  };
  match.present = match.holders.empty() && match.incomplete.empty() && !wanted.edits.empty() &&
                  std::all_of(wanted.edits.begin(), wanted.edits.end(), shows);
  return match;
}

bool Matcher::outlives_revert(size_t change) {
  for (const auto& edit : source_[change].edits) {
    for (const auto& line : edit.lines) {
      if (line.weight != Weight::trivial && edit.moved_from.empty() && !is_superseded(line.key, change) &&
          source_keys_.find(line.key).empty() && source_tip_.agrees(edit, line))
        return true;
    }
  }
  return false;
}

Strings Matcher::lacking_on_source(size_t landing) {
  Strings paths;
  for (const auto& edit : branch_[landing].edits) {
    const auto there = source_tip_.file(edit);
    if (there == edit.after || (!there && !edit.is_new)) continue;
    const size_t lacking = std::count_if(edit.lines.begin(), edit.lines.end(), [&](const Line& line) {
      return source_keys_.find(line.key).empty() && !source_tip_.agrees(edit, line);
    });
    if (at_least(33, lacking, edit.lines.size())) paths.push_back(edit.path);
  }
  return paths;
}

}  // namespace backhaul::history
