#include "pick/prerequisites.hpp"

#include <fmt/format.h>

#include "pick/inference.hpp"
#include "pick/line_history.hpp"
#include "pick/path_rules.hpp"

namespace backhaul::pick {
namespace {

constexpr size_t max_prerequisites = 20;
/// Nobody backports a larger change for the sake of another, and trying one takes seconds.
constexpr size_t max_files = 300;
/// A set that git alone applies needs no review, so it is preferred while it is this small.
constexpr size_t max_without_inference = 4;
constexpr std::chrono::seconds search_time{6};

struct GaveUp {
  std::string why;
};

/// Adds, for each conflict, the latest missing commit that wrote the contested lines, until all applies.
class Search {
public:
  Search(const Context& context, const git::Oids& wanted, const git::Oid& fork)
      : context_(context),
        objects_(context.repo.objects()),
        wanted_(wanted),
        history_(context.repo, fork, wanted) {}

  Prerequisites run() {
    try {
      return pruned(gather(context_.infer ? max_without_inference : max_prerequisites));
    } catch (const GaveUp&) {
      if (!context_.infer) throw;
    }
    infers_ = true;
    return pruned(gather(max_prerequisites));
  }

private:
  struct Stop {
    git::Commit commit;
    std::vector<git::Conflict> conflicts;
  };

  void check_time() const {
    if (std::chrono::steady_clock::now() > deadline_) throw GaveUp{"its time ran out"};
  }

  git::Oids gather(size_t most) {
    git::Oids chosen;
    while (const auto stop = trial(chosen)) {
      const git::Oids tried = chosen;
      const auto eligible = [&](const git::Oid& id) {
        return !has(tried, id) && !has(wanted_, id) && !is_backported(id);
      };
      for (const auto& conflict : stop->conflicts) {
        const auto found = history_.culprit(stop->commit, conflict, eligible, [&] { check_time(); });
        // Another file's commit can settle a rename, but never lines that it does not touch.
        if (!found && conflict.kind == git::ConflictKind::content)
          throw GaveUp{explain(stop->commit, conflict.path)};
        if (found) choose(*found, chosen);
        if (chosen.size() > most) throw GaveUp{fmt::format("it would take more than {} changes", most)};
      }
      if (chosen == tried) throw GaveUp{explain(stop->commit, stop->conflicts[0].path)};
    }
    return history_.in_order(chosen);
  }

  void choose(const git::Oid& id, git::Oids& chosen) const {
    const git::Commit commit = objects_.commit(id);
    const size_t files = objects_.diff(objects_.parent_tree(commit), commit.tree).size();
    if (files > max_files)
      throw GaveUp{fmt::format("it seems to need {}, which changes {} files", id.brief(), files)};
    add_once(chosen, id);
  }

  [[nodiscard]] std::string explain(const git::Commit& commit, const std::string& path) const {
    const std::string reason = "no earlier change on the source explains the conflict in " + path;
    return has(wanted_, commit.id) ? reason
                                   : fmt::format("it seems to need {}, but {}", commit.id.brief(), reason);
  }

  /// Dropping one can free another, so this goes newest first, and again until none can go.
  Prerequisites pruned(git::Oids chosen) {
    try {
      for (size_t before = 0; std::exchange(before, chosen.size()) != chosen.size();) {
        for (size_t i = chosen.size(); i-- > 0;) {
          git::Oids fewer = chosen;
          fewer.erase(fewer.begin() + static_cast<long>(i));
          if (!trial(fewer)) chosen = fewer;
        }
      }
    } catch (const GaveUp&) {
      return {chosen, "these changes are enough, but there was no time to check that each is needed"};
    }
    return {chosen};
  }

  /// A pick that left a part out is as much of a change as the target is going to get.
  bool is_backported(const git::Oid& id) {
    const auto [known, fresh] = backported_.try_emplace(id, false);
    if (fresh && context_.holder_of)
      known->second = context_.holder_of(id, false) || context_.pick_on(context_.branch.name, id);
    return known->second;
  }

  const Attempt& attempt(const git::Commit& commit, const git::Oid& onto) {
    const git::Sides sides{objects_.parent_tree(commit), onto, commit.tree};
    const auto [plain, untried] = attempts_.try_emplace({commit.id, onto, false});
    if (untried) plain->second = merge_by_rules(context_, sides);
    if (!plain->second.conflicts.empty() && is_backported(commit.id)) plain->second = {onto};
    if (!infers_ || plain->second.conflicts.empty()) return plain->second;
    const auto [inferred, fresh] = attempts_.try_emplace({commit.id, onto, true}, plain->second);
    if (fresh && plain->second.conflicts.size() <= max_prerequisites) {
      check_time();
      follow_folders(context_, sides, inferred->second);
      infer_conflicts(context_, commit, onto, inferred->second, [&] { check_time(); });
    }
    return inferred->second;
  }

  std::optional<Stop> trial(git::Oids commits) {
    append(commits, wanted_);
    git::Oid tree = objects_.tree_of(context_.base);
    for (const auto& id : history_.in_order(commits)) {
      check_time();
      const git::Commit commit = objects_.commit(id);
      const Attempt& made = attempt(commit, tree);
      if (!made.conflicts.empty()) return Stop{commit, made.conflicts};
      tree = made.tree;
    }
    return std::nullopt;
  }

  const Context& context_;
  const git::Objects& objects_;
  const git::Oids& wanted_;
  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + search_time;
  LineHistory history_;
  bool infers_ = false;
  std::map<git::Oid, bool> backported_;
  /// By the commit, the tree that it goes onto, and whether inference had a go.
  std::map<std::tuple<git::Oid, git::Oid, bool>, Attempt> attempts_;
};

}  // namespace

Prerequisites find_prerequisites(const Context& context, const git::Oids& wanted) {
  const auto fork = context.origin.connect({context.base, wanted.back()});
  if (!fork) return {.why_none = "this clone has no history that the source and the target share"};
  try {
    return Search(context, wanted, *fork).run();
  } catch (const GaveUp& gave_up) {
    return {.why_none = gave_up.why};
  }
}

}  // namespace backhaul::pick
