#include "ci/actions.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "check/report.hpp"
#include "report/escape.hpp"
#include "report/json.hpp"
#include "report/markdown.hpp"
#include "report/terminal.hpp"

namespace backhaul::ci {
namespace {

constexpr size_t max_summary = 1'000'000;

/// As korthout/backport-action counts: a draft with conflicts is a success, and a backport that was open
/// already is neither that nor a failure.
std::optional<bool> success_of(const Result& result) {
  if (result.status == Status::open || result.status == Status::skipped) return std::nullopt;
  if (result.status == Status::waiting) return false;
  return !result.needs_person() ||
         (result.status == Status::conflict && result.pull_request && result.pull_request->created);
}

std::string annotation(std::string_view level, std::string_view message) {
  return fmt::format("::{} title=backhaul::{}\n", level,
                     replace_all(report::one_line(truncate(message, 4000)), "%", "%25"));
}

std::string with_hint(std::string_view message, const std::string& hint) {
  return fmt::format("{}{} {}", message, message.ends_with('.') ? "" : ".", hint);
}

std::string cause_of(const Result& result) {
  if (result.error) return with_hint(result.error->what(), result.error->hint());
  Strings names;
  for (const auto& conflict : result.conflicts) names.push_back(conflict.path);
  if (!names.empty())
    return "conflicts in " + summarise(names) +
           (result.reproduce.empty() ? "" : ". Settle it with: " + result.reproduce);
  for (const auto& step : result.steps) {
    if (step.status == StepStatus::failed) names.push_back(step.name);
  }
  return "these steps failed: " + summarise(names);
}

}  // namespace

Outputs outputs_of(const Results& results) {
  Strings created;
  Strings order;
  std::map<std::string, bool> by_target;
  Json listed = Json::array();
  for (const auto& result : results) {
    const auto& pull = result.pull_request;
    if (pull && pull->created) created.push_back(std::to_string(pull->number));
    Json sources = Json::array();
    for (const auto& source : result.sources) {
      if (source.pr) sources.push_back(*source.pr);
    }
    listed.push_back({{"target", result.target},
                      {"status", status_name(result.status)},
                      {"sources", sources},
                      {"pull_request", pull ? Json(pull->number) : Json()}});
    if (const auto success = success_of(result)) {
      add_once(order, result.target);
      by_target.emplace(result.target, true).first->second &= *success;
    }
  }
  std::string lines;
  bool all_well = true;
  for (const auto& target : order) {
    lines += fmt::format("{}={}\n", report::one_line(target), by_target[target]);
    all_well = all_well && by_target[target];
  }
  return {{"created_pull_numbers", join(created, " ")},
          {"was_successful", results.empty() ? "" : fmt::format("{}", all_well)},
          {"was_successful_by_target", lines},
          {"results", listed.dump(-1, ' ', true, Json::error_handler_t::replace)}};
}

void write_outputs(const Environment& environment, const Outputs& outputs) {
  const auto file = lookup(environment, "GITHUB_OUTPUT");
  if (!file) return;
  std::string text;
  for (const auto& [name, value] : outputs) {
    std::string end = "BACKHAUL_END";
    while (contains(value, end)) end += "_";
    text += contains(value, "\n") ? fmt::format("{}<<{}\n{}\n{}\n", name, end, value, end)
                                  : fmt::format("{}={}\n", name, value);
  }
  append_file(*file, text);
}

std::string summary_of(const Outcome& outcome) {
  std::string text = outcome.check ? check::markdown_check(*outcome.check) : "";
  for (const auto& result : outcome.results)
    text += fmt::format("### {}\n\n{}\n", report::md_text(report::headline(result)),
                        report::markdown_outcome(result));
  for (const auto& notice : outcome.notices) text += "\nNote: " + report::md_text(notice) + "\n";
  return text.empty() ? "There is nothing to backport.\n" : text;
}

std::string summary_of(const Error& error) {
  return fmt::format("### backhaul failed\n\n{}\n{}\n", report::md_block(error.what(), "text"),
                     report::md_text(error.hint()));
}

void write_summary(const Environment& environment, std::string_view markdown) {
  if (const auto file = lookup(environment, "GITHUB_STEP_SUMMARY"))
    append_file(*file, truncate(markdown, max_summary));
}

bool is_alarming(const Outcome& outcome, const Result& result) {
  return result.needs_person() && !(outcome.retried && result.status == Status::conflict);
}

std::string annotations_of(const Outcome& outcome) {
  std::string text;
  for (const auto& result : outcome.results) {
    const std::string about = report::headline(result) + ": ";
    if (result.needs_person()) {
      text += annotation(is_alarming(outcome, result) ? "error" : "warning", about + cause_of(result));
    } else if (result.pull_request && result.pull_request->created) {
      text += annotation("notice", about + "opened " + result.pull_request->url);
    }
    for (const auto& concern : result.concerns) text += annotation("warning", about + concern.detail);
    for (const auto& warning : result.warnings) text += annotation("warning", about + warning);
  }
  if (outcome.check) {
    for (const auto& problem : outcome.check->problems)
      text += annotation("error", with_hint(problem.message, problem.hint));
    for (const auto& result : outcome.check->results) {
      if (result.needs_person())
        text += annotation("warning", report::headline(result) + ": " + cause_of(result));
    }
  }
  for (const auto& notice : outcome.notices) text += annotation("notice", notice);
  return text;
}

std::string annotations_of(const Error& error) {
  return annotation("error", with_hint(error.what(), error.hint()));
}

}  // namespace backhaul::ci
