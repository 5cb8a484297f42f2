#include "backport/compose.hpp"

#include <fmt/format.h>

#include "pick/file_texts.hpp"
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

}  // namespace

pick::Context context_for(git::Clone& clone, const policy::Policy& policy, const Options& options,
                          const std::string& target, const git::Oid& base, Globs regenerated) {
  return {.repo = clone.repo(),
          .origin = clone.origin(),
          .policy = policy,
          .branch = policy.branch(target),
          .base = base,
          .source = clone.origin().source_name(policy.source),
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
  Composition& work = candidate.work;
  if (plan.tree) {
    const std::string message = plan.title + (plan.explanation.empty() ? "" : "\n\n" + plan.explanation);
    if (plan.tree != context.repo.objects().tree_of(work.head))
      work.head = pick::commit_own_work(context.repo, work.head, *plan.tree, message, work.signoff);
    return candidate;
  }
  choose_regenerated(context, options, steps, candidate);
  context.regenerated = candidate.regenerated;
  pick::compose(context, work);
  return candidate;
}

Candidate settle(const pick::Context& context, Candidate candidate, const git::Oid& tree, Rule rule,
                 const std::string& note) {
  const git::Objects& objects = context.repo.objects();
  Composition& work = candidate.work;
  for (const auto& conflict : work.conflicts) {
    work.resolutions.push_back(
        {.path = conflict.path,
         .rule = rule,
         .needs_review = true,
         .detail = git::conflict_kind_name(conflict.kind) + " conflict",
         .excerpts = pick::compare_result(objects, conflict, objects.leaf(tree, conflict.path))});
  }
  if (rule == Rule::resolver) candidate.resolver_trees[work.remaining[0]] = tree;
  pick::resume(context, work, tree, rule, note);
  return candidate;
}

git::Oid name_in_markers(git::Objects& objects, const Composition& work, const Changes& sources) {
  const auto change = std::ranges::find_if(
      sources, [&](const Change& one) { return has(one.commits, work.remaining.at(0)); });
  if (sources.size() < 2 || change == sources.end()) return work.marked_tree;
  static const Pattern closing(R"((?m)^(>{7,} source)(\r?)$)");
  const std::string subject = objects.commit(work.remaining.at(0)).subject();
  const std::string_view words = truncate(std::string_view(subject).substr(0, subject.rfind(" (#")), 100);
  const std::string rewrite =
      fmt::format("\\1: {} {}\\2", change->reference(), replace_all(words, "\\", "\\\\"));
  git::Edits edits;
  for (const auto& conflict : work.conflicts) {
    const auto entry = objects.leaf(work.marked_tree, conflict.path);
    if (entry && entry->is_file())
      edits[conflict.path] =
          git::Entry{entry->mode, objects.write_blob(closing.replace(objects.blob(entry->id), rewrite))};
  }
  return objects.edit_tree(work.marked_tree, edits);
}

git::Oid commit_conflicts(const git::Repository& repo, const Composition& work) {
  git::Edits left_out;
  for (const auto& conflict : work.conflicts) {
    if (conflict.is_missing_on_target()) left_out[conflict.path] = std::nullopt;
  }
  return pick::commit_own_work(
      repo, work.head, repo.objects().edit_tree(work.marked_tree, left_out),
      "Unresolved conflicts: " + repo.objects().commit(work.remaining.at(0)).subject(), work.signoff);
}

Candidate run_resolver(const pick::Context& context, Candidate candidate, StepSource& steps) {
  while (candidate.has_conflicts()) {
    const StepSource::Resolved resolved = steps.resolve(candidate.work);
    candidate.steps = resolved.steps;
    if (!resolved.files) break;
    const git::Oid tree = context.repo.objects().edit_tree(candidate.work.marked_tree, *resolved.files);
    candidate = settle(context, std::move(candidate), tree, Rule::resolver);
  }
  return candidate;
}

bool is_ruled_out(const git::Objects& objects, const git::Oids& commits,
                  const std::vector<Resolution>& resolutions) {
  std::set<std::string> dropped;
  for (const auto& one : resolutions) {
    if (one.rule == Rule::skip || !one.dropped.empty()) dropped.insert(one.path);
  }
  const Strings touched = paths_changed_by(objects, commits);
  return !touched.empty() && std::all_of(touched.begin(), touched.end(),
                                         [&](const auto& path) { return dropped.contains(path); });
}

Stop stop_for_no_change(const git::Objects& objects, const Plan& plan, const Candidate& candidate,
                        const Concerns& concerns, bool history_denies) {
  if (is_ruled_out(objects, commits_of(plan.sources), candidate.work.resolutions))
    return {Status::skipped,
            fmt::format("the path rules of {} leave nothing of this change", plan.target.name)};
  const bool is_in_doubt = std::ranges::any_of(concerns, [](const Concern& one) {
    return one.kind == ConcernKind::dropped || one.kind == ConcernKind::not_checked;
  });
  return {candidate.by_person || is_in_doubt || history_denies ? Status::skipped : Status::present};
}

}  // namespace backhaul::backport
