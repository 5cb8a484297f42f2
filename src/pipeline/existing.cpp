#include "pipeline/existing.hpp"

#include <fmt/format.h>

#include "history/claims.hpp"
#include "model/marker.hpp"
#include "pick/presence.hpp"
#include "pipeline/publish_stage.hpp"

namespace backhaul::pipeline {
namespace {

size_t count_claims(const PullRequest& pull, const Job& job, history::Claim kind) {
  return std::count_if(job.result.sources.begin(), job.result.sources.end(),
                       [&](const auto& change) { return history::claim_on(pull, change) == kind; });
}

/// Whether the job is an open backport with more changes added, which it may then replace.
bool grows(Session& session, const Job& job, const PullRequest& pull) {
  if (session.policy().resolve.dependents != policy::Dependents::join || !is_untouched(pull) ||
      !equal_ignoring_case(pull.head_repository, session.destination_repository()))
    return false;
  const Strings held = read_marker(pull.body)->commits;
  const git::Oids commits = commits_of(job.result.sources);
  const size_t kept =
      std::count_if(commits.begin(), commits.end(), [&](const git::Oid& id) { return has(held, id.hex()); });
  return kept > 0 && kept == held.size() && kept < commits.size();
}

std::optional<PullRequest> find_existing(Session& session, Job& job) {
  const Changes& sources = job.result.sources;
  Strings overlaps;
  for (const auto& pull : trusted_open_pulls(session, job.result.target)) {
    const size_t covered = count_claims(pull, job, history::Claim::firm);
    const bool same_branch = pull.head == job.result.branch &&
                             equal_ignoring_case(pull.head_repository, session.destination_repository());
    if (covered == sources.size() && (covered > 0 || same_branch)) return pull;
    if ((same_branch && !read_marker(pull.body)) || (covered > 0 && grows(session, job, pull))) return pull;
    if (same_branch) {
      throw Error(
          ErrorKind::refused,
          fmt::format("the branch {} belongs to #{}, which backports something else", pull.head, pull.number),
          "Put {pr} and {target} in `pull_request.branch`, or close that pull request.");
    }
    if (covered > 0) {
      overlaps.push_back(fmt::format("#{} is open with a part of this backport", pull.number));
    } else if (count_claims(pull, job, history::Claim::loose) > 0) {
      overlaps.push_back(fmt::format("#{} is open and may backport the same change", pull.number));
    }
  }
  append(job.result.warnings, overlaps);
  return std::nullopt;
}

bool should_rebuild(Session& session, const Options& options, const Job& job, const PullRequest& pull) {
  if (!is_untouched(pull) || !equal_ignoring_case(pull.head_repository, session.destination_repository()))
    return false;
  const Marker marker = *read_marker(pull.body);
  if (marker.signoff && !job.work.signoff) return false;
  // Rebuilding from fewer changes than it holds would drop the others.
  const git::Oids commits = commits_of(job.result.sources);
  if (!std::all_of(marker.commits.begin(), marker.commits.end(),
                   [&](const auto& id) { return git::Oid::is_valid(id) && has(commits, git::Oid(id)); })) {
    return false;
  }
  // What `regen`, `sync` and `bump` produce depends on more than their request.
  return job.command != "pick" || marker.unfinished || grows(session, job, pull) ||
         (options.refresh && marker.base != job.result.base->hex());
}

}  // namespace

std::vector<PullRequest> trusted_open_pulls(Session& session, const std::string& target) {
  auto pulls = session.open_pulls(target);
  std::erase_if(pulls, [&](const PullRequest& pull) {
    return !pull.by_insider &&
           !equal_ignoring_case(pull.head_repository, session.github().site().repository) &&
           !equal_ignoring_case(pull.head_repository, session.destination_repository());
  });
  return pulls;
}

std::vector<PullRequest> pulls_from_branch(Session& session, const Job& job) {
  const std::string repository = session.destination_repository();
  const std::string head = repository.substr(0, repository.find('/')) + ":" + job.result.branch;
  auto pulls = github::list_pulls(session.github(), "state=all&head=" + github::url_encode(head));
  std::erase_if(pulls, [&](const auto& pull) { return pull.head != job.result.branch; });
  return pulls;
}

void end_if_merged(Session& session, const Options& options, Job& job) {
  if (session.settings().local || job.by_person || job.result.sources.empty()) return;
  // A backport leaves a comment that names its target, so a first, clean pick needs no request.
  const auto was_announced = [&](const PullRequest& source) {
    const auto& comments = session.comments(source);
    return std::any_of(comments.begin(), comments.end(),
                       [&](const auto& comment) { return contains(comment.body, job.result.target); });
  };
  const auto sources = source_pulls(job);
  const bool struggled = job.result.status == Status::conflict || job.result.status == Status::resolved;
  if (!struggled && std::none_of(sources.begin(), sources.end(), was_announced)) return;
  for (const auto& pull : pulls_from_branch(session, job)) {
    if (pull.base != job.result.target || !git::Oid::is_valid(pull.merge_commit) ||
        count_claims(pull, job, history::Claim::firm) < job.result.sources.size()) {
      continue;
    }
    const git::Oid merge(pull.merge_commit);
    session.origin().fetch({merge});
    if (!pick::history_has(context_of(session, options, job), session.objects().commit(merge))) continue;
    if (const auto marker = read_marker(pull.body); marker && !marker->unpicked.empty()) {
      job.result.warnings.push_back(fmt::format("its backport #{} is merged, but was opened without {}",
                                                pull.number, summarise(marker->unpicked)));
      continue;
    }
    job.result = {.target = job.result.target,
                  .status = Status::present,
                  .sources = job.result.sources,
                  .base = job.result.base,
                  .warnings = {fmt::format("its backport #{} is merged", pull.number)}};
    return;
  }
}

void meet_existing(Session& session, const Options& options, Job& job) {
  if (session.settings().local) return;
  const auto pull = find_existing(session, job);
  if (!pull) return;
  job.result.branch = pull->head;
  job.result.pull_request = PullLink{pull->number, pull->url, pull->draft};
  if (should_rebuild(session, options, job, *pull)) {
    job.existing = pull;
    return;
  }
  if (job.by_person) {
    throw Error(ErrorKind::refused,
                fmt::format("#{} was opened for this backport in the meantime", pull->number),
                "Close it and run `backhaul continue` again, or drop your work with `backhaul abort`.");
  }
  job.result.status = Status::open;
  if (git::Oid::is_valid(pull->head_commit)) job.result.head = git::Oid(pull->head_commit);
  if (!options.dry_run && options.hand_off.empty()) finish_pull_request(session, job, *pull);
}

}  // namespace backhaul::pipeline
