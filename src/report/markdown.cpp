#include "report/markdown.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"
#include "report/rule_meanings.hpp"

namespace backhaul::report {
namespace {

constexpr size_t listed = 40;
constexpr size_t listed_changes = 150;  ///< A roll-up has a row for each.

/// A list of the first items, each rendered by `line`.
template <typename T, typename Line>
std::string md_list(const std::vector<T>& items, Line line, size_t most = listed) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) text += "- " + line(items[i]) + "\n";
  if (items.size() > most) text += fmt::format("- and {} more\n", items.size() - most);
  return text;
}

std::string md_names(const Strings& names) {
  Strings spans;
  for (const auto& name : names) spans.push_back(md_code(name));
  return summarise(spans, listed);
}

std::string md_change(const Change& change) {
  Strings ids;
  for (const auto& commit : change.commits) ids.push_back(commit.hex());
  return fmt::format("{}{} ({})", change.pr ? change.reference() + " " : "", md_inert(change.title),
                     summarise(ids, 10));
}

std::string md_steps(const StepResults& results) {
  std::string text = "| Step | Kind | Result | Notes |\n|---|---|---|---|\n";
  for (const auto& step : results) {
    const std::string status = step_status_name(step.status);
    text += fmt::format("| {} | {} | {} | {} |\n", md_inert(step.name), step_kind_name(step.kind),
                        step.status == StepStatus::passed ? status : "**" + status + "**",
                        md_inert(truncate(describe_step(step), 500)));
  }
  return text;
}

std::string md_failures(const StepResults& results) {
  std::string text;
  for (const auto& step : results) {
    if (step.status != StepStatus::failed) continue;
    text += fmt::format("\nStep {} failed: {}\n", md_code(step.name),
                        md_inert(truncate(describe_step(step), 1000)));
    if (!step.tail.empty()) text += "\n" + md_block(step.tail, "text", 6000);
  }
  return text;
}

/// Lets a reviewer see whether the tests met the bug, or only a name that the fix adds.
std::string md_output_without_fix(const StepResults& results) {
  std::string text;
  Strings shown;
  for (const auto& step : results) {
    if (step.before_tail.empty() || has(shown, step.name)) continue;
    shown.push_back(step.name);
    text += fmt::format("\n<details><summary>Without the fix</summary>\n\nStep {}:\n\n{}\n</details>\n",
                        md_code(step.name), md_block(step.before_tail, "text", 6000));
  }
  return text;
}

std::string md_conflicts(const Result& result) {
  std::string text = md_list(result.conflicts, [](const git::Conflict& conflict) {
    return fmt::format(
        "{} ({}){}{}", md_code(conflict.path), git::conflict_kind_name(conflict.kind),
        conflict.is_missing_on_target() ? ": the branch has no such file, so the edit to it is left out" : "",
        conflict.note.empty() ? "" : ": " + md_inert(conflict.note));
  });
  if (const Change* change = result.conflicting_change())
    text += fmt::format("\nThe change that conflicts is {}.\n", md_change(*change));
  if (result.unpicked.size() > 1) {
    text += "\nThe first of these commits conflicts; the others are still to pick:\n\n" +
            md_list(result.unpicked, [](const git::Oid& id) { return id.hex(); });
  }
  if (!result.prerequisites.empty()) {
    text += "\nIt applies after these earlier changes; `--with-prerequisites` takes them along:\n\n" +
            md_list(result.prerequisites, md_change);
  }
  if (!result.reproduce.empty())
    text += "\nTo settle it, run this in any clone:\n\n" + md_block(result.reproduce, "sh");
  return text;
}

std::string md_explanation(const Repair& repair) {
  return repair.explanation.empty() ? ""
                                    : "\nThe agent's explanation (not checked by backhaul):\n\n" +
                                          md_block(repair.explanation, "text", 4100);
}

