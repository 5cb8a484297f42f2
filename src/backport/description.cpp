#include "backport/description.hpp"

#include <fmt/format.h>

#include "report/markdown.hpp"

namespace backhaul::backport {

Marker marker_for(const Backport& backport, const Result& result, const Readiness& readiness) {
  Marker marker{.operation = backport.plan.operation,
                .target = result.target,
                .base = result.base->hex(),
                .head = result.head->hex(),
                .by_person = backport.candidate->by_person,
                .unfinished = readiness.held_back.has_value(),
                .needs_review = result.needs_review() || !result.concerns.empty(),
                .signoff = backport.candidate->work.signoff};
  for (const auto& source : result.sources) {
    if (source.pr) marker.prs.push_back(*source.pr);
    for (const auto& commit : source.commits) marker.commits.push_back(commit.hex());
  }
  // The first one is in the draft, with its conflict markers.
  for (size_t i = 1; i < result.unpicked.size(); ++i) marker.unpicked.push_back(result.unpicked[i].hex());
  return marker;
}

std::string body_for(const Plan& plan, const Result& result, const Readiness& readiness, const Marker& marker,
                     bool is_draft, size_t limit) {
  // Some room is left for what people add.
  const size_t usable = limit * 9 / 10;
  const size_t room = usable - std::min(with_marker("", marker).size(), usable / 2);
  const std::string_view opening = truncate(plan.description, room * 2 / 3);
  std::string details;
  if (readiness.held_back) {
    details = fmt::format("**{} because {}.**\n", is_draft ? "This is a draft" : "Do not merge this yet,",
                          *readiness.held_back);
  }
  details += report::markdown_details(result, room - opening.size() - details.size());
  return make_body(opening, details, marker);
}

}  // namespace backhaul::backport
