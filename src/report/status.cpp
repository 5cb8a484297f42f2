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
using history::state_name;

constexpr std::array most_urgent_first{State::not_checked,  State::owed,     State::open,
                                       State::partial,      State::excluded, State::backported,
                                       State::not_requested};

/// The parts of a report, in their order.
enum class Section { blocking, worth_a_look, folded };

struct StatusRow {
  Section section;
  std::string state;
  Change change;
  std::string evidence;
  std::string next;
  std::string alternative;
};

Section section_of(const ChangeStatus& change) {
  if (change.blocks()) return Section::blocking;
  const bool is_notable = change.suggested ||
                          (change.state == State::not_requested && change.reverted_on_branch) ||
                          (change.state == State::partial && !change.is_coincidence);
  return is_notable ? Section::worth_a_look : Section::folded;
}

bool admits(const StatusFilter& filter, const std::string& state) {
  return filter.states.empty() || has(filter.states, state);
}

bool admits(const StatusFilter& filter, const ChangeStatus& change) {
  return admits(filter, state_name(change.state)) || (change.suggested && admits(filter, "suggested"));
}

std::string evidence_of(const ChangeStatus& change) {
  if (change.conflicts.empty()) return change.evidence;
  return fmt::format("{}; conflicts in {}", change.evidence, summarise(change.conflicts, 2));
}

std::vector<StatusRow> rows_of(const BranchStatus& status, const StatusFilter& filter) {
  std::vector<StatusRow> rows;
  for (const State state : most_urgent_first) {
    for (const auto& change : status.changes) {
      if (change.state != state || !admits(filter, change)) continue;
      rows.push_back({section_of(change), state_name(state), change.change, evidence_of(change), change.next,
                      change.alternative});
    }
  }
  for (const auto* others : {&status.open_reverts, &status.unsettled}) {
    for (const auto& one : *others) {
      if (admits(filter, one))
        rows.push_back({Section::blocking, state_name(one.state), one.change, one.evidence, one.next});
    }
  }
  for (const auto& own :
       admits(filter, "branch-only") ? status.branch_only : std::vector<history::BranchOnly>()) {
    rows.push_back({Section::worth_a_look, "branch-only", own.change,
                    fmt::format("{} lacks it in {}", status.source, summarise(own.paths, 2)), own.next,
                    own.alternative});
  }
  for (const auto& fix :
       admits(filter, "older-only") ? status.older_only : std::vector<history::OlderOnly>()) {
    rows.push_back({Section::worth_a_look, "older-only", fix.change,
                    fmt::format("only the older line {} has it", fix.line), fix.next});
  }
  std::stable_sort(rows.begin(), rows.end(), [](const StatusRow& left, const StatusRow& right) {
    return left.section < right.section;
  });
  return rows;
}

size_t count_in(const std::vector<ChangeStatus>& changes, State state) {
  return std::count_if(changes.begin(), changes.end(),
                       [&](const ChangeStatus& change) { return change.state == state; });
}

/// `1 owed, 2 backported`
std::string tally(const std::vector<ChangeStatus>& changes) {
  Strings parts;
  for (const State state : most_urgent_first) {
    if (const size_t count = count_in(changes, state); count > 0)
      parts.push_back(fmt::format("{} {}", count, replace_all(state_name(state), "-", " ")));
  }
  return join(parts, ", ");
}

std::string totals_of(const BranchStatus& status) {
  return fmt::format("{} on {} since the branch was cut{}{}", counted(status.changes.size(), "change"),
                     one_line(status.source), status.changes.empty() ? "" : ": ", tally(status.changes));
}

std::string verdict_of(const BranchStatus& status) {
  const size_t count = status.blockers().size();
  return count == 0 ? "nothing is owed"
                    : fmt::format("not ready, {} {} still to land", counted(count, "change"),
                                  count == 1 ? "is" : "are");
}

std::string clipped(const std::string& title) {
  constexpr size_t width = 50;
  const std::string line = one_line(title);
  return line.size() > width ? std::string(truncate(line, width - 3)) + "..." : line;
}

std::string painted_state(const std::string& name, Section section, Style style) {
  const std::string state = fmt::format("{:<13}", name);
  return section == Section::blocking       ? style.bad(state)
         : section == Section::worth_a_look ? style.warn(state)
         : name == "backported"             ? style.good(state)
                                            : state;
}

