#include "publish/announce.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "forge/failure.hpp"
#include "publish/status_comment.hpp"
#include "report/markdown.hpp"

namespace backhaul::publish {
namespace {

void comment_on(forge::Forge& forge, Outbox& outbox, const PullRequest& source,
                const std::vector<Backport*>& backports) {
  std::map<std::string, Section> sections;
  // Asking again would slow the usual run. Another one is unlikely to have commented while this one ran no
  // command and opened every pull request itself.
  bool is_as_read = true;
  bool racing = false;
  for (const Backport* backport : backports) {
    const Result result = result_of(*backport);
    const auto& pull = result.pull_request;
    const auto change = std::ranges::find(result.sources, std::optional(source.number), &Change::pr);
    sections[result.target] = {report::markdown_outcome(outbox.privacy().for_source_repository(result),
                                                        change == result.sources.end() ? nullptr : &*change),
                               result.status, pull.has_value(), result.has_verdict};
    is_as_read = is_as_read && pull && pull->created && !result.needs_person() && result.steps.empty();
    racing = racing || result.status == Status::open;
  }
  const bool has_none = is_as_read && status_comments(forge, forge.comments_on(source)).empty();
  update_status_comment(forge, outbox, source.number, sections,
                        racing     ? Others::racing
                        : has_none ? Others::none
                                   : Others::unknown);
}

}  // namespace

void comment_on_sources(forge::Forge& forge, Outbox& outbox, const std::vector<Backport*>& backports) {
  std::map<long, std::pair<PullRequest, std::vector<Backport*>>> by_source;
  for (Backport* backport : backports) {
    for (const auto& pull : pulls_of(backport->plan.sources)) {
      by_source[pull.number].first = pull;
      add_once(by_source[pull.number].second, backport);
    }
  }
  for (const auto& item : by_source) {
    const std::vector<Backport*>& its_backports = item.second.second;
    warn_on_error(its_backports.back()->delivery.warnings, fmt::format("comment on #{}", item.first),
                  [&] { comment_on(forge, outbox, item.second.first, its_backports); });
  }
}

}  // namespace backhaul::publish
