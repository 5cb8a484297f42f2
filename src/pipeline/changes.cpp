#include "pipeline/changes.hpp"

#include <fmt/format.h>

#include <future>

#include "pick/landed.hpp"
#include "pipeline/head_start.hpp"

namespace backhaul::pipeline {
namespace {

git::Oid commit_named(Session& session, const std::string& revision) {
  git::Origin& origin = session.origin();
  auto id = session.repo().resolve(revision);
  if (!id) id = origin.tip(revision);
  if (!id && origin.is_online()) {
    // A shallow or stale clone may lack it. GitHub knows the whole id of an abbreviated one.
    static const Pattern abbreviation("^[0-9a-f]{7,40}$");
    if (abbreviation.matches(revision)) {
      if (const auto whole = github::find_commit(session.github(), revision)) id = git::Oid(*whole);
    }
  }
  if (!id) {
    throw Error(ErrorKind::usage, fmt::format("'{}' is not a pull request or a commit", revision),
                "Name a pull request (123, #123 or its URL), a commit, or a range A..B.");
  }
  origin.fetch({*id}, 2);
  return *id;
}

}  // namespace

std::optional<long> pull_number(Session& session, const std::string& word) {
  static const Pattern number(R"(^(#?)(\d{1,9})$)");
  static const Pattern url(R"(^https?://[^/]+/([^/]+/[^/]+)/pull/(\d{1,9})(?:[/?#].*)?$)");
  if (const auto found = number.find(word)) {
    // Seven digits can abbreviate a commit.
    const bool is_commit = (*found)[1].empty() && word.size() >= 7 && session.repo().resolve(word);
    return is_commit ? std::nullopt : parse_number((*found)[2]);
  }
  const auto found = url.find(word);
  if (!found) return std::nullopt;
  if (!session.settings().local && !equal_ignoring_case((*found)[1], session.github().site().repository)) {
    throw Error(ErrorKind::usage,
                fmt::format("{} is not a pull request of {}", word, session.github().site().repository),
                "Run backhaul in a clone of that repository, or name it with --repo.");
  }
  return parse_number((*found)[2]);
}

std::vector<PullRequest> read_pulls(Session& session, const std::vector<long>& numbers,
                                    const std::optional<Strings>& named_targets) {
  git::Origin& origin = session.origin();
  github::Client& client = session.github();
  auto listing = std::async(std::launch::async, [&] { origin.branches(); });
  std::vector<PullRequest> pulls;
  pulls.reserve(numbers.size());
  for (const long number : numbers) pulls.push_back(github::get_pull(client, number));
  const bool hurries = named_targets && pulls.size() == 1;
  if (hurries) fetch_ahead(session, pulls[0], *named_targets);
  listing.get();
  if (hurries) read_ahead(session, pulls[0], *named_targets);
  return pulls;
}

Changes landed_changes(Session& session, const std::vector<PullRequest>& pulls, const Strings& targets) {
  git::Origin& origin = session.origin();
  github::Client& client = session.github();
  git::Oids wanted;
  int depth = 1;
  for (const auto& pull : pulls) {
    if (!pull.merged || !git::Oid::is_valid(pull.merge_commit)) {
      throw Error(
          ErrorKind::refused, fmt::format("#{} is not merged", pull.number),
          fmt::format(
              "Only merged pull requests are backported. `backhaul check {}` says whether it will apply.",
              pull.number));
    }
    wanted.emplace_back(pull.merge_commit);
    if (pull.commits > static_cast<long>(max_listed_commits)) wanted.emplace_back(pull.head_commit);
    depth = std::max(depth, pick::landing_depth(pull));
  }
  // If the policy is still to be read, its commit comes along.
  if (const auto tip = origin.tip(origin.default_branch());
      tip && session.settings().policy_file.empty() && !session.objects().has(*tip)) {
    wanted.push_back(*tip);
  }
  Strings present;
  for (const auto& target : targets) {
    if (const auto its_tip = origin.tip(target)) {
      present.push_back(target);
      if (!session.objects().has(*its_tip)) wanted.push_back(*its_tip);
    }
  }
  const auto tip = origin.tip(origin.default_branch());
  const git::Commit sample =
      tip && session.objects().has(*tip) ? session.objects().commit(*tip) : git::Commit();
  auto reading = std::async(std::launch::async, [&] {
    std::map<long, std::vector<PullFile>> files;
    for (const auto& pull : pulls) {
      if (!session.landed().contains(pull.number))
        files[pull.number] = github::list_files(client, pull.number);
    }
    for (const auto& target : present) {
      session.open_pulls(target);
      session.lacks_signatures(target, sample);
    }
    if (!present.empty()) {
      for (const auto& pull : pulls) session.comments(pull);
    }
    return files;
  });
  origin.fetch(wanted, depth);
  const auto files = reading.get();
  Changes changes;
  for (const auto& pull : pulls) {
    if (const auto its = files.find(pull.number); its != files.end())
      session.landed()[pull.number] = pick::landed_change(session.repo(), client, pull, its->second).commits;
    changes.push_back({pull.number, session.landed().at(pull.number), pull.title, pull});
  }
  return changes;
}

Change local_change(Session& session, long number) {
  const std::string source = session.source_branch();
  auto change = pick::change_in_history(session.repo(), session.origin().fetch_branch(source), number);
  if (!change) {
    throw Error(ErrorKind::usage, fmt::format("no commit of {} says that it landed #{}", source, number),
                "Bring that branch up to date, name the commits, or run without --local to ask GitHub.");
  }
  return *change;
}

Changes named_commits(Session& session, const std::string& revision) {
  const size_t dots = revision.find("..");
  git::Oids commits{commit_named(session, dots == std::string::npos ? revision : revision.substr(dots + 2))};
  if (dots != std::string::npos) {
    const git::Oid start = commit_named(session, revision.substr(0, dots));
    session.origin().connect({start, commits[0]});
    commits = session.repo().run_for_ids(
        {{"rev-list", "--first-parent", "--reverse", commits[0].hex(), "^" + start.hex()}});
    if (commits.empty())
      throw Error(ErrorKind::usage, fmt::format("the range {} is empty", revision),
                  "Put the older commit first.");
  }
  Changes changes;
  for (const auto& id : commits) changes.push_back(change_of_commit(session.objects().commit(id)));
  return changes;
}

void attach_pull(Session& session, Change& change) {
  if (session.settings().local || change.pull) return;
  try {
    const auto listed = github::pull_that_landed(session.github(), change.commits.back().hex());
    if (listed) {
      Change whole = landed_changes(session, {github::get_pull(session.github(), listed->number)}, {}).at(0);
      const bool is_merge = session.objects().commit(change.commits.back()).parents.size() > 1;
      if (is_merge) whole.commits = change.commits;
      if (whole.commits == change.commits) change = whole;
    }
  } catch (const Error& error) {
    // A commit that GitHub does not know, or whose pull request is in doubt, is still a commit.
    if (error.kind() != ErrorKind::refused && dynamic_cast<const github::Refusal*>(&error) == nullptr) throw;
  }
  // A number in a subject alone does not make this a backport of that whole pull request.
  if (!change.pull) change.pr.reset();
}

}  // namespace backhaul::pipeline
