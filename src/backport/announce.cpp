#include "backport/announce.hpp"

#include <fmt/format.h>

#include "backport/status_comment.hpp"
#include "forge/failure.hpp"
#include "model/backport.hpp"
#include "report/markdown.hpp"

namespace backhaul::backport {
namespace {

void comment_on(forge::Forge& forge, const PullRequest& source, const std::vector<Result*>& results,
                bool just_read) {
  std::map<std::string, Section> sections;
  bool all_new = true;
  bool racing = false;
  for (const Result* result : results) {
    const auto& pull = result->pull_request;
    sections[result->target] = {report::markdown_outcome(*result), result->status, pull.has_value()};
    all_new = all_new && pull && pull->created && !result->needs_person();
    racing = racing || result->status == Status::open;
  }
  warn_on_error(results.back()->warnings, fmt::format("comment on #{}", source.number), [&] {
    const bool has_none = all_new && just_read && status_comments(forge, forge.comments_on(source)).empty();
    update_status_comment(forge, source.number, sections,
                          racing     ? Others::racing
                          : has_none ? Others::none
                                     : Others::unknown);
  });
}

}  // namespace

void comment_on_sources(forge::Forge& forge, const std::vector<Result*>& results, bool just_read) {
  std::map<long, std::pair<PullRequest, std::vector<Result*>>> by_source;
  for (Result* result : results) {
    for (const auto& pull : pulls_of(result->sources)) {
      by_source[pull.number].first = pull;
      add_once(by_source[pull.number].second, result);
    }
  }
  for (const auto& item : by_source) comment_on(forge, item.second.first, item.second.second, just_read);
}

}  // namespace backhaul::backport