std::string terminal_row(const StatusRow& row, Style style) {
  std::string text = fmt::format("  {} {:<9}  {:<50}  {}\n", painted_state(row.state, row.section, style),
                                 row.change.reference(), clipped(row.change.title), one_line(row.evidence));
  if (!row.next.empty()) text += fmt::format("  {:<24} next: {}\n", "", one_line(row.next));
  if (!row.alternative.empty()) text += fmt::format("  {:<24}   or: {}\n", "", one_line(row.alternative));
  return text;
}

/// Of neighbours that wait for one pull request, only the last says so.
std::vector<StatusRow> without_repeated_advice(std::vector<StatusRow> rows) {
  for (size_t at = 0; at + 1 < rows.size(); ++at) {
    if (rows[at].section == Section::blocking && rows[at].next == rows[at + 1].next) rows[at].next.clear();
  }
  return rows;
}

std::string advice_on_backlog(const BranchStatus& status) {
  const auto is_pending = [](const ChangeStatus& change) {
    return change.state == State::owed && !change.label.empty() && change.needs_decision.empty() &&
           !change.open_exclusion;
  };
  if (std::count_if(status.changes.begin(), status.changes.end(), is_pending) < 3) return "";
  return fmt::format(
      "To take them together: backhaul pick --pending --roll-up --to {0}, then backhaul triage {0}\n",
      one_line(shell_quote(status.name)));
}

std::string markdown_table(const std::vector<StatusRow>& rows, bool folded) {
  const auto command = [](const std::string& text) { return replace_all(md_code(text), "|", "\\|"); };
  std::string text;
  for (const auto& row : rows) {
    if ((row.section == Section::folded) != folded) continue;
    text += fmt::format("| {} | {} {} | {} | {}{} |\n",
                        row.section == Section::blocking ? "**" + row.state + "**" : row.state,
                        row.change.reference(), md_text(row.change.title), md_text(row.evidence),
                        row.next.empty() ? "" : command(row.next),
                        row.alternative.empty() ? "" : " or " + command(row.alternative));
  }
  return text.empty() ? "" : "| State | Change | Evidence | Next |\n|---|---|---|---|\n" + text + "\n";
}

Json change_json(const ChangeStatus& change) {
  Json json = to_json(change.change);
  json.update({{"state", state_name(change.state)},
               {"evidence", change.evidence},
               {"blocks", change.blocks()},
               {"suggested", change.suggested},
               {"backports", to_json(change.backports)},
               {"open_pull_request", or_null(change.open_pull)},
               {"conflicts", change.conflicts},
               {"reverted_on_branch", or_null(change.reverted_on_branch)},
               {"reverted_on_source", or_null(change.reverted_on_source)},
               {"fixed_on_source", to_json(change.fixed_on_source)},
               {"next", or_null(change.next)},
               {"alternative", or_null(change.alternative)}});
  return json;
}

Json branch_json(const BranchStatus& status, const StatusFilter& filter) {
  Json changes = Json::array();
  for (const auto& change : status.changes) {
    const bool is_folded = change.state == State::not_requested && section_of(change) == Section::folded;
    if (admits(filter, change) && (!is_folded || filter.all || !filter.states.empty()))
      changes.push_back(change_json(change));
  }
  Json own = Json::array();
  for (const auto& one :
       admits(filter, "branch-only") ? status.branch_only : std::vector<history::BranchOnly>()) {
    own.push_back(to_json(one.change));
    own.back().update({{"paths", one.paths}, {"next", one.next}, {"alternative", one.alternative}});
  }
  Json older = Json::array();
  for (const auto& one :
       admits(filter, "older-only") ? status.older_only : std::vector<history::OlderOnly>()) {
    older.push_back(to_json(one.change));
    older.back().update({{"branch", one.line}, {"next", one.next}});
  }
  Json reverts = Json::array();
  for (const auto& revert : status.open_reverts) reverts.push_back(to_json(revert.change));
  Json unsettled = Json::array();
  for (const auto& one : status.unsettled) unsettled.push_back(change_json(one));
  Json totals = Json::object();
  for (const State state : most_urgent_first) totals[state_name(state)] = count_in(status.changes, state);
  return {{"name", status.name},        {"head", status.tip.hex()}, {"ready", status.blockers().empty()},
          {"totals", totals},           {"changes", changes},       {"branch_only", own},
          {"older_only", older},        {"open_reverts", reverts},  {"unsettled", unsettled},
          {"warnings", status.warnings}};
}

}  // namespace