std::string md_repair(const Result& result) {
  if (!result.repair) return "";
  const Repair& repair = *result.repair;
  if (repair.finished) {
    return "\n### Repaired by an agent: please review\n\n" +
           (repair.difference.empty()
                ? "The files that the agent edited gain and lose the same lines as in the source's change.\n"
                : "How the files that the agent edited differ from the source's change:\n\n" +
                      md_block(repair.difference, "diff", 12'000)) +
           md_explanation(repair);
  }
  if (!result.needs_person()) return "";
  if (repair.best_patch.empty()) return md_explanation(repair);
  return md_explanation(repair) +
         fmt::format(
             "\n<details><summary>The agent's best attempt, which did not pass</summary>\n\n"
             "To start from it, use `git apply` on {}.\n\n{}\n</details>\n",
             md_code(result.target), md_block(repair.best_patch, "diff", 12'000));
}

std::string md_resolution(const Resolution& resolution) {
  const std::string meaning = meaning_of(resolution);
  std::string text = fmt::format("\n{}: **{}**{}{}\n", md_code(resolution.path), md_inert(resolution.name()),
                                 meaning.empty() ? "" : " (" + meaning + ")",
                                 resolution.detail.empty() ? "" : ", " + md_inert(resolution.detail));
  for (const auto& dropped : resolution.dropped) text += "\nLeft out:\n\n" + md_block(dropped, "diff", 1500);
  for (const auto& excerpt : resolution.excerpts) {
    const auto side = [](const std::string& lines) {
      const std::string shown(truncate(lines, 1500));
      return shown + (shown.size() < lines.size()              ? "[...]\n"
                      : shown.empty() || shown.ends_with('\n') ? ""
                                                               : "\n");
    };
    text += "\n" + md_block(fmt::format("--- on the target\n{}--- on the source, before\n{}--- on the "
                                        "source, after\n{}--- result\n{}",
                                        side(excerpt.target), side(excerpt.base), side(excerpt.source),
                                        side(excerpt.result)),
                            "text", 7000);
  }
  return text;
}

std::string md_concerns(const Concerns& concerns, const std::string& lead = "**Concern:** ") {
  return concerns.empty() ? "" : "\n" + md_list(concerns, [&](const Concern& concern) {
                                   return lead + md_message(truncate(concern.detail, 1000));
                                 });
}

std::string md_warnings(const Strings& warnings) {
  return warnings.empty() ? "" : "\n" + md_list(warnings, [](const auto& warning) {
                                   return "Note: " + md_message(truncate(warning, 1000));
                                 });
}

std::string md_resolutions(const std::vector<Resolution>& resolutions, size_t room) {
  std::string text;
  size_t left_out = 0;
  for (const bool for_review : {true, false}) {
    std::string part;
    for (const auto& resolution : resolutions) {
      if (resolution.needs_review != for_review) continue;
      const std::string one = md_resolution(resolution);
      const bool fits = text.size() + part.size() + one.size() + 300 < room;
      if (fits) part += one;
      left_out += fits ? 0 : 1;
    }
    if (!part.empty())
      text +=
          (for_review ? "\n### Conflicts that were settled: please review\n" : "\n### Path rules\n") + part;
  }
  return left_out == 0 ? text
                       : text + fmt::format(
                                    "\n{} more files do not fit here; `backhaul check` shows how this "
                                    "differs from its source.\n",
                                    left_out);
}

}  // namespace

bool lacks_prerequisites(const Result& result) {
  return !result.prerequisites.empty() &&
         !has(commits_of(result.sources), result.prerequisites.back().commits.back());
}

std::string describe_step(const StepResult& step) {
  Strings parts;
  if (step.before == StepStatus::failed) parts.emplace_back("fails without the fix, passes with it");
  if (step.before == StepStatus::passed)
    parts.emplace_back("passes without the fix too, so the branch may not need this change");
  if (!step.entry.empty()) parts.push_back("on " + step.entry);
  if (!step.toolkit.empty()) parts.push_back("CUDA " + step.toolkit);
  if (!step.gpu.empty()) parts.push_back(step.gpu);
  if (!step.driver.empty()) parts.push_back("driver " + step.driver);
  if (!step.detail.empty()) parts.push_back(step.detail);
  return join(parts, ", ");
}

std::string markdown_details(const Result& result, size_t limit) {
  std::string text;
  if (!result.sources.empty())
    text += "\n### Picked\n\n" + md_list(result.sources, md_change, listed_changes);
  if (!result.conflicts.empty())
    text += fmt::format(
        "\n### {}: do not merge\n\n{}",
        git::has_markers(result.conflicts) ? "Conflict markers are committed" : "Conflicts are not settled",
        md_conflicts(result));
  if (!result.concerns.empty()) text += "\n### Concerns: please review\n" + md_concerns(result.concerns, "");
  if (result.conflicts.empty() && lacks_prerequisites(result)) {
    text +=
        "\nWhat is missing came with these earlier changes; `--with-prerequisites` takes them along:\n\n" +
        md_list(result.prerequisites, md_change);
  }
  text += md_repair(result) + "\n### Proof\n\n";
  if (!result.steps.empty())
    text += md_steps(result.steps) + md_failures(result.steps) + md_output_without_fix(result.steps) + "\n";
  if (!any_with(result.steps, StepStatus::passed, StepKind::verify))
    text += "This is untested: no verify step has passed.\n";
  Strings trees;
  for (const auto& step : result.steps) {
    if (!step.tree.empty()) add_once(trees, step.tree);
  }
  if (!trees.empty()) text += "The verify steps ran on the tree " + md_names(trees) + ".\n";
  if (!result.api.changed.empty())
    text += "\nPublic names whose declaration changed: " + md_names(result.api.changed) + "\n";
  if (!result.api.removed.empty())
    text += "\n**Public names removed:** " + md_names(result.api.removed) + "\n";
  if (!result.api.added.empty()) text += "\nPublic names added: " + md_names(result.api.added) + "\n";
  text += md_warnings(result.warnings);
  text += md_resolutions(result.resolutions, limit - std::min(limit, text.size()));
  return std::string(truncate(text, limit));
}

std::string markdown_outcome(const Result& result) {
  const std::string target = md_code(result.target);
  const std::string link =
      result.pull_request ? fmt::format("[#{}]({})", result.pull_request->number, result.pull_request->url)
                          : "";
  const std::string also = link.empty() ? "" : " See " + link + ".";
  switch (result.status) {
    case Status::present:
      if (result.is_empty)
        return fmt::format("This change is empty, so there is nothing to backport to {}.\n", target);
      return fmt::format("{} has this already.\n", target) + md_concerns(result.concerns) +
             md_warnings(result.warnings);
    case Status::waiting:
      return fmt::format(
                 "The backport to {} **waits** for another backport, and is tried again after the next merge "
                 "into that branch.{}\n",
                 target, also) +
             md_warnings(result.warnings);
    case Status::skipped:
      return fmt::format("Not backported to {}.\n", target) + md_concerns(result.concerns) +
             md_warnings(result.warnings);
    case Status::conflict:
      return fmt::format("The backport to {} **conflicts**.{}\n\n", target, also) + md_conflicts(result) +
             md_failures(result.steps) + md_repair(result) + md_warnings(result.warnings);
    case Status::failed:
      return fmt::format("The backport to {} **failed**.{}\n", target, also) + md_failures(result.steps) +
             (result.repair && !result.repair->finished ? md_repair(result) : "") +
             (result.error ? "\n" + md_block(result.error->what(), "text") + "\n" +
                                 md_message(result.error->hint()) + "\n"
                           : "");
    case Status::resolved:
      return fmt::format("Backport to {}: {}. {}\n", target, link.empty() ? "ready" : link,
                         has_repair(result.resolutions)
                             ? "An agent repaired it; please review it."
                             : "It had conflicts that were settled; please review them.") +
             md_concerns(result.concerns);
    case Status::clean:
    case Status::open:
      break;
  }
  return fmt::format("Backport to {}: {}\n", target, link.empty() ? "ready" : link) +
         md_concerns(result.concerns);
}

}  // namespace backhaul::report
