#include "pipeline/announce.hpp"

#include <fmt/format.h>

#include "publish/status_comment.hpp"
#include "report/markdown.hpp"

namespace backhaul::pipeline {
namespace {

void comment_on(Session& session, const PullRequest& source, Jobs& jobs) {
  std::vector<publish::Section> sections;
  const bool just_read = session.age() < std::chrono::seconds(5);
  const auto has_none = [&] {
    const auto& comments = session.comments(source);
    return std::none_of(comments.begin(), comments.end(),
                        [](const auto& comment) { return publish::is_status_comment(comment.body); });
  };
  auto others = publish::Others::none;
  Job* last = nullptr;
  for (auto& job : jobs) {
    const Result& result = job.result;
    const auto is_source = [&](const Change& change) { return change.pr == source.number; };
    if (job.silent || job.announced || !result.worktree.empty() ||
        std::none_of(result.sources.begin(), result.sources.end(), is_source))
      continue;
    const bool no_news = result.status == Status::present || result.status == Status::skipped;
    sections.push_back(
        {result.target, report::markdown_outcome(result), no_news || result.status == Status::open});
    if (result.status == Status::open) others = publish::Others::racing;
    if (others == publish::Others::none &&
        (result.needs_person() || !result.pull_request || !result.pull_request->created))
      others = publish::Others::unknown;
    last = &job;
  }
  try {
    if (last == nullptr) return;
    if (others == publish::Others::none && !(just_read && has_none())) others = publish::Others::unknown;
    publish::update_status_comment(session.github(), source.number, sections, others);
  } catch (const Error& error) {
    last->result.warnings.push_back(fmt::format("could not comment on #{}: {}", source.number, error.what()));
  }
}

}  // namespace

void announce(Session& session, const Options& options, Jobs& jobs) {
  if (options.dry_run || !options.hand_off.empty()) return;
  std::map<long, PullRequest> sources;
  for (const auto& job : jobs) {
    if (job.announced) continue;
    for (auto& pull : source_pulls(job)) sources.emplace(pull.number, std::move(pull));
  }
  for (const auto& source : sources) comment_on(session, source.second, jobs);
  for (auto& job : jobs) job.announced = true;
}

}  // namespace backhaul::pipeline
