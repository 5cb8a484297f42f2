#include "backport/compose.hpp"

#include <fmt/format.h>

#include "git/line_diff.hpp"
#include "steps/generate.hpp"

namespace backhaul::backport {
namespace {

Strings paths_changed_by(const git::Objects& objects, const git::Oids& commits) {
  Strings paths;
  for (const auto& id : commits) {
    const git::Commit commit = objects.commit(id);
    append(paths, objects.changed_paths(objects.parent_tree(commit), commit.tree));
  }
  return paths;
}

std::string lines_in(const std::vector<std::string_view>& lines, git::LineRange range) {
  return range.start == range.end ? "" : std::string(lines[range.start].begin(), lines[range.end - 1].end());
}

/// Each marked conflict of a file beside what it became.
std::vector<Excerpt> excerpts_of(const std::string& marked, const std::string& settled) {
  static const Pattern conflict(
      R"((?ms)^<{7,} [^\n]*\n(.*?)(?:^\|{7,}[^\n]*\n(.*?))?^={7,}\r?\n(.*?)^>{7,} [^\n]*\n)");
  // With each conflict as one line that occurs nowhere else, the hunk that replaces it is its outcome.
  std::string outline;
  std::vector<std::pair<long, Excerpt>> places;
  const char* copied = marked.data();
  long line = 0;
  for (const auto& found : conflict.find_all(marked)) {
    line += std::count(copied, found[0].data(), '\n');
    outline.append(copied, found[0].data()).append("<<<<<<<\n");
    places.push_back({line++, {std::string(found[2]), std::string(found[1]), std::string(found[3])}});
    copied = found[0].end();
  }
  outline.append(copied, marked.data() + marked.size());
  const auto lines = split_lines(settled);
  std::vector<Excerpt> excerpts;
  for (const auto& hunk : git::diff_lines(outline, settled)) {
    for (auto& [at, excerpt] : places) {
      if (at < hunk.before.start || at >= hunk.before.end) continue;
      excerpt.result = lines_in(lines, hunk.after);
      excerpts.push_back(std::move(excerpt));
    }
  }
  return excerpts;
}

/// Chooses the generated files that are held back from the merge: those whose generator will run.
void choose_regenerated(const pick::Context& context, const Options& options, StepSource* steps,
                        Candidate& candidate) {
  if (context.branch.steps.generate.empty()) return;
  const Strings touched = paths_changed_by(context.repo.objects(), candidate.work.remaining);
  for (const auto& step : context.branch.steps.generate) {
    const bool touches_outputs = std::any_of(
        touched.begin(), touched.end(), [&](const auto& path) { return any_matches(step.outputs, path); });
    const bool can_run = !options.no_steps && !step.run.empty();
    if (can_run && (steps == nullptr || !touches_outputs || steps->will_run(step))) {
      append(candidate.regenerated, step.outputs);
    } else if (touches_outputs) {
      candidate.warnings.push_back(
          fmt::format("generator '{}' did not run, so its outputs are merged as text", step.name));
    } else if (!step.run.empty() && steps::is_triggered(step, touched)) {
      candidate.warnings.push_back(
          fmt::format("generator '{}' did not run, so its outputs may be stale", step.name));
    }
  }
}

/// Whether the target's path rules dropped every file that the changes touch.
bool is_ruled_out(const git::Objects& objects, const Result& result) {
  std::set<std::string> dropped;
  for (const auto& one : result.resolutions) {
    if (one.rule == Rule::skip || !one.dropped.empty()) dropped.insert(one.path);
  }
  const Strings touched = paths_changed_by(objects, commits_of(result.sources));
  return !touched.empty() && std::all_of(touched.begin(), touched.end(),
                                         [&](const auto& path) { return dropped.contains(path); });
}

}  // namespace

pick::Context context_for(git::Clone& clone, const policy::Policy& policy, const Options& options,
                          const std::string& target, const git::Oid& base, Globs regenerated) {
  return {.repo = clone.repo(),
          .origin = clone.origin(),
          .policy = policy,
          .branch = policy.branch(target),
          .base = base,
          .source = policy.source,
          .regenerated = std::move(regenerated),
          .reuse = policy.resolve.reuse,
          .infer = policy.resolve.infer && options.infer};
}

Candidate compose(pick::Context context, const Options& options, const Plan& plan, StepSource* steps) {
  Candidate candidate{context.base,
                      {.head = context.base,
                       .remaining = commits_of(plan.sources),
                       .resolutions = plan.resolutions,
                       .signoff = options.signoff || context.policy.signoff}};
  pick::Composition& work = candidate.work;
  if (plan.tree) {
    if (plan.tree != context.repo.objects().tree_of(work.head))
      work.head = pick::commit_own_work(context.repo, work.head, *plan.tree, plan.title, work.signoff);
    return candidate;
  }
  choose_regenerated(context, options, steps, candidate);
  context.regenerated = candidate.regenerated;
  pick::compose(context, work);
  return candidate;
}

Candidate settle(const pick::Context& context, Candidate candidate, const git::Edits& files, Rule rule) {
  git::Objects& objects = context.repo.objects();
  pick::Composition& work = candidate.work;
  for (const auto& conflict : work.conflicts) {
    const std::string marked = objects.content(objects.leaf(work.marked_tree, conflict.path));
    const auto settled = files.find(conflict.path);
    work.resolutions.push_back(
        {.path = conflict.path,
         .rule = rule,
         .needs_review = true,
         .detail = git::conflict_kind_name(conflict.kind) + " conflict",
         .excerpts =
             excerpts_of(marked, settled == files.end() ? marked : objects.content(settled->second))});
  }
  const git::Oid tree = objects.edit_tree(work.marked_tree, files);
  if (rule == Rule::resolver) candidate.resolver_trees[work.remaining[0]] = tree;
  pick::resume(context, work, tree);
  return candidate;
}

Candidate run_resolver(const pick::Context& context, Candidate candidate, StepSource& steps) {
  while (candidate.has_conflicts()) {
    const StepSource::Resolved resolved = steps.resolve(candidate.work);
    candidate.steps = resolved.steps;
    if (!resolved.files) break;
    candidate = settle(context, std::move(candidate), *resolved.files, Rule::resolver);
  }
  return candidate;
}

Result with_candidate(const git::Objects& objects, Result result, const Candidate& candidate) {
  const pick::Composition& work = candidate.work;
  result.resolutions = work.resolutions;
  result.conflicts = work.conflicts;
  result.unpicked = work.remaining;
  result.steps = candidate.steps;
  for (const auto& warning : candidate.warnings) add_once(result.warnings, warning);
  for (const auto& one : result.resolutions) {
    if (one.rule == Rule::already_picked) add_once(result.warnings, one.detail);
  }
  const bool changes_nothing =
      work.held.empty() && objects.tree_of(work.head) == objects.tree_of(candidate.base);
  if (candidate.has_conflicts()) {
    result.status = Status::conflict;
  } else if (result.sources.empty() || !changes_nothing) {
    if (work.head != candidate.base) result.head = work.head;
    result.status = result.needs_review() ? Status::resolved : Status::clean;
  } else if (is_ruled_out(objects, result)) {
    result.status = Status::skipped;
    result.warnings.push_back(
        fmt::format("the path rules of {} leave nothing of this change", result.target));
  } else {
    result.status = candidate.by_person ? Status::skipped : Status::present;
  }
  return result;
}

}  // namespace backhaul::backport
