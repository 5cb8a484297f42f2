#include "history/log.hpp"

#include "git/range.hpp"

namespace backhaul::history {
namespace {

std::string name_in(const std::string& author) {
  return std::string(trim(std::string_view(author).substr(0, author.find('<'))));
}

}  // namespace

git::Oids LogEntry::all_commits() const {
  git::Oids commits = merged;
  commits.push_back(id());
  if (stack) commits.push_back(*stack);
  return commits;
}

const FileEdit* LogEntry::edit_of(const std::string& name) const {
  const auto found = std::partition_point(edits.begin(), edits.end(),
                                          [&](const FileEdit& edit) { return edit.name < name; });
  return found != edits.end() && found->name == name ? &*found : nullptr;
}

bool LogEntry::shares_a_file(const LogEntry& other) const {
  return std::any_of(edits.begin(), edits.end(),
                     [&](const FileEdit& edit) { return other.edit_of(edit.name) != nullptr; });
}

Role LogEntry::highest_role() const {
  Role highest = Role::release_note;
  for (const auto& edit : edits) highest = std::max(highest, role_of(edit.path));
  return highest;
}

Log::Log(const git::Repository& repo, const git::Oid& last, const git::Oids& known,
         const git::Oids& other_line)
    : tip(last) {
  const git::Oids listed = git::commits_between(repo, last, known);
  std::set<git::Oid> unseen(listed.begin(), listed.end());
  const std::set<git::Oid> others(other_line.begin(), other_line.end());
  std::vector<git::Commit> line;
  for (git::Oid id = tip; unseen.erase(id) > 0;) {
    line.push_back(repo.objects().commit(id));
    if (!line.back().parents.empty()) id = line.back().parents[0];
  }
  for (; !line.empty(); line.pop_back()) {
    const git::Commit& commit = line.back();
    LogEntry entry{.change = change_of_commit(commit), .message = without_own_text(commit.message)};
    std::string author = commit.author;
    git::Oids foreign;
    for (git::Oids pending = commit.parents; !pending.empty() || !foreign.empty();) {
      const bool is_foreign = !foreign.empty() || others.contains(pending.back());
      git::Oids& queue = foreign.empty() ? pending : foreign;
      const git::Oid id = queue.back();
      queue.pop_back();
      if (unseen.erase(id) == 0) continue;
      const git::Commit inner = repo.objects().commit(id);
      append(is_foreign ? foreign : pending, inner.parents);
      if (is_foreign) {
        from_other_line_.emplace(id, entries.size());
        continue;
      }
      if (entry.merged.empty()) {
        author = inner.author;
        entry.merged_subject = inner.subject();
      }
      entry.merged.push_back(id);
      entry.message += "\n" + without_own_text(inner.message);
    }
    entry.author = name_in(author);
    entry.commit_time = commit.commit_time;
    entry.subject_number = entry.change.pr;
    entry.only_merges = commit.parents.size() > 1 && entry.merged.empty();
    add(std::move(entry));
  }
}

void Log::add(LogEntry entry) {
  for (const auto& id : entry.merged) by_commit_.emplace(id.hex(), entries.size());
  by_commit_.emplace(entry.id().hex(), entries.size());
  if (entry.stack) by_commit_[entry.stack->hex()] = entries.size();
  if (entry.change.pr) by_pull_[*entry.change.pr] = entries.size();
  if (entry.subject_number) by_subject_number_.emplace(*entry.subject_number, entries.size());
  entries.push_back(std::move(entry));
}

void Log::unfold(const git::Objects& objects, const git::Oid& merge) {
  by_commit_.clear();
  by_pull_.clear();
  by_subject_number_.clear();
  for (auto& entry : std::exchange(entries, {})) {
    if (entry.id() != merge) {
      add(std::move(entry));
      continue;
    }
    for (auto id = entry.merged.rbegin(); id != entry.merged.rend(); ++id) {
      const git::Commit commit = objects.commit(*id);
      if (commit.parents.size() > 1) continue;
      add({.change = change_of_commit(commit),
           .message = commit.message,
           .author = name_in(commit.author),
           .commit_time = commit.commit_time,
           .subject_number = pr_in_subject(commit.subject()),
           .stack = merge});
    }
  }
}

std::optional<size_t> Log::find_commit(const std::string& id) const {
  const auto found = by_commit_.lower_bound(id);
  return found != by_commit_.end() && found->first.starts_with(id) ? std::optional(found->second)
                                                                   : std::nullopt;
}

std::optional<size_t> Log::find_ancestor(const git::Oid& id) const {
  const auto found = from_other_line_.find(id);
  return found == from_other_line_.end() ? find_commit(id.hex()) : found->second;
}

std::optional<size_t> Log::find_pull(long number) const {
  const auto found = by_pull_.find(number);
  return found == by_pull_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<size_t> Log::find(const Reference& reference) const {
  return reference.pull ? find_pull(*reference.pull) : find_commit(reference.commit);
}

std::vector<size_t> Log::find_all(const Reference& reference) const {
  const auto last = find(reference);
  if (!last) return {};
  const auto is_named = [&](const LogEntry& entry) {
    return reference.pull ? entry.change.pr == reference.pull
                          : entry.stack && entry.stack->hex().starts_with(reference.commit);
  };
  // They stand together.
  std::vector<size_t> found{*last};
  while (found[0] > 0 && is_named(entries[found[0] - 1])) found.insert(found.begin(), found[0] - 1);
  return found;
}

std::set<size_t> Log::named_in(std::string_view text) const {
  std::set<size_t> named;
  for (const auto& reference : references_in(text)) {
    if (const auto entry = find(reference)) named.insert(*entry);
  }
  return named;
}

std::set<size_t> Log::all() const {
  std::set<size_t> places;
  for (size_t at = 0; at < entries.size(); ++at) places.insert(places.end(), at);
  return places;
}

size_t Log::count_lines() const {
  size_t count = 0;
  for (const auto& entry : entries) {
    for (const auto& edit : entry.edits) count += edit.lines.size();
  }
  return count;
}

void Log::assign_pull(size_t at, long number) {
  has_new_numbers_ = has_new_numbers_ || entries[at].change.pr != number;
  entries[at].change.pr = number;
  by_pull_[number] = at;
}

std::vector<size_t> Log::claimants_of(long number) const {
  std::vector<size_t> found;
  for (auto [one, end] = by_subject_number_.equal_range(number); one != end; ++one) {
    if (entries[one->second].subject_number) found.push_back(one->second);
  }
  return found;
}

void Log::settle_number(long number, const std::set<size_t>& owners, int64_t opened_at) {
  opened_at_[number] = opened_at;
  for (const size_t at : claimants_of(number)) {
    if (owners.contains(at) || entries[at].change.pr != number) continue;
    entries[at].change.pr.reset();
    has_new_numbers_ = true;
    if (find_pull(number) == at) by_pull_.erase(number);
  }
  for (const size_t at : owners) {
    if (entries[at].change.pr.value_or(number) == number) assign_pull(at, number);
  }
}

void Log::drop_number(size_t at) {
  LogEntry& entry = entries[at];
  if (entry.change.pr && find_pull(*entry.change.pr) == at) by_pull_.erase(*entry.change.pr);
  entry.change.pr = entry.subject_number = std::nullopt;
}

std::optional<size_t> Log::find_before(const Reference& reference, size_t from) const {
  if (const auto found = find(reference); found && *found < from) return found;
  const auto opened = reference.pull ? opened_at_.find(*reference.pull) : opened_at_.end();
  if (opened == opened_at_.end() || entries[from].commit_time >= opened->second) return std::nullopt;
  std::optional<size_t> found;
  for (const size_t at : claimants_of(opened->first)) {
    if (at < from) found = at;
  }
  return found;
}

void Log::link_fixes(const std::string& repository) {
  const bool is_stale = std::exchange(has_new_numbers_, false);
  if (std::exchange(has_linked_fixes_, true) && !is_stale) return;
  if (is_stale) link_reverts();
  for (size_t at = 0; at < entries.size(); ++at) {
    LogEntry& entry = entries[at];
    entry.fixes.clear();
    for (const auto& reference : fixed_by(entry.message)) {
      if (!reference.is_in(repository) ||
          (reference.pull && (reference.pull == entry.change.pr || reference.pull == entry.subject_number)))
        continue;
      const auto earlier = find_before(reference, at);
      // The revert of a fix quotes its title.
      const auto fixed_it = [&](size_t reverted) { return has(entries[reverted].fixes, *earlier); };
      if (earlier && std::none_of(entry.all_reverted.begin(), entry.all_reverted.end(), fixed_it))
        add_once(entry.fixes, *earlier);
      // A number that is not in this log is most likely an issue's.
      if (!reference.pull && !find(reference) && !parse_number(reference.commit))
        entry.fixes_older = reference.commit;
    }
  }
}

std::set<size_t> Log::with_related(std::set<size_t> changes) const {
  for (size_t count = 0; std::exchange(count, changes.size()) != changes.size();) {
    for (size_t at = 0; at < entries.size(); ++at) {
      const auto link = [&](size_t earlier) {
        if (changes.contains(at) || changes.contains(earlier)) changes.insert({at, earlier});
      };
      for (const size_t earlier : entries[at].undone()) link(earlier);
      for (const size_t earlier : entries[at].fixes) link(earlier);
      if (entries[at].relands) link(*entries[at].relands);
    }
  }
  return changes;
}

}  // namespace backhaul::history
