#include "backport/prerequisites.hpp"

#include <fmt/format.h>

#include "pick/inference.hpp"
#include "pick/line_history.hpp"
#include "pick/path_rules.hpp"

namespace backhaul::backport {
namespace {

constexpr size_t max_prerequisites = 20;
/// Nobody backports a larger change for the sake of another, and trying one takes seconds.
constexpr size_t max_files = 300;
/// A set that git alone applies needs no review, so it is preferred while it is this small.
constexpr size_t max_without_inference = 4;
/// The search ends after so much work, where comparing or merging one file counts as one.
constexpr size_t max_work = 2500;
constexpr size_t work_of_running_git = 8;

struct GaveUp {
  std::string why;
};

/// Adds, for each conflict, the latest missing commit that wrote the contested lines, until all applies.
class Search {
public:
  Search(const pick::Context& context, history::BranchHistory& history, const git::Oids& wanted,
         const git::Oid& fork)
      : context_(context),
        objects_(context.repo.objects()),
        history_(history),
        wanted_(wanted),
        lines_(context.repo, fork, wanted) {}

  /// The changes on their way that wrote the contested lines. What they need in turn is for their own
  /// backports to settle, and what is left of the conflict shows only once they have landed.
  git::Oids gather_coming(const IsComing& is_coming) {
    git::Oids chosen;
    for (size_t before = SIZE_MAX; std::exchange(before, chosen.size()) != chosen.size();) {
      const auto stop = trial(chosen);
      const git::Oids tried = chosen;
      const auto eligible = [&](const git::Oid& id) {
        return !has(tried, id) && !has(wanted_, id) && is_coming(change_of_commit(objects_.commit(id))) &&
               !is_backported(id);
      };
      for (const auto& conflict : stop ? stop->conflicts : std::vector<git::Conflict>()) {
        if (const auto found = lines_.culprit(stop->commit, conflict, eligible, [&] { spend(1); }))
          add_once(chosen, *found);
      }
    }
    return lines_.in_order(chosen);
  }

  Needed run() {
    try {
      return pruned(gather(context_.infer ? max_without_inference : max_prerequisites));
    } catch (const GaveUp&) {
      if (!context_.infer) throw;
    }
    infers_ = true;
    return pruned(gather(max_prerequisites));
  }

private:
  struct Halt {
    git::Commit commit;
    std::vector<git::Conflict> conflicts;
  };

  void spend(size_t work) {
    work_ += work;
    if (work_ > max_work) throw GaveUp{"it had tried as many merges as it may"};
  }

