#include "report/markdown.hpp"

#include "report/markdown_difference.hpp"
#include "report/markdown_parts.hpp"
#include "report/markdown_tests.hpp"

namespace backhaul::report {
namespace {

constexpr size_t listed_changes = 150;

/// A row for each change of a backport that has several.
std::string md_changes(const Result& result) {
  if (result.sources.size() < 2 || !result.conflicts.empty()) return "";
  constexpr size_t most_open = 15;
  const std::string said = explain_verdict(result, nullptr, md_quoting);
  // Those that need a look come first.
  std::multimap<std::pair<bool, Verdict>, std::string> rows;
  for (const auto& change : result.sources) {
    const Verdict verdict = verdict_on(change, result.sources, result.steps);
    Strings settled;
    for (const auto& resolution : result.resolutions) {
      if (resolution.needs_review && result.is_about(change, resolution)) add_once(settled, resolution.path);
    }
    const std::string why = explain_tests_of(result, &change, md_quoting);
    rows.emplace(std::pair(settled.empty(), verdict),
                 md_row({fmt::format("{} {}", change.reference(), md_inert(truncate(change.title, 100))),
                         fmt::format("**{}**{}", verdict_name(verdict), why == said ? "" : ": " + why),
                         settled.empty() ? "none" : md_names(settled, 3)}));
  }
  const std::string header = md_header({"Change", "Verdict", "Conflicts"});
  std::string open;
  std::string folded;
  size_t count = 0;
  for (const auto& row : rows) (++count <= most_open ? open : folded) += row.second;
  return header + open +
         (folded.empty() ? "" : md_folded(counted(count - most_open, "more change"), header + folded));
}

std::string md_obstacles(const Result& result) {
  std::string text = md_concerns(result.concerns);
  if (!result.conflicts.empty()) {
    text += fmt::format(
        "\n### {}: do not merge\n{}",
        git::has_markers(result.conflicts) ? "Conflict markers are committed" : "Conflicts are not settled",
        md_conflicts(result));
  } else if (result.lacks_prerequisites()) {
    text += "\nWhat is missing came with these earlier changes; `--with-prerequisites` takes them along:\n" +
            md_list(result.prerequisites, md_change);
  }
  if (!result.api.removed.empty())
    text += "\n**Public names removed:** " + md_names(result.api.removed) + "\n";
  if (!result.api.changed.empty())
    text += "\nPublic names whose declaration changed: " + md_names(result.api.changed) + "\n";
  return text + md_warnings(result.warnings);
}

std::string md_record(const Result& result) {
  std::string text = md_list(result.sources, md_change, listed_changes);
  Strings trees;
  for (const auto& step : result.steps) {
    if (!step.tree.empty()) add_once(trees, step.tree);
  }
  if (!trees.empty()) text += "\nThe verify steps ran on the tree " + md_names(trees) + ".\n";
  if (!result.api.added.empty()) text += "\nPublic names added: " + md_names(result.api.added) + "\n";
  return md_folded(result.sources.empty() ? "More" : "What was picked", text);
}

}  // namespace

std::string markdown_details(const Result& result, const std::string& state, size_t limit) {
  // Each part has a share of the room, so that none can push another off the page.
  const std::string top = md_fit(md_verdict(result, nullptr) + (state.empty() ? "" : "\n" + state + "\n") +
                                     md_likeness(result) + md_obstacles(result),
                                 limit / 4) +
                          md_fit(md_changes(result), limit / 4);
  const std::string tests = md_fit(md_repair(result) + md_tests(result), (limit - top.size()) / 2);
  const std::string record = md_fit(md_record(result), (limit - top.size() - tests.size()) / 3);
  return top + md_differences(result, limit - top.size() - tests.size() - record.size()) + tests + record;
}

bool claims_tests_passed(std::string_view description) {
  return contains(description, " is **tested**: ") || contains(description, " is **fix-confirmed**: ");
}

std::string markdown_outdated(std::string_view details, const std::string& head, std::string_view why,
                              size_t limit) {
  constexpr std::string_view start = "<!-- backhaul:outdated -->";
  if (trim(details).starts_with(start)) return std::string(details);
  // A concern stays in sight: nothing says that it was met.
  std::string concerns;
  for (const auto line : split_lines(details)) {
    if (line.starts_with(std::string("- ").append(md_concern))) concerns += line;
  }
  return md_fit(fmt::format("{}\n\nThis backport is **untested**: {}.\n\n{}{}", start, why, concerns,
                            md_folded("What was found earlier, for " + md_text(truncate(head, 9)),
                                      "\n" + std::string(trim(details)) + "\n")),
                limit);
}

}  // namespace backhaul::report
