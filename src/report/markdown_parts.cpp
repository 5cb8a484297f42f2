#include "report/markdown_parts.hpp"

namespace backhaul::report {

std::string md_names(const Strings& names, size_t most) {
  Strings spans;
  for (const auto& name : names) spans.push_back(md_code(name));
  return summarise(spans, most);
}

std::string md_change(const Change& change) {
  Strings ids;
  for (const auto& commit : change.commits) ids.push_back(commit.hex());
  return fmt::format("{}{} ({})", change.pr ? change.reference() + " " : "", md_inert(change.title),
                     summarise(ids, 10));
}

std::string md_row(const Strings& cells) {
  std::string text = "|";
  // A bar ends a cell even inside code, unless it follows a backslash.
  for (const auto& cell : cells) text += " " + replace_all(replace_all(cell, "\\|", "|"), "|", "\\|") + " |";
  return text + "\n";
}

std::string md_header(const Strings& titles) {
  return "\n" + md_row(titles) + "|" + join(Strings(titles.size(), "---"), "|") + "|\n";
}

std::string md_folded(std::string_view summary, const std::string& blocks) {
  return blocks.empty() ? ""
                        : fmt::format("\n<details><summary>{}</summary>\n{}\n</details>\n", summary, blocks);
}

std::string md_verdict(const Result& result, const Change* change) {
  const Verdict verdict = result.verdict_on(change);
  // The commit keeps the sentence true when someone pushes another.
  const std::string commit = result.head ? " (" + result.head->brief() + ")" : "";
  const std::string subject = change != nullptr && result.sources.size() > 1
                                  ? fmt::format("In this backport{}, {}", commit, change->reference())
                                  : (result.sources.empty() ? "This change" : "This backport") + commit;
  return fmt::format("\n{} {} **{}**: {}.\n", subject,
                     any_with(result.steps, StepStatus::failed) ? "counts as" : "is", verdict_name(verdict),
                     explain_verdict(result, change, md_quoting)) +
         md_list(reservations(result, change, md_quoting),
                 [](const std::string& clause) { return "**Take note:** " + clause + "."; });
}

std::string md_concerns(const Concerns& concerns) {
  return md_list(concerns, [](const Concern& concern) {
    return md_concern + md_message(truncate(concern.detail, 1000));
  });
}

std::string md_warnings(const Strings& warnings) {
  return md_list(warnings,
                 [](const auto& warning) { return "Note: " + md_message(truncate(warning, 1000)); });
}

std::string md_conflicts(const Result& result) {
  std::string text = md_list(result.conflicts, [](const git::Conflict& conflict) {
    return fmt::format(
        "{} ({}){}{}", md_code(conflict.path), git::conflict_kind_name(conflict.kind),
        conflict.is_missing_on_target() ? ": the branch has no such file, so the edit to it is left out" : "",
        conflict.note.empty() ? "" : ": " + md_message(conflict.note));
  });
  if (const Change* change = result.conflicting_change())
    text += fmt::format("\nThe change that conflicts is {}.\n", md_change(*change));
  if (result.unpicked.size() > 1) {
    text += "\nThe first of these commits conflicts; the others are still to pick:\n" +
            md_list(result.unpicked, [](const git::Oid& id) { return id.hex(); });
  }
  if (!result.prerequisites.empty()) {
    text += "\nIt applies after these earlier changes; `--with-prerequisites` takes them along:\n" +
            md_list(result.prerequisites, md_change);
  }
  if (!result.reproduce.empty())
    text += "\nTo settle it, run this in any clone:\n\n" + md_block(result.reproduce, "sh");
  return text;
}

std::string md_failures(const StepResults& steps) {
  std::string text;
  for (const auto& step : steps) {
    if (step.status != StepStatus::failed) continue;
    text += fmt::format("\nStep {} failed: {}\n", md_code(step.name),
                        md_inert(truncate(describe_step(step), 1000)));
    if (!step.tail.empty()) text += "\n" + md_block(step.tail, "text", 6000);
  }
  return text;
}

std::string md_repair(const Result& result) {
  if (!result.repair || (!result.repair->finished && !result.needs_person())) return "";
  const Repair& repair = *result.repair;
  std::string text;
  if (!repair.explanation.empty())
    text = "\nThe agent's explanation (not checked by backhaul):\n\n" +
           md_block(repair.explanation, "text", 4100);
  if (repair.finished || repair.best_patch.empty()) return text;
  return text + md_folded("The agent's best attempt, which did not pass",
                          fmt::format("\nTo start from it, use `git apply` on {}.\n\n{}",
                                      md_code(result.target), md_block(repair.best_patch, "diff", 12'000)));
}

}  // namespace backhaul::report