  git::Oids gather(size_t most) {
    git::Oids chosen;
    while (const auto stop = trial(chosen)) {
      const git::Oids tried = chosen;
      const auto eligible = [&](const git::Oid& id) {
        return !has(tried, id) && !has(wanted_, id) && !is_backported(id);
      };
      for (const auto& conflict : stop->conflicts) {
        const auto found = lines_.culprit(stop->commit, conflict, eligible, [&] { spend(1); });
        // Another file's commit can settle a rename, but never lines that it does not touch.
        if (!found && conflict.kind == git::ConflictKind::content)
          throw GaveUp{explain(stop->commit, conflict.path)};
        if (found) choose(*found, chosen);
        if (chosen.size() > most) throw GaveUp{fmt::format("it would take more than {} changes", most)};
      }
      if (chosen == tried) throw GaveUp{explain(stop->commit, stop->conflicts[0].path)};
    }
    return lines_.in_order(chosen);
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
  Needed pruned(git::Oids chosen) {
    try {
      for (size_t before = 0; std::exchange(before, chosen.size()) != chosen.size();) {
        for (size_t i = chosen.size(); i-- > 0;) {
          git::Oids fewer = chosen;
          fewer.erase(fewer.begin() + static_cast<long>(i));
          if (!trial(fewer)) chosen = fewer;
        }
      }
    } catch (const GaveUp&) {
      return {chosen, "these changes are enough, but it was too much work to check that each is needed"};
    }
    return {chosen};
  }

  /// A pick that left a part out is as much of a change as the target is going to get.
  bool is_backported(const git::Oid& id) {
    const auto [known, fresh] = backported_.try_emplace(id, false);
    if (fresh) known->second = history_.has_picked(id);
    return known->second;
  }

  const pick::Attempt& attempt(const git::Commit& commit, const git::Oid& onto) {
    const git::Sides sides{objects_.parent_tree(commit), onto, commit.tree};
    if (!attempts_.contains({commit.id, onto, false}))
      spend(work_of_running_git + objects_.diff(sides.base, sides.source).size());
    const auto [plain, untried] = attempts_.try_emplace({commit.id, onto, false});
    if (untried) plain->second = pick::merge_by_rules(context_, sides);
    if (!plain->second.conflicts.empty() && is_backported(commit.id)) plain->second = {onto};
    if (!infers_ || plain->second.conflicts.empty()) return plain->second;
    const auto [inferred, fresh] = attempts_.try_emplace({commit.id, onto, true}, plain->second);
    if (fresh && plain->second.conflicts.size() <= max_prerequisites) {
      pick::follow_folders(context_, sides, inferred->second);
      pick::infer_conflicts(context_, commit, onto, inferred->second, [&] { spend(work_of_running_git); });
    }
    return inferred->second;
  }

  std::optional<Halt> trial(git::Oids commits) {
    append(commits, wanted_);
    git::Oid tree = objects_.tree_of(context_.base);
    for (const auto& id : lines_.in_order(commits)) {
      const git::Commit commit = objects_.commit(id);
      const pick::Attempt& made = attempt(commit, tree);
      if (!made.conflicts.empty()) return Halt{commit, made.conflicts};
      tree = made.tree;
    }
    return std::nullopt;
  }

  const pick::Context& context_;
  const git::Objects& objects_;
  history::BranchHistory& history_;
  const git::Oids& wanted_;
  size_t work_ = 0;
  pick::LineHistory lines_;
  bool infers_ = false;
  std::map<git::Oid, bool> backported_;
  /// By the commit, the tree that it goes onto, and whether inference had a go.
  std::map<std::tuple<git::Oid, git::Oid, bool>, pick::Attempt> attempts_;
};

}  // namespace

Needed find_needed(const pick::Context& context, history::BranchHistory& history, const git::Oids& wanted,
                   const IsComing& is_coming) {
  const auto fork = context.origin.connect({context.base, wanted.back()});
  if (!fork) return {.why_none = "this clone has no history that the source and the target share"};
  try {
    Search search(context, history, wanted, *fork);
    const git::Oids coming = search.gather_coming(is_coming);
    return coming.empty() ? search.run() : Needed{coming};
  } catch (const GaveUp& gave_up) {
    return {.why_none = gave_up.why};
  }
}

git::Oids search_prerequisites(const pick::Context& context, history::BranchHistory& history,
                               const Plan& plan, const Candidate& candidate,
                               const std::vector<concerns::MissingName>& missing, Strings& warnings) {
  if (!candidate.has_conflicts() && missing.empty()) return {};
  git::Oids wanted = commits_of(plan.sources);
  if (candidate.has_conflicts()) wanted.resize(wanted.size() - candidate.work.remaining.size() + 1);
  context.repo.progress().tick("looking for prerequisites");
  git::Oids definers;
  Needed found;
  try {
    definers = concerns::find_definers(context, wanted, missing);
    wanted.insert(wanted.begin(), definers.begin(), definers.end());
    const auto is_open = [&](const Change& change) { return history.open_backport(change).has_value(); };
    if (candidate.has_conflicts() || !definers.empty())
      found = find_needed(context, history, wanted, is_open);
  } catch (const Error& error) {
    found.why_none = error.what();
  }
  context.repo.progress().tick("");
  if (!found.why_none.empty()) add_once(warnings, "the search for prerequisites gave up: " + found.why_none);
  append(found.commits, definers);
  return found.commits;
}

}  // namespace backhaul::backport
