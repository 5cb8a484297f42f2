#include "pipeline/compose_stage.hpp"

#include <fmt/format.h>

#include "git/line_diff.hpp"
#include "pick/landing_order.hpp"
#include "pick/prerequisites.hpp"
#include "pick/presence.hpp"
#include "pipeline/changes.hpp"
#include "pipeline/naming.hpp"
#include "steps/generate.hpp"
#include "steps/resolver.hpp"

namespace backhaul::pipeline {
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

/// Starts again with the prerequisites among the sources. The branch keeps its name.
void include_prerequisites(Session& session, const Options& options, Job& job, steps::Runner& runner) {
  for (Change change : job.result.prerequisites) {
    attach_pull(session, change);
    job.result.sources.push_back(std::move(change));
  }
  pick::sort_by_landing(session.repo(), session.origin(), job.result.sources);
  job.work = {
      .head = *job.result.base, .remaining = commits_of(job.result.sources), .signoff = job.work.signoff};
  name_backport(session, job);
  choose_regenerated(session, options, job, &runner);
  pick::compose(context_of(session, options, job), job.work);
}

void run_resolver(const pick::Context& context, Job& job, steps::Runner& runner) {
  while (!job.work.conflicts.empty()) {
    runner.move_to(context.repo.objects().write_carrier(job.work.marked_tree, {job.work.head}, "conflicts"));
    const auto resolved = steps::run_resolver(runner, context.policy.resolve, job.work.conflicts,
                                              job.work.remaining[0], job.work.head);
    std::erase_if(job.result.steps, [](const StepResult& step) { return step.kind == StepKind::resolve; });
    job.result.steps.push_back(resolved.result);
    if (resolved.result.status != StepStatus::passed) return;
    settle_conflict(context, job, resolved.files, Rule::resolver);
  }
}

}  // namespace

void note_prerequisites(Session& session, const pick::Context& context, Job& job) {
  git::Oids wanted = commits_of(job.result.sources);
  wanted.resize(wanted.size() - job.work.remaining.size() + 1);
  session.progress().tick("looking for prerequisites");
  pick::Prerequisites found;
  try {
    found = pick::find_prerequisites(context, wanted);
  } catch (const Error& error) {
    found.why_none = error.what();
  }
  session.progress().tick("");
  if (!found.why_none.empty())
    job.result.warnings.push_back("the search for prerequisites gave up: " + found.why_none);
  for (const auto& id : found.commits) {
    Change change = change_of_commit(session.objects().commit(id));
    if (!change.pr) attach_pull(session, change);
    job.result.prerequisites.push_back(std::move(change));
  }
}

void choose_regenerated(Session& session, const Options& options, Job& job, steps::Runner* runner) {
  const auto generators = session.policy().branch(job.result.target).steps.generate;
  if (generators.empty()) return;
  job.regenerated.clear();
  const Strings touched = paths_changed_by(session.objects(), commits_of(job.result.sources));
  const bool runs_here = runner != nullptr && options.hand_off.empty();
  for (const auto& step : generators) {
    const bool touches_outputs = std::any_of(
        touched.begin(), touched.end(), [&](const auto& path) { return any_matches(step.outputs, path); });
    const bool runs =
        !options.no_steps && !step.run.empty() && !(runs_here && touches_outputs && runner->obstacle(step));
    if (runs) {
      append(job.regenerated, step.outputs);
    } else if (touches_outputs) {
      add_once(job.result.warnings,
               fmt::format("generator '{}' did not run, so its outputs are merged as text", step.name));
    } else if (options.no_steps && !step.run.empty() && steps::is_triggered(step, touched)) {
      add_once(job.result.warnings,
               fmt::format("generator '{}' did not run, so its outputs may be stale", step.name));
    }
  }
}

void settle_conflict(const pick::Context& context, Job& job, const git::Edits& files, Rule rule) {
  git::Objects& objects = context.repo.objects();
  for (const auto& conflict : job.work.conflicts) {
    const std::string marked = objects.content(objects.leaf(job.work.marked_tree, conflict.path));
    const auto settled = files.find(conflict.path);
    job.work.resolutions.push_back(
        {.path = conflict.path,
         .rule = rule,
         .needs_review = true,
         .detail = git::conflict_kind_name(conflict.kind) + " conflict",
         .excerpts =
             excerpts_of(marked, settled == files.end() ? marked : objects.content(settled->second))});
  }
  pick::resume(context, job.work, objects.edit_tree(job.work.marked_tree, files));
}

void record_composition(Session& session, const Options& options, Job& job) {
  Result& result = job.result;
  result.resolutions = job.work.resolutions;
  result.conflicts = job.work.conflicts;
  result.unpicked = job.work.remaining;
  const auto any = [&](auto test) {
    return std::any_of(result.resolutions.begin(), result.resolutions.end(), test);
  };
  for (const auto& one : result.resolutions) {
    if (one.rule == Rule::already_picked) add_once(result.warnings, one.detail);
  }
  if (!result.conflicts.empty()) {
    result.status = Status::conflict;
    result.reproduce = reproduce_command(session, options, job);
  } else if (job.work.held.empty() &&
             session.objects().tree_of(job.work.head) == session.objects().tree_of(*result.base)) {
    const Strings touched = paths_changed_by(session.objects(), commits_of(result.sources));
    const auto skipped = [&](const std::string& path) {
      return any([&](const Resolution& one) {
        return one.path == path && (one.rule == Rule::skip || !one.dropped.empty());
      });
    };
    const bool ruled_out = !touched.empty() && std::all_of(touched.begin(), touched.end(), skipped);
    job.end(ruled_out || job.by_person ? Status::skipped : Status::present,
            ruled_out ? fmt::format("the path rules of {} leave nothing of this change", result.target) : "");
  } else {
    result.head = job.work.head;
    result.status =
        any([](const Resolution& one) { return one.needs_review; }) ? Status::resolved : Status::clean;
  }
}

void compose_job(Session& session, const Options& options, Job& job, steps::Runner& runner) {
  const pick::Context context = context_of(session, options, job);
  pick::compose(context, job.work);
  const auto stopped = [&] { return !job.work.conflicts.empty(); };
  if (stopped() && options.prerequisites == Prerequisites::include) {
    note_prerequisites(session, context, job);
    if (!job.result.prerequisites.empty()) include_prerequisites(session, options, job, runner);
  }
  const bool may_run =
      !options.no_steps && (options.hand_off.empty() || options.stop_after != Stage::compose);
  if (stopped() && may_run && !context.policy.resolve.command.empty())
    run_resolver(context_of(session, options, job), job, runner);
  if (stopped() && options.prerequisites == Prerequisites::find) note_prerequisites(session, context, job);
  record_composition(session, options, job);
}

}  // namespace backhaul::pipeline
