#include "report/summary.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"

namespace backhaul::report {
namespace {

std::string outcome_in_words(const Result& result) {
  if (!result.worktree.empty()) return "paused";
  if (result.status == Status::conflict) return "conflict";
  if (result.status == Status::failed) return "failed";
  if (result.status == Status::waiting) return "waiting for other backports";
  if (result.status == Status::open) return "open already";
  if (result.status == Status::present) return "on the branch already";
  if (result.status == Status::skipped) return "skipped";
  const std::string done = !result.pull_request           ? "ready"
                           : result.pull_request->created ? "opened"
                                                          : "updated";
  return result.needs_review() || !result.concerns.empty() ? done + ", to review" : done;
}

}  // namespace

std::string headline(const Result& result) {
  Strings references;
  for (const auto& source : result.sources) references.push_back(source.reference());
  return fmt::format("{} to {}", summarise(references), result.target);
}

std::string terminal_summary(const Results& results) {
  std::map<std::pair<Status, std::string>, Strings> groups;
  for (const auto& result : results)
    groups[{result.status, outcome_in_words(result)}].push_back(headline(result));
  std::string text = fmt::format("\nSummary of {}\n", counted(results.size(), "backport"));
  for (const auto& [outcome, members] : groups) {
    const bool is_left = has({Status::conflict, Status::failed, Status::waiting}, outcome.first);
    text += one_line(fmt::format("{:>5} {}{}", members.size(), outcome.second,
                                 is_left ? ": " + summarise(members, 12) : "")) +
            "\n";
  }
  const auto needs_person = [](const Result& result) {
    return result.needs_person() && result.worktree.empty();
  };
  return std::any_of(results.begin(), results.end(), needs_person)
             ? text + "`backhaul triage` goes through those that need a person.\n"
             : text;
}

}  // namespace backhaul::report
