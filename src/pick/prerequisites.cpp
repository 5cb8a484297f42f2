#include "pick/prerequisites.hpp"

#include <fmt/core.h>

#include "git/line_diff.hpp"
#include "pick/path_rules.hpp"

namespace backhaul::pick {
namespace {

constexpr size_t max_prerequisites = 20;
constexpr std::chrono::seconds search_time{8};

using Ranges = std::vector<git::LineRange>;

struct GaveUp {
  std::string why;
};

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

/// Adds, for each conflict, the latest missing commit that wrote the contested lines, until all applies.
class Search {
public:
  Search(const Context& context, const git::Oids& wanted, const git::Oid& fork)
      : context_(context), objects_(context.repo.objects()), wanted_(wanted), fork_(fork) {
    const git::Call walk{{"rev-list", "--first-parent", "--reverse", wanted.back().hex(), "^" + fork.hex()}};
    for (const auto& id : context.repo.run_for_ids(walk)) position_.emplace(id, position_.size());
    for (const auto& id : wanted) position_.emplace(id, position_.size());
  }

  git::Oids run() {
    git::Oids chosen;
    while (const auto stop = trial(chosen)) {
      const size_t before = chosen.size();
      for (const auto& conflict : stop->conflicts) {
        if (const auto found = culprit(stop->commit, conflict, chosen)) chosen.push_back(*found);
      }
      if (chosen.size() == before) {
        throw GaveUp{fmt::format("no earlier change on the source explains the conflict in {}",
                                 stop->conflicts[0].path)};
      }
      if (chosen.size() > max_prerequisites)
        throw GaveUp{fmt::format("it would take more than {} changes", max_prerequisites)};
    }
    // Dropping one can free another that only it needed, so go newest first.
    chosen = in_order(chosen);
    for (size_t i = chosen.size(); i-- > 0;) {
      git::Oids fewer = chosen;
      fewer.erase(fewer.begin() + static_cast<long>(i));
      if (!trial(fewer)) chosen = fewer;
    }
    return chosen;
  }

private:
  struct Stop {
    git::Commit commit;
    std::vector<git::Conflict> conflicts;
  };

  void check_time() const {
    if (std::chrono::steady_clock::now() > deadline_) throw GaveUp{"its time ran out"};
  }

  [[nodiscard]] git::Oids in_order(git::Oids commits) const {
    std::sort(commits.begin(), commits.end(),
              [&](const auto& a, const auto& b) { return position_.at(a) < position_.at(b); });
    return commits;
  }

  std::optional<Stop> trial(git::Oids commits) {
    append(commits, wanted_);
    git::Oid tree = objects_.tree_of(context_.base);
    for (const auto& id : in_order(commits)) {
      check_time();
      const git::Commit commit = objects_.commit(id);
      auto known = attempts_.find({id, tree});
      if (known == attempts_.end()) {
        known = attempts_
                    .emplace(std::pair(id, tree),
                             merge_by_rules(context_, {objects_.parent_tree(commit), tree, commit.tree}))
                    .first;
      }
      if (!known->second.conflicts.empty()) return Stop{commit, known->second.conflicts};
      tree = known->second.tree;
    }
    return std::nullopt;
  }

  /// The conflict is named by the target's path, which a rename may have made another than the source's.
  [[nodiscard]] std::string source_path(const git::Commit& commit, const git::Conflict& conflict) const {
    const auto changes = objects_.diff(objects_.parent_tree(commit), commit.tree);
    std::string path = conflict.path;
    for (const auto& change : changes) {
      if (change.path == conflict.path && change.before) return change.path;
      if (conflict.base && change.before == conflict.base) path = change.path;
    }
    return path;
  }

  std::optional<git::Oid> culprit(const git::Commit& stopped, const git::Conflict& conflict,
                                  const git::Oids& chosen) {
    const std::string path = source_path(stopped, conflict);
    const bool by_lines = conflict.base && conflict.target && conflict.source;
    Ranges ranges = by_lines ? contested_lines(objects_, conflict) : Ranges{};
    const auto [entry, fresh] = history_.try_emplace(path);
    if (fresh) {
      entry->second = context_.repo.run_for_ids(
          {{"rev-list", "--first-parent", wanted_.back().hex(), "^" + fork_.hex(), "--", path}});
    }
    for (const auto& id : entry->second) {
      if (position_.at(id) >= position_.at(stopped.id)) continue;
      check_time();
      const git::Commit commit = objects_.commit(id);
      const auto before = objects_.leaf(objects_.parent_tree(commit), path);
      // Where the target lacks the file, the commit that added it comes first.
      bool responsible = conflict.target || !before;
      if (!ranges.empty()) {
        responsible = trace_back(ranges, git::diff_lines(objects_.content(before),
                                                         objects_.content(objects_.leaf(commit.tree, path))));
      }
      if (responsible && !has(chosen, id) && !has(wanted_, id)) return id;
    }
    return std::nullopt;
  }

  const Context& context_;
  const git::Objects& objects_;
  const git::Oids& wanted_;
  git::Oid fork_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + search_time;
  std::map<git::Oid, size_t> position_;
  std::map<std::string, git::Oids> history_;
  std::map<std::pair<git::Oid, git::Oid>, Attempt> attempts_;
};

}  // namespace

Prerequisites find_prerequisites(const Context& context, const git::Oids& wanted) {
  const auto fork = context.origin.connect({context.base, wanted.back()});
  if (!fork) return {.why_none = "this clone has no history that the source and the target share"};
  try {
    return {Search(context, wanted, *fork).run()};
  } catch (const GaveUp& gave_up) {
    return {.why_none = gave_up.why};
  }
}

}  // namespace backhaul::pick
