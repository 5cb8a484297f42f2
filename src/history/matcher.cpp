#include "history/matcher.hpp"

#include <unordered_map>

namespace backhaul::history {
namespace {

/// A bot that updates dependencies does so on each branch, and often arrives at the same lines.
bool by_one_bot(const LogEntry& change, const LogEntry& other) {
  return change.author.ends_with("[bot]") && change.author == other.author;
}

/// Whether a commit that has a change's title or names it leaves no doubt of why it does.
bool calls_itself_a_backport(const LogEntry& change, const LogEntry& other) {
  static const Pattern words(R"((?i)back-?port|cherry)");
  const std::optional<long> number = change.change.pr ? change.change.pr : change.subject_number;
  return words.matches(other.message) ||
         (number && plain_title(change.change.title) == plain_title(other.change.title) &&
          contains(other.message, "#" + std::to_string(*number)));
}

/// The changes by their titles, and by the subjects that a squash lists.
std::unordered_map<std::string, std::set<size_t>> by_subject(const std::vector<LogEntry>& changes) {
  static const Pattern listed(R"((?m)^\* (.+)$)");
  std::unordered_map<std::string, std::set<size_t>> found;
  for (size_t at = 0; at < changes.size(); ++at) {
    found[plain_title(changes[at].change.title)].insert(at);
    for (const auto& line : listed.find_all(changes[at].message))
      found[plain_title(std::string(line[1]))].insert(at);
  }
  return found;
}

}  // namespace

bool Overlap::is_telling(size_t change_size, size_t commit_size) const {
  return (placed == change_size && placed > 0) || (own > 0 && at_least(75, placed, commit_size)) ||
         (own_added >= 1 && at_least(50, placed, change_size)) ||
         (own_added >= 3 && at_least(25, placed, change_size)) ||
         (own_added >= 25 && at_least(10, placed, change_size));
}

Matcher::Matcher(Divergence& divergence, const Records& records)
    : both_(divergence),
      source_(divergence.source.entries),
      branch_(divergence.branch.entries),
      claims_(source_.size()) {
  branch_places_.reserve(2 * both_.branch.count_lines());
  for (size_t at = 0; at < branch_.size(); ++at) {
    for (const auto& edit : branch_[at].edits) {
      for (const auto& line : edit.lines) {
        branch_places_.add(line.above, at);
        branch_places_.add(line.below, at);
      }
    }
  }
  branch_places_.seal();
  read_claims();
  read_citations(records);
}

void Matcher::add_claim(size_t change, size_t commit, Link link) {
  Link& known = claims_[both_.source.first_copy(change)].try_emplace(commit, link).first->second;
  known = std::max(known, link);
  if (link == Link::citation || link == Link::ancestry) cited_.insert(change);
}

std::optional<Link> Matcher::claim(size_t change, size_t commit) const {
  const auto& claims = claims_[both_.source.first_copy(change)];
  const auto found = claims.find(commit);
  return found == claims.end() ? std::nullopt : std::optional(found->second);
}

void Matcher::read_claims() {
  std::unordered_map<std::string, std::set<size_t>> by_title;
  std::unordered_map<Hash, std::set<size_t>> by_patch;
  for (size_t at = 0; at < source_.size(); ++at) {
    const size_t first = both_.source.first_copy(at);
    by_title[plain_title(source_[at].change.title)].insert(first);
    if (source_[at].is_read && source_[at].size > 1) by_patch[source_[at].patch].insert(first);
    if (const auto merge = both_.branch.find_ancestor(source_[at].id()))
      add_claim(at, *merge, Link::ancestry);
  }
  for (size_t at = 0; at < branch_.size(); ++at) {
    const LogEntry& commit = branch_[at];
    const auto& namesakes = by_title[plain_title(commit.change.title)];
    const std::string_view subject = first_line(commit.message);
    // A subject that was copied with a number that is not the original's names no other change by it.
    const bool is_copy = std::ranges::any_of(namesakes, [&](size_t change) {
      const LogEntry& original = source_[change];
      return original.subject_number != original.change.pr && original.subject_number &&
             original.subject_number == pr_in_subject(subject);
    });
    for (const size_t change :
         both_.source.named_in(std::string_view(commit.message).substr(is_copy ? subject.size() : 0)))
      add_claim(change, at, Link::reference);
    // A title or a patch that the source has twice tells nothing about which of them this is.
    if (namesakes.size() == 1 && !by_one_bot(source_[*namesakes.begin()], commit))
      add_claim(*namesakes.begin(), at, Link::reference);
    const auto& twins = by_patch[commit.patch];
    if (twins.size() == 1 && commit.is_read && claim(*twins.begin(), at) != Link::ancestry)
      add_claim(*twins.begin(), at, Link::patch);
  }
}

void Matcher::read_citations(const Records& records) {
  std::unordered_map<std::string, std::set<size_t>> subjects;
  for (size_t at = 0; at < branch_.size(); ++at) {
    const git::Oids origins = origins_in(branch_[at].message);
    bool is_explained = origins.empty();
    for (const auto& id : origins) {
      const auto squashed = records.squashed_commits.find(id.hex());
      const auto change = squashed != records.squashed_commits.end() ? std::optional(squashed->second)
                                                                     : both_.source.find_commit(id.hex());
      if (change) add_claim(*change, at, Link::citation);
      is_explained = is_explained || change;
    }
    if (is_explained) continue;
    // It cites a commit that was since squashed or rebased, which keeps the subject.
    if (subjects.empty()) subjects = by_subject(source_);
    const auto& namesakes = subjects[plain_title(branch_[at].change.title)];
    if (namesakes.size() == 1 && branch_[at].shares_a_file(source_[*namesakes.begin()]))
      add_claim(*namesakes.begin(), at, Link::citation);
  }
  // A forward port cites the branch's commit.
  for (size_t change = 0; change < source_.size(); ++change) {
    for (const auto& id : origins_in(source_[change].message)) {
      if (const auto commit = both_.branch.find_commit(id.hex())) add_claim(change, *commit, Link::citation);
    }
  }
  // Squashing a backport drops its `cherry picked from` lines, and leaves the record in its description.
  const std::set<size_t> cited_in_messages = cited_;
  for (const auto& backport : records.merged_backports) {
    const auto commit = both_.branch.find_commit(backport.merge_commit);
    for (const size_t change : backport.changes) {
      if (commit && !cited_in_messages.contains(change)) add_claim(change, *commit, Link::citation);
    }
  }
}

std::set<size_t> Matcher::made_in_place(std::span<const Line> run, bool is_own) const {
  std::set<size_t> commits;
  if (is_own && run[0].weight == Weight::telling) {
    for (const auto& posting : both_.branch_lines.find(run[0].key)) commits.insert(posting.change);
    return commits;
  }
  // The commoner a line, the more of its surroundings must agree.
  const int needed = is_own && run[0].weight == Weight::ordinary ? 1 : 2;
  for (const auto& line : run) {
    std::map<size_t, int> neighbours;
    for (const Hash place : {line.above, line.below}) {
      for (const auto& posting : branch_places_.find(place)) {
        if (++neighbours[posting.change] == needed) commits.insert(posting.change);
      }
    }
  }
  return commits;
}

std::map<size_t, Overlap> Matcher::overlaps(size_t change) const {
  std::map<size_t, Overlap> found;
  for (const auto& claimed : claims_[change]) found[claimed.first];
  for (const auto& edit : source_[change].edits) {
    for (const auto run : distinct(edit.lines)) {
      if (both_.branch_lines.find(run[0].key).empty()) continue;
      const auto makers = both_.source_lines.find(run[0].key);
      const bool is_own = makers.empty() || (makers.size() == 1 && makers[0].change == change);
      for (const size_t commit : made_in_place(run, is_own)) {
        Overlap& overlap = found[commit];
        ++overlap.placed;
        if (is_own) ++overlap.own;
        if (is_own && run[0].is_added()) ++overlap.own_added;
      }
    }
  }
  return found;
}

std::optional<Link> Matcher::link_of(size_t change, size_t commit, const Overlap& overlap) {
  const LogEntry& wanted = source_[change];
  if (const auto claimed = claim(change, commit)) {
    if (claimed == Link::citation || claimed == Link::ancestry) return claimed;
    // The same edit may have been made to another place of the file.
    const auto untouched = [&](const FileEdit& edit) { return both_.branch_tip.keeps_any_removed(edit); };
    if (overlap.placed == 0 && std::any_of(wanted.edits.begin(), wanted.edits.end(), untouched))
      return std::nullopt;
    if (claimed == Link::patch || overlap.own_added > 0) return claimed;
    // Any other edit to the same place removes the same lines.
    const bool shares_an_added_line = !wanted.any_line([](const Line& line) { return line.is_added(); }) ||
                                      wanted.any_line([&](const Line& line) {
                                        return line.is_added() && both_.made(line.key, {commit}) > 0;
                                      });
    if (at_least(33, both_.count_shared(wanted, {commit}), std::min(wanted.size, branch_[commit].size)) &&
        (shares_an_added_line || calls_itself_a_backport(wanted, branch_[commit])))
      return Link::reference;
  }
  if (by_one_bot(wanted, branch_[commit]) || !overlap.is_telling(wanted.size, branch_[commit].size))
    return std::nullopt;
  return Link::lines;
}

/// A change and its amended re-land share most lines, but the backport of one is not that of the other.
bool Matcher::is_of_other_version(size_t change, size_t commit) const {
  const auto is_certain = [&](size_t other) { return claim(other, commit) >= Link::ancestry; };
  if (is_certain(change)) return false;
  if (const auto first = source_[change].relands) {
    std::set<Hash> old_lines;
    for (const auto& edit : source_[*first].edits) {
      for (const auto& line : edit.lines) old_lines.insert(line.key);
    }
    const auto is_new = [&](const Line& line) { return !old_lines.contains(line.key); };
    const auto is_taken = [&](const Line& line) {
      return is_new(line) && both_.made(line.key, {commit}) > 0;
    };
    if (is_certain(*first) || (source_[change].any_line(is_new) && !source_[change].any_line(is_taken)))
      return true;
  }
  const auto& relands = source_[change].relanded_by;
  return source_[change].reverted_by && std::any_of(relands.begin(), relands.end(), is_certain);
}

Match Matcher::propose(size_t change) {
  LogEntry& wanted = source_[change];
  Match match;
  std::vector<std::tuple<Link, size_t, size_t>> ranked;
  std::vector<size_t> minor;
  std::vector<size_t> reverted;
  std::optional<size_t> idle_merge;
  for (const auto& [commit, overlap] : overlaps(change)) {
    if (is_of_other_version(change, commit)) continue;
    auto link = link_of(change, commit, overlap);
    // Files that have not been read can only make either one larger, and so the link weaker.
    if (link) {
      both_.read_rest(wanted);
      both_.read_rest(branch_[commit]);
      link = link_of(change, commit, overlap);
    }
    if (branch_[commit].reverted_by) {
      if (link) match.reverted_by = branch_[commit].reverted_by;
      if (link || overlap.own_added > 0) reverted.push_back(commit);
    } else if (link == Link::ancestry && branch_[commit].id() != wanted.id() &&
               both_.count_shared(wanted, {commit}) == 0) {
      if (!wanted.edits.empty()) idle_merge = commit;
    } else if (link) {
      ranked.emplace_back(*link, overlap.placed, commit);
      match.has_own_line = match.has_own_line || overlap.own > 0;
    } else if (overlap.own_added > 0) {
      minor.push_back(commit);
    } else if (claim(change, commit)) {
      match.mentioned_by = commit;
    }
  }
  // A merge that brought none of its lines says nothing of how they came, if they did.
  if (ranked.empty() && idle_merge && !match.reverted_by) ranked.emplace_back(Link::ancestry, 0, *idle_merge);
  if (ranked.empty()) return match;
  std::sort(ranked.rbegin(), ranked.rend());
  for (const auto& one : ranked) match.backports.push_back(std::get<2>(one));
  match.link = std::get<0>(ranked[0]);
  match.is_declared =
      match.link == Link::citation || match.link == Link::ancestry ||
      (match.link != Link::lines && calls_itself_a_backport(wanted, branch_[match.backports[0]]));
  match.reverted_by.reset();
  // A backport has no need of lines that the branch has already, and loses them if they are reverted later.
  const size_t last = std::ranges::max(match.backports);
  for (const size_t commit : reverted) {
    if (commit < last && branch_[commit].reverted_by > last) minor.push_back(commit);
  }
  if (both_.count_shared(wanted, match.backports) < wanted.size) append(match.backports, minor);
  return match;
}

}  // namespace backhaul::history
