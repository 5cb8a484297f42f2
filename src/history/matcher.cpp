#include "history/matcher.hpp"

namespace backhaul::history {
namespace {

/// A bot that updates dependencies does so on each branch, and often arrives at the same lines.
bool by_one_bot(const Landing& change, const Landing& other) {
  return change.author.ends_with("[bot]") && change.author == other.author;
}

/// Whether a landing that has a change's title or names it leaves no doubt of why it does.
bool calls_itself_a_backport(const Landing& change, const Landing& other) {
  static const Pattern words(R"((?i)back-?port|cherry)");
  return words.matches(other.message) ||
         (change.change.pr && plain_title(change.change.title) == plain_title(other.change.title) &&
          contains(other.message, change.change.reference()));
}

/// Whether `other` adds one of the lines that a change adds, if that adds any.
bool shares_an_added_line(const Landing& change, const LineIndex& keys, size_t other) {
  bool adds = false;
  for (const auto& edit : change.edits) {
    for (const auto& line : edit.lines) {
      if (!line.is_added()) continue;
      adds = true;
      for (const auto& posting : keys.find(line.key)) {
        if (posting.change == other) return true;
      }
    }
  }
  return !adds;
}

/// Lines say nothing of the mode that a change gives a file.
bool lacks_mode(const FileEdit& edit, const Tip& branch, const Tip& source) {
  if (!edit.after || (edit.before && edit.before->mode == edit.after->mode)) return false;
  const auto there = branch.file(edit);
  const auto on_source = source.file(edit);
  return there && there->mode != edit.after->mode && on_source && on_source->mode == edit.after->mode;
}

size_t count_lines(const std::vector<Landing>& landings) {
  size_t count = 0;
  for (const auto& landing : landings) {
    for (const auto& edit : landing.edits) count += edit.lines.size();
  }
  return count;
}

void index_keys(LineIndex& index, const Landing& landing, size_t number) {
  for (const auto& edit : landing.edits) {
    for (const auto& line : edit.lines) index.add(line.key, number);
  }
}

}  // namespace

Matcher::Matcher(const Comparison& comparison, Divergence& divergence,
                 const std::vector<MergedBackport>& merged)
    : divergence_(divergence),
      source_(divergence.source.landings),
      branch_(divergence.branch.landings),
      rules_(comparison.branch),
      source_tip_(comparison.repo.objects(), divergence, divergence.source.tip),
      branch_tip_(comparison.repo.objects(), divergence, divergence.branch.tip),
      claims_(source_.size()) {
  source_keys_.reserve(count_lines(source_));
  branch_keys_.reserve(count_lines(branch_));
  branch_places_.reserve(2 * count_lines(branch_));
  for (size_t at = 0; at < source_.size(); ++at) {
    // A change that was reverted and landed again would otherwise have no line of its own.
    const bool stands = !source_[at].reverted_by;
    if (stands && !source_[at].repeats) index_keys(source_keys_, source_[at], at);
  }
  for (size_t at = 0; at < branch_.size(); ++at) {
    index_keys(branch_keys_, branch_[at], at);
    for (const auto& edit : branch_[at].edits) {
      for (const auto& line : edit.lines) {
        branch_places_.add(line.above, at);
        branch_places_.add(line.below, at);
      }
    }
  }
  for (auto* index : {&source_keys_, &branch_keys_, &branch_places_}) index->seal();
  read_claims();
  read_citations(merged);
}

void Matcher::add_claim(size_t change, size_t holder, Link link) {
  Link& known = claims_[first_landing(change)].try_emplace(holder, link).first->second;
  known = std::max(known, link);
  if (link == Link::citation) cited_.insert(change);
}

void Matcher::read_claims() {
  std::unordered_map<std::string, std::set<size_t>> by_title;
  std::unordered_map<Hash, std::set<size_t>> by_patch;
  for (size_t at = 0; at < source_.size(); ++at) {
    by_title[plain_title(source_[at].change.title)].insert(first_landing(at));
    if (source_[at].is_read && source_[at].size > 1) by_patch[source_[at].patch].insert(first_landing(at));
  }
  for (size_t at = 0; at < branch_.size(); ++at) {
    const Landing& landing = branch_[at];
    for (const size_t change : divergence_.source.named_in(landing.message))
      add_claim(change, at, Link::reference);
    // A title or a patch that the source has twice tells nothing about which of them this is.
    const auto& namesakes = by_title[plain_title(landing.change.title)];
    if (namesakes.size() == 1 && !by_one_bot(source_[*namesakes.begin()], landing))
      add_claim(*namesakes.begin(), at, Link::reference);
    const auto& twins = by_patch[landing.patch];
    if (twins.size() == 1 && landing.is_read) add_claim(*twins.begin(), at, Link::patch);
  }
}

void Matcher::read_citations(const std::vector<MergedBackport>& merged) {
  const History& source = divergence_.source;
  const History& branch = divergence_.branch;
  for (size_t at = 0; at < branch_.size(); ++at) {
    for (const auto& id : origins_in(branch_[at].message)) {
      if (const auto change = source.find_commit(id.hex())) add_claim(*change, at, Link::citation);
    }
  }
  for (size_t change = 0; change < source_.size(); ++change) {
    // A forward port cites the branch's commit, and a change from before the cut is one itself.
    git::Oids origins = origins_in(source_[change].message);
    origins.push_back(source_[change].id());
    for (const auto& id : origins) {
      if (const auto holder = branch.find_commit(id.hex())) add_claim(change, *holder, Link::citation);
    }
  }
  // Squashing a backport drops its `cherry picked from` lines, and leaves the record in its description.
  const std::set<size_t> cited_in_messages = cited_;
  for (const auto& backport : merged) {
    const auto holder = branch.find_commit(backport.merge_commit);
    for (const size_t change : backport.changes) {
      if (holder && !cited_in_messages.contains(change)) add_claim(change, *holder, Link::citation);
    }
  }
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
  // Files that have not been read can only make either landing larger, and so the link weaker.
  if (!link_so_far(change, holder, overlap)) return std::nullopt;
  divergence_.read_rest(source_[change]);
  divergence_.read_rest(branch_[holder]);
  return link_so_far(change, holder, overlap);
}

std::optional<Link> Matcher::link_so_far(size_t change, size_t holder, const Overlap& overlap) {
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
    if (overlap.own_added > 0) return Link::reference;
    // Any other edit to the same place removes the same lines.
    if (at_least(33, shared, std::min(size, holder_size)) &&
        (shares_an_added_line(source_[change], branch_keys_, holder) ||
         calls_itself_a_backport(source_[change], branch_[holder])))
      return Link::reference;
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

/// Whether a re-land has lines that its first version did not, and the holder has none of them.
bool Matcher::lacks_amendment(const Landing& amended, const Landing& first, size_t holder) const {
  std::set<Hash> amendment;
  for (const auto& edit : amended.edits) {
    for (const auto& line : edit.lines) amendment.insert(line.key);
  }
  for (const auto& edit : first.edits) {
    for (const auto& line : edit.lines) amendment.erase(line.key);
  }
  return !amendment.empty() && std::none_of(amendment.begin(), amendment.end(),
                                            [&](Hash key) { return times_made(key, {holder}) > 0; });
}

/// A change and its amended re-land share most lines, but the backport of one is not that of the other.
bool Matcher::holds_other_version(size_t change, size_t holder) const {
  const auto is_certain = [&](size_t other) {
    const auto claim = claims_[other].find(holder);
    return claim != claims_[other].end() && claim->second >= Link::patch;
  };
  if (is_certain(change)) return false;
  if (const auto first = source_[change].relands) {
    if (is_certain(first_landing(*first)) || lacks_amendment(source_[change], source_[*first], holder))
      return true;
  }
  for (size_t later = change + 1; source_[change].reverted_by && later < source_.size(); ++later) {
    const auto first = source_[later].relands;
    if (first && first_landing(*first) == change && is_certain(later)) return true;
  }
  return false;
}

const Match& Matcher::find(size_t change) {
  change = first_landing(change);
  const auto known = matches_.find(change);
  return known != matches_.end() ? known->second : matches_.emplace(change, match(change)).first->second;
}

Match Matcher::match(size_t change) {
  const Landing& wanted = source_[change];
  Match match;
  std::vector<std::tuple<Link, size_t, size_t>> ranked;
  std::vector<size_t> minor;
  for (const auto& [holder, overlap] : overlaps(change)) {
    if (holds_other_version(change, holder)) continue;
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
    match.is_declared =
        match.link == Link::citation ||
        (match.link != Link::lines && calls_itself_a_backport(wanted, branch_[match.holders[0]]));
    if (count_shared(wanted, match.holders) < wanted.size) append(match.holders, minor);
    match.shared = count_shared(wanted, match.holders);
    note_undoing(change, match);
  }
  if (match.reverted_by)
    return follows_earlier_undoing(change, *match.reverted_by) ? Match()
                                                               : Match{.reverted_by = match.reverted_by};
  if (match.holders.empty()) return match;
  std::set<std::string> incomplete(match.incomplete.begin(), match.incomplete.end());
  for (const auto& edit : wanted.edits) {
    if ((match.link != Link::patch && !is_complete(change, edit, match)) ||
        lacks_mode(edit, branch_tip_, source_tip_))
      incomplete.insert(edit.path);
  }
  match.incomplete.assign(incomplete.begin(), incomplete.end());
  return match;
}

}  // namespace backhaul::history