const Strings& row_states() {
  static const Strings states = [] {
    Strings names(state_name.all.begin(), state_name.all.end());
    append(names, {"suggested", "branch-only", "older-only"});
    return names;
  }();
  return states;
}

std::string terminal_report(const BranchStatus& status, const StatusFilter& filter, Style style) {
  constexpr std::array headings{"Blocking the release:", "Worth a look:", "The rest:"};
  constexpr size_t most_worth_a_look = 10;
  const bool folds = !filter.all && filter.states.empty();
  std::string text = fmt::format("{} at {}, against {}\n", style.bold(one_line(status.name)),
                                 status.tip.brief(), one_line(status.source));
  std::map<Section, size_t> counts;
  size_t folded = 0;
  size_t folded_others = 0;
  for (const auto& row : without_repeated_advice(rows_of(status, filter))) {
    const size_t place = counts[row.section]++;
    if (folds && (row.section == Section::folded ||
                  (row.section == Section::worth_a_look && place >= most_worth_a_look))) {
      ++(row.state.ends_with("-only") ? folded_others : folded);
      continue;
    }
    if (place == 0) text += fmt::format("{}\n", headings.at(static_cast<size_t>(row.section)));
    text += terminal_row(row, style);
  }
  for (const auto& warning : status.warnings) text += fmt::format("warning: {}\n", one_line(warning));
  if (folded + folded_others > 0) {
    text += fmt::format(
        "Not listed: {} on {}{}. Use --state STATE or --all to see them.\n", counted(folded, "change"),
        one_line(status.source),
        folded_others == 0 ? "" : fmt::format(", and {} made on a release branch alone", folded_others));
  }
  text += advice_on_backlog(status);
  const std::string verdict = verdict_of(status);
  return text + fmt::format("{}: {} ({})\n", style.bold(one_line(status.name)),
                            status.blockers().empty() ? style.good(verdict) : style.bad(verdict),
                            totals_of(status));
}

std::string markdown_report(const BranchStatus& status, const StatusFilter& filter) {
  std::vector<StatusRow> rows = rows_of(status, filter);
  std::erase_if(rows, [&](const StatusRow& row) {
    return row.section == Section::folded && row.state == "not-requested" && !filter.all &&
           filter.states.empty();
  });
  std::string text = fmt::format("## {}: {}\n\nAt {}, {}.\n\n", md_code(status.name), verdict_of(status),
                                 status.tip.brief(), md_text(totals_of(status)));
  for (const auto& warning : status.warnings) text += fmt::format("Warning: {}.\n\n", md_text(warning));
  text += markdown_table(rows, false);
  const std::string rest = markdown_table(rows, true);
  if (rest.empty() || !filter.states.empty()) return text + rest;
  return text + fmt::format("<details><summary>The rest</summary>\n\n{}</details>\n\n", rest);
}

std::string json_report(const std::vector<BranchStatus>& statuses, const StatusFilter& filter) {
  Json branches = Json::array();
  for (const auto& status : statuses) branches.push_back(branch_json(status, filter));
  return json_document({{"branches", branches}});
}

std::string terminal_report(const Change& change, const std::vector<history::Whereabouts>& places,
                            Style style) {
  size_t width = 0;
  for (const auto& place : places) width = std::max(width, place.branch.size());
  std::string text = fmt::format("{} {}\n", style.bold(change.reference()), one_line(change.title));
  for (const auto& [branch, status, tags] : places) {
    const std::string released = !tags.empty() ? "released in " + summarise(tags, 3) + "; "
                                 : status.state == State::backported ? "not released yet; "
                                                                     : "";
    text += fmt::format("  {:<{}}  {} {}\n", one_line(branch), width,
                        painted_state(state_name(status.state), section_of(status), style),
                        one_line(released + evidence_of(status)));
    if (!status.next.empty()) text += fmt::format("  {:<{}}  next: {}\n", "", width, one_line(status.next));
  }
  return text;
}

std::string json_report(const Change& change, const std::vector<history::Whereabouts>& places) {
  Json branches = Json::array();
  for (const auto& [branch, status, tags] : places) {
    branches.push_back({{"name", branch},
                        {"state", state_name(status.state)},
                        {"tags", tags},
                        {"evidence", status.evidence},
                        {"backports", to_json(status.backports)},
                        {"open_pull_request", or_null(status.open_pull)},
                        {"next", or_null(status.next)}});
  }
  return json_document({{"change", to_json(change)}, {"branches", branches}});
}

}  // namespace backhaul::report
