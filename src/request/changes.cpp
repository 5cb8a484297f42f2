#include "request/changes.hpp"

#include <fmt/format.h>

#include "git/merge.hpp"
#include "git/range.hpp"
#include "history/numbers.hpp"
#include "history/records.hpp"
#include "pick/landed.hpp"
#include "pick/landing_order.hpp"
#include "util/branch_name.hpp"

namespace backhaul::request {
namespace {

/// Most labels that ask for a backport end in the branch's name.
Strings likely_targets(const PullRequest& pull, Strings named) {
  static const Pattern wording(R"((?i)\b(?:back-?)?port\b.* (\S+)$)");
  for (const auto& label : named.empty() ? pull.labels : Strings()) {
    if (const auto found = wording.find(label)) named.emplace_back((*found)[1]);
  }
  std::erase_if(named, [](const std::string& name) { return !is_branch_name(name); });
  return named;
}

/// Has a partial clone get, in one request, the files that picking the pull requests will most likely read.
void prefetch_files(git::Clone& clone, const std::vector<PullRequest>& pulls, const Strings& targets) {
  const git::Objects& objects = clone.objects();
  git::Oids blobs;
  for (const auto& pull : pulls) {
    if (!pull.merged) continue;
    const git::Commit last = objects.commit(git::Oid(pull.merge_commit));
    if (last.parents.empty() || !objects.has(last.parents[0])) continue;
    for (const auto& target : targets) {
      if (const auto tip = clone.origin().tip(target))
        append(blobs,
               git::blobs_to_merge(objects, {objects.parent_tree(last), objects.tree_of(*tip), last.tree}));
    }
  }
  objects.prefetch(blobs);
}

}  // namespace

Changes ChangeReader::read(const Strings& words, const Strings& targets, const std::string& source) {
  Changes commits;
  std::vector<long> numbers;
  for (const auto& word : words) {
    if (const auto number = pull_number(std::string(trim(word)))) {
      add_once(numbers, *number);
    } else {
      require_one_commit(word, targets, source);
      for (const auto& change : named_commits(word)) commits.push_back(with_pull(change));
    }
  }
  // Pull requests go first, so that a commit named beside its own pull request is the one dropped.
  Changes changes;
  if (forge_ != nullptr && !numbers.empty()) {
    const auto pulls = read_pulls(numbers);
    if (pulls.size() == 1) look_ahead(pulls[0], targets);
    Strings likely;
    for (const auto& pull : pulls) append(likely, likely_targets(pull, targets));
    changes = landed(pulls, likely);
  }
  for (const long number : forge_ == nullptr ? numbers : std::vector<long>()) {
    const auto change = pick::change_in_history(
        clone_.repo(), clone_.origin().fetch_branch(clone_.origin().source_name(source)), number);
    if (!change) {
      throw Error(ErrorKind::usage, fmt::format("no commit subject on {} mentions #{}", source, number),
                  "Bring that branch up to date, name the commits, or run without --local to ask the forge.");
    }
    changes.push_back(*change);
  }
  append(changes, commits);
  pick::sort_by_landing(clone_.repo(), clone_.origin(), changes);
  return changes;
}

Changes ChangeReader::read_exactly(const Strings& words, const Strings& targets, const std::string& source) {
  Changes changes = read(words, targets, source);
  for (auto& change : changes) {
    const auto names_it = [&](const std::string& word) {
      return pull_number(std::string(trim(word))) == change.pr;
    };
    if (!change.pull && std::ranges::none_of(words, names_it)) change.pr.reset();
  }
  return changes;
}

std::optional<long> ChangeReader::pull_number(const std::string& word) {
  static const Pattern number(R"(^(#?)(\d{1,9})$)");
  if (const auto found = number.find(word)) {
    // Seven digits can abbreviate a commit.
    const bool is_commit = (*found)[1].empty() && word.size() >= 7 && clone_.repo().resolve(word);
    return is_commit ? std::nullopt : parse_number((*found)[2]);
  }
  const auto link = forge::Forge::parse_pull_url(word);
  if (!link) return std::nullopt;
  if (forge_ != nullptr && !equal_ignoring_case(link->first, forge_->site().repository)) {
    throw Error(ErrorKind::usage,
                fmt::format("{} is not a pull request of {}", word, forge_->site().repository),
                "Run backhaul in a clone of that repository, or name it with --repo.");
  }
  return link->second;
}

std::vector<PullRequest> ChangeReader::read_pulls(const std::vector<long>& numbers) {
  clone_.origin().start_listing();
  std::vector<PullRequest> pulls;
  pulls.reserve(numbers.size());
  for (const long number : numbers) pulls.push_back(forge_->get_pull(number));
  return pulls;
}

void ChangeReader::look_ahead(const PullRequest& pull, const Strings& targets) {
  const Strings likely = likely_targets(pull, targets);
  if (!pull.merged || !git::Oid::is_valid(pull.merge_commit) || likely.empty()) return;
  if (clone_.repo().is_shallow())
    clone_.origin().fetch_ahead(git::Oid(pull.merge_commit), likely, pick::landing_depth(pull));
  // An event's copy of a pull request has no number, and is good only for the fetch.
  if (pull.number != 0) ask_forge_ahead({pull}, likely);
}

void ChangeReader::ask_forge_ahead(const std::vector<PullRequest>& pulls, const Strings& targets) {
  const bool about_signatures = !clone_.repo().config_flag("commit.gpgsign");
  // The forge keeps the answers. A failure is met again by whoever needs one.
  asking_ = std::async(std::launch::async, [forge = forge_, pulls, targets, about_signatures] {
    for (const auto& pull : pulls) forge->files_of(pull.number);
    for (const auto& target : targets) {
      forge->open_pulls(target);
      if (about_signatures) forge->requires_signatures(target);
    }
    for (const auto& pull : targets.empty() ? std::vector<PullRequest>() : pulls) forge->comments_on(pull);
  });
}

Changes ChangeReader::landed(const std::vector<PullRequest>& pulls, const Strings& targets) {
  git::Origin& origin = clone_.origin();
  git::Oids wanted;
  int depth = 1;
  std::map<long, git::Oids> pushed;
  for (const auto& pull : pulls) {
    if (!pull.open && !pull.merged) pushed[pull.number] = pushed_commits(pull);
    if (!pushed[pull.number].empty()) continue;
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
  Strings present = targets;
  std::erase_if(present, [&](const std::string& target) { return !origin.tip(target); });
  ask_forge_ahead(pulls, present);
  // The default branch's tip comes along, since it holds the policy.
  present.push_back(origin.default_branch());
  for (const auto& branch : present) {
    if (const auto tip = origin.tip(branch); tip && !clone_.objects().has(*tip)) wanted.push_back(*tip);
  }
  origin.fetch(wanted, depth);
  if (clone_.repo().promisor()) prefetch_files(clone_, pulls, targets);
  asking_.get();
  Changes changes;
  for (const auto& pull : pulls) {
    const git::Oids& commits = pushed[pull.number];
    changes.push_back(commits.empty() ? pick::landed_change(clone_, *forge_, pull)
                                      : Change{pull.number, commits, pull.title, pull});
  }
  return changes;
}

git::Oids ChangeReader::pushed_commits(const PullRequest& pull) {
  git::Origin& origin = clone_.origin();
  auto tip = origin.tip(origin.source_name(pull.base));
  if (!tip) tip = origin.tip(origin.source_name(origin.default_branch()));
  if (!tip || !git::Oid::is_valid(pull.head_commit)) return {};
  const git::Oid head(pull.head_commit);
  if (!origin.connect({*tip, head})) return {};
  git::fetch_range(clone_.repo(), origin, *tip, {head});
  const history::Log since(clone_.repo(), *tip, {head});
  git::Oids commits;
  for (const size_t at : history::find_pushed_entries(since, *forge_, pull.number))
    commits.push_back(since.entries[at].id());
  return commits;
}

git::Oid ChangeReader::commit_named(const std::string& revision) {
  static const Pattern abbreviation("^[0-9a-f]{7,40}$");
  auto id = clone_.repo().resolve(revision);
  if (!id) id = clone_.origin().tip(revision);
  if (!id && forge_ != nullptr && abbreviation.matches(revision)) {
    // A shallow or stale clone may lack it. The forge knows the whole id of an abbreviated one.
    if (const auto whole = forge_->find_commit(revision)) id = git::Oid(*whole);
  }
  if (!id) {
    throw Error(ErrorKind::usage, fmt::format("'{}' is not a pull request or a commit", revision),
                "Name a pull request (123, #123 or its URL), a commit, or a range A..B.");
  }
  clone_.origin().fetch({*id}, 2);
  return *id;
}

/// People think of a topic branch as all its work, while git would take its last commit.
void ChangeReader::require_one_commit(const std::string& word, Strings others, const std::string& source) {
  git::Origin& origin = clone_.origin();
  const git::Repository& repo = clone_.repo();
  static const Pattern commit_or_range(R"(^[0-9a-f]{7,40}$|\.\.|[~^]|^-)");
  static const Pattern branch_ref(R"(^refs/(?:heads|remotes/[^/]+)/(.+))");
  if (commit_or_range.matches(word)) return;
  const std::string ref = repo.attempt({{"rev-parse", "--symbolic-full-name", word}}).out;
  const auto local = branch_ref.find(ref);
  if (!local && !origin.tip(word)) return;
  const std::string name(local ? (*local)[1] : word);
  const std::string trunk = source.empty() ? origin.default_branch() : source;
  if (name == trunk) return;
  others.push_back(origin.source_name(trunk));
  const git::Oid tip = commit_named(word);
  git::Call walk{{"rev-list", "--first-parent", "--reverse", tip.hex(), "--not", "--exclude=*/" + name,
                  "--exclude=*/HEAD", "--remotes"}};
  for (const auto& other : others) {
    if (other != name && origin.tip(other) && origin.connect({tip, origin.fetch_branch(other)}))
      walk.args.push_back(origin.tip(other)->hex());
  }
  const git::Oids own = repo.run_for_ids(walk);
  if (own.size() < 2) return;
  throw Error(
      ErrorKind::usage, fmt::format("{} is a branch with {} commits of its own", word, own.size()),
      fmt::format("Name them all as {0}^..{1}, or only the last as {1}.", own[0].brief(), tip.brief()));
}

Changes ChangeReader::named_commits(const std::string& revision) {
  const size_t dots = revision.find("..");
  git::Oids commits{commit_named(dots == std::string::npos ? revision : revision.substr(dots + 2))};
  if (dots != std::string::npos) {
    const git::Oid start = commit_named(revision.substr(0, dots));
    clone_.origin().connect({start, commits[0]});
    commits = git::first_parent_range(clone_.repo(), start, commits[0]);
    if (commits.empty())
      throw Error(ErrorKind::usage, fmt::format("the range {} is empty", revision),
                  "Put the older commit first.");
  }
  Changes changes;
  for (const auto& id : commits) changes.push_back(change_of_commit(clone_.objects().commit(id)));
  return changes;
}

std::string ChangeReader::word_for(const Change& listed) {
  const git::Oid& commit = listed.commits.back();
  if (!listed.pr) return commit.hex();
  if (forge_ == nullptr || listed.pull ||
      pr_in_subject(clone_.objects().commit(commit).subject()) != listed.pr)
    return listed.reference();
  const auto pull = forge_->find_pull(*listed.pr);
  if (!pull || pull->open) return commit.hex();
  const bool is_its = history::is_of(*pull, listed) ||
                      has(pull->merged ? landed({*pull}).at(0).commits : pushed_commits(*pull), commit);
  return is_its ? listed.reference() : commit.hex();
}

Change ChangeReader::with_pull(Change change) {
  if (forge_ == nullptr || change.pull) return change;
  try {
    if (const auto listed = forge_->pull_that_landed(change.commits.back().hex())) {
      Change whole = landed({forge_->get_pull(listed->number)}).at(0);
      if (clone_.objects().commit(change.commits.back()).parents.size() > 1) whole.commits = change.commits;
      if (whole.commits == change.commits) return whole;
    }
  } catch (const Error& error) {
    // A commit that the forge does not know, or whose pull request is in doubt, is still a commit.
    if (error.kind() != ErrorKind::refused && dynamic_cast<const forge::Refusal*>(&error) == nullptr) throw;
  }
  // A number in a subject alone does not make this a backport of that whole pull request.
  change.pr.reset();
  return change;
}

}  // namespace backhaul::request
