#include "pick/line_history.hpp"

#include "git/line_diff.hpp"

namespace backhaul::pick {
namespace {

using Ranges = std::vector<git::LineRange>;

bool touches_any(const git::LineRange& range, const Ranges& others) {
  return std::any_of(others.begin(), others.end(), [&](const auto& other) { return range.touches(other); });
}

/// The stretches of the base that the target has differently and that the change runs into.
Ranges contested_lines(const git::Objects& objects, const git::Conflict& conflict) {
  const std::string base = objects.content(conflict.base);
  Ranges edited;
  for (const auto& hunk : git::diff_lines(base, objects.content(conflict.source)))
    edited.push_back(hunk.before);
  Ranges contested;
  for (const auto& hunk : git::diff_lines(base, objects.content(conflict.target))) {
    if (touches_any(hunk.before, edited)) contested.push_back(hunk.before);
  }
  return contested;
}

/// Moves `ranges` to where they were before `hunks`, and says whether those changed any of them.
bool trace_back(Ranges& ranges, const std::vector<git::Hunk>& hunks) {
  bool changed = false;
  for (auto& range : ranges) {
    git::LineRange earlier = range;
    for (const auto& hunk : hunks) {
      const long shift = hunk.before.end - hunk.after.end;
      if (hunk.after.touches(range)) {
        changed = true;
        if (hunk.after.start <= range.start) earlier.start = hunk.before.start;
        earlier.end = std::max(range.end, hunk.after.end) + shift;
      } else if (hunk.after.end < range.start) {
        earlier = {range.start + shift, range.end + shift};
      }
    }
    range = earlier;
  }
  return changed;
}

/// The conflict is named by the target's path, which a rename may have made another than the source's.
std::string path_on_source(const git::Objects& objects, const git::Commit& commit,
                           const git::Conflict& conflict) {
  const git::Oid before = objects.parent_tree(commit);
  if (objects.leaf(before, conflict.path)) return conflict.path;
  for (const auto& change : objects.diff(before, commit.tree)) {
    if (conflict.base && change.before == conflict.base) return change.path;
  }
  return conflict.path;
}

}  // namespace

LineHistory::LineHistory(const git::Repository& repo, const git::Oid& fork, const git::Oids& wanted)
    : objects_(repo.objects()) {
  const git::Call walk{{"rev-list", "--first-parent", "--reverse", "--no-commit-header", "--format=%H%n%T",
                        wanted.back().hex(), "^" + fork.hex()}};
  const git::Oids ids = repo.run_for_ids(walk);
  trees_.push_back(objects_.tree_of(fork));
  for (size_t i = 0; i + 1 < ids.size(); i += 2) {
    position_.emplace(ids[i], commits_.size());
    commits_.push_back(ids[i]);
    trees_.push_back(ids[i + 1]);
  }
  // A fork that came in by a merge is not the first commit's parent.
  const git::Oids parents = commits_.empty() ? git::Oids{} : objects_.commit(commits_[0]).parents;
  if (!parents.empty() && objects_.has(parents[0])) trees_[0] = objects_.tree_of(parents[0]);
  for (const auto& id : wanted) position_.emplace(id, position_.size());
}

git::Oids LineHistory::in_order(git::Oids commits) const {
  std::sort(commits.begin(), commits.end(),
            [&](const auto& a, const auto& b) { return position_.at(a) < position_.at(b); });
  return commits;
}

std::optional<git::Entry> LineHistory::entry_after(size_t count, const std::string& path) {
  std::optional<git::Entry> entry = git::Entry{git::Entry::tree_mode, trees_[count]};
  for (const auto& name : split(path, '/')) {
    if (!entry || !entry->is_tree()) return std::nullopt;
    const auto [child, fresh] = children_.try_emplace({entry->id, name});
    if (fresh) child->second = objects_.entry(entry->id, name);
    entry = child->second;
  }
  return entry;
}

std::optional<git::Oid> LineHistory::culprit(const git::Commit& stopped, const git::Conflict& conflict,
                                             const std::function<bool(const git::Oid&)>& eligible,
                                             const std::function<void()>& tick) {
  const std::string path = path_on_source(objects_, stopped, conflict);
  const bool by_lines = conflict.base && conflict.target && conflict.source;
  Ranges ranges = by_lines ? contested_lines(objects_, conflict) : Ranges{};
  size_t count = std::min(position_.at(stopped.id), commits_.size());
  for (auto after = entry_after(count, path); count-- > 0;) {
    const auto before = entry_after(count, path);
    if (before == after) continue;
    tick();
    // Where the target lacks the file, the commit that added it comes first.
    const bool responsible =
        ranges.empty()
            ? conflict.target || !before
            : trace_back(ranges, git::diff_lines(objects_.content(before), objects_.content(after)));
    if (responsible && eligible(commits_[count])) return commits_[count];
    after = before;
  }
  return std::nullopt;
}

std::optional<git::Oid> LineHistory::introduced(
    const git::Oid& last, const std::string& path,
    const std::function<bool(const std::optional<git::Entry>&)>& holds) {
  const size_t end = std::min(position_.at(last), commits_.size());
  std::vector<git::FileChange> versions;
  git::Oids authors;
  for (size_t count = end; count-- > 0;) {
    git::FileChange change{path, entry_after(count, path), entry_after(count + 1, path)};
    if (change.before == change.after) continue;
    versions.push_back(std::move(change));
    authors.push_back(commits_[count]);
  }
  objects_.prefetch(versions);
  if (versions.empty() || !holds(versions[0].after)) return std::nullopt;
  for (size_t i = 0; i < versions.size(); ++i) {
    if (!holds(versions[i].before)) return authors[i];
  }
  return std::nullopt;
}

}  // namespace backhaul::pick
