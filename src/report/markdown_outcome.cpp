#include <algorithm>

#include "report/markdown.hpp"
#include "report/markdown_parts.hpp"

namespace backhaul::report {
namespace {

/// What is to be reviewed in a backport that was made, as far as it is about `change`.
std::string md_to_review(const Result& result, const Change* change) {
  std::vector<Resolution> settled;
  for (const auto& resolution : result.resolutions) {
    if (resolution.needs_review && (change == nullptr || result.is_about(*change, resolution)))
      settled.push_back(resolution);
  }
  if (has_repair(settled)) return " An agent repaired it; please review it.";
  if (!settled.empty()) return " It had conflicts that were settled; please review them.";
  // Of a backport in a private repository, only the status is known.
  const bool is_unexplained = result.status == Status::resolved && !result.needs_review();
  return is_unexplained ? " That pull request needs a review." : "";
}

Concerns concerns_about(const Result& result, const Change* change) {
  Concerns concerns = result.concerns;
  std::erase_if(concerns,
                [&](const Concern& one) { return change != nullptr && !result.is_about(*change, one); });
  return concerns;
}

}  // namespace

std::string markdown_outcome(const Result& result, const Change* change) {
  const std::string target = md_code(result.target);
  const std::string link =
      result.pull_request ? fmt::format("[#{}]({})", result.pull_request->number, result.pull_request->url)
                          : "";
  const std::string also = link.empty() ? "" : " See " + link + ".";
  const std::string verdict = result.has_verdict ? md_verdict(result, change) : "";
  const std::string concerns = md_concerns(concerns_about(result, change));
  switch (result.status) {
    case Status::present:
      if (result.is_empty)
        return fmt::format("This change is empty, so there is nothing to backport to {}.\n", target);
      return fmt::format("{} has this already.\n", target) + concerns + md_warnings(result.warnings);
    case Status::waiting:
      return fmt::format(
                 "The backport to {} **waits** for another backport, and is tried again after the next merge "
                 "into that branch.{}\n",
                 target, also) +
             md_warnings(result.warnings);
    case Status::skipped:
      return fmt::format("Not backported to {}.\n", target) + concerns + md_warnings(result.warnings);
    case Status::conflict:
      return fmt::format("The backport to {} **conflicts**.{}\n", target, also) + md_conflicts(result) +
             md_failures(result.steps) + md_repair(result) + md_warnings(result.warnings);
    case Status::failed:
      return fmt::format("The backport to {} **failed**.{}\n", target, also) + verdict +
             md_failures(result.steps) +
             (result.repair && !result.repair->finished ? md_repair(result) : "") +
             (result.error ? "\n" + md_block(result.error->what(), "text") + "\n" +
                                 md_message(result.error->hint()) + "\n"
                           : "");
    case Status::resolved:
    case Status::clean:
    case Status::open:
      break;
  }
  const std::string review = md_to_review(result, change);
  return fmt::format("Backport to {}: {}{}{}\n", target, link.empty() ? "ready" : link,
                     review.empty() ? "" : ".", review) +
         verdict + concerns;
}

}  // namespace backhaul::report
