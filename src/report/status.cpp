#include "report/status.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/escape.hpp"
#include "report/json.hpp"

namespace backhaul::report {
namespace {

using history::BranchStatus;
using history::ChangeStatus;
using history::State;

bool is_listed(const ChangeStatus& change, bool all) {
  return all || change.state != State::not_requested || change.reverted_on_branch;
}

/// What needs a person comes last, where a terminal leaves it in view.
std::vector<ChangeStatus> table_rows(const BranchStatus& status, bool all) {
  std::vector<ChangeStatus> rows;
  for (const bool blocks : {false, true}) {
    for (const State state : {State::not_requested, State::backported, State::excluded, State::partial,
                              State::open, State::owed}) {
      for (const auto& change : status.changes) {
        if (change.state == state && change.blocks() == blocks && is_listed(change, all))
          rows.push_back(change);
      }
    }
  }
  return rows;
}

std::string tally(const BranchStatus& status) {
  std::map<State, size_t> counts;
  for (const auto& change : status.changes) ++counts[change.state];
  Strings parts;
  for (const auto& [state, count] : counts)
    parts.push_back(fmt::format("{} {}", count, replace_all(history::state_name(state), "-", " ")));
  return parts.empty() ? "no changes" : join(parts, ", ");
}

std::string verdict_of(const BranchStatus& status) {
  const size_t count = status.blockers().size();
  return count == 0 ? "nothing is owed"
                    : fmt::format("not ready, {} still to land",
                                  count == 1 ? "1 change is" : fmt::format("{} changes are", count));
}

std::string clipped(const std::string& title) {
  constexpr size_t width = 50;
  const std::string line = one_line(title);
  return line.size() > width ? std::string(truncate(line, width - 3)) + "..." : line;
}

Json change_json(const ChangeStatus& change) {
  Json json = to_json(change.change);
  json.update({{"state", history::state_name(change.state)},
               {"evidence", change.evidence},
               {"blocks", change.blocks()},
               {"backports", to_json(change.backports)},
               {"open_pull_request", or_null(change.open_pull)},
               {"reverted_on_branch", or_null(change.reverted_on_branch)},
               {"reverted_on_source", or_null(change.reverted_on_source)},
               {"fixed_on_source", to_json(change.fixed_on_source)},
               {"next", or_null(change.next)}});
  return json;
}

}  // namespace

std::string terminal_report(const BranchStatus& status, bool all, Style style) {
  std::string text = fmt::format("{} at {}, against {}\n", style.bold(one_line(status.name)),
                                 status.tip.brief(), one_line(status.source));
  const auto add_row = [&](const std::string& state, const Change& change, const std::string& evidence,
                           const std::string& next) {
    text += fmt::format("  {} {:<9}  {:<50}  {}\n", state, change.reference(), clipped(change.title),
                        one_line(evidence));
    if (!next.empty()) text += fmt::format("  {:<24} next: {}\n", "", one_line(next));
  };
  for (const auto& own : status.branch_only) {
    add_row(style.warn("branch-only  "), own.change,
            fmt::format("{} lacks it in {}", status.source, summarise(own.paths, 2)), own.next);
  }
  for (const auto& row : table_rows(status, all)) {
    const std::string state = fmt::format("{:<13}", history::state_name(row.state));
    add_row(row.blocks()                     ? style.bad(state)
            : row.state == State::backported ? style.good(state)
            : row.state == State::partial    ? style.warn(state)
                                             : state,
            row.change, row.evidence, row.next);
  }
  for (const auto& warning : status.warnings) text += fmt::format("  warning: {}\n", one_line(warning));
  const std::string verdict = verdict_of(status);
  return text + fmt::format("{}: {} ({})\n", style.bold(one_line(status.name)),
                            status.blockers().empty() ? style.good(verdict) : style.bad(verdict),
                            tally(status));
}

std::string markdown_report(const BranchStatus& status, bool all) {
  std::string rows;
  const auto add_row = [&](const std::string& state, const Change& change, const std::string& evidence,
                           const std::string& next) {
    rows += fmt::format("| {} | {} {} | {} | {} |\n", state, change.reference(), md_text(change.title),
                        md_text(evidence), next.empty() ? "" : replace_all(md_code(next), "|", "\\|"));
  };
  const auto changes = table_rows(status, all);
  for (auto row = changes.rbegin(); row != changes.rend(); ++row) {
    const std::string state = history::state_name(row->state);
    add_row(row->blocks() ? "**" + state + "**" : state, row->change, row->evidence, row->next);
  }
  for (const auto& own : status.branch_only)
    add_row("branch-only", own.change, fmt::format("{} lacks it in {}", status.source, summarise(own.paths)),
            own.next);
  std::string text = fmt::format("## {}: {}\n\nAt {}: {}.\n\n", md_code(status.name), verdict_of(status),
                                 status.tip.brief(), tally(status));
  for (const auto& warning : status.warnings) text += fmt::format("Warning: {}.\n\n", md_text(warning));
  return rows.empty() ? text
                      : text + "| State | Change | Evidence | Next |\n|---|---|---|---|\n" + rows + "\n";
}

std::string json_report(const std::vector<BranchStatus>& statuses, bool all) {
  Json branches = Json::array();
  for (const auto& status : statuses) {
    Json changes = Json::array();
    for (const auto& change : status.changes) {
      if (is_listed(change, all)) changes.push_back(change_json(change));
    }
    Json own = Json::array();
    for (const auto& one : status.branch_only) {
      own.push_back(to_json(one.change));
      own.back().update({{"paths", one.paths}, {"next", one.next}});
    }
    branches.push_back({{"name", status.name},
                        {"head", status.tip.hex()},
                        {"ready", status.blockers().empty()},
                        {"changes", changes},
                        {"branch_only", own},
                        {"warnings", status.warnings}});
  }
  return json_document({{"branches", branches}});
}

}  // namespace backhaul::report
