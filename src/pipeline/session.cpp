#include "pipeline/session.hpp"

#include <fmt/format.h>

#include "git/shallow.hpp"
#include "github/checks.hpp"
#include "pipeline/push_url.hpp"
#include "policy/load.hpp"

namespace backhaul::pipeline {

Session::Session(Settings settings, Progress& progress)
    : settings_(std::move(settings)), repo_(settings_.directory, settings_.environment, progress) {
  // A partial clone would otherwise go to the network for a missing blob.
  if (settings_.local) repo_.set_variable("GIT_ALLOW_PROTOCOL", "file");
}

std::string Session::remote_name() {
  static const Pattern url_key(R"(^remote\.(.+)\.url$)");
  Strings remotes;
  for (const auto& setting : repo_.config()) {
    if (const auto found = url_key.find(setting.first)) remotes.emplace_back((*found)[1]);
  }
  std::string name = !settings_.remote.empty() ? settings_.remote
                     : remotes.size() == 1     ? remotes[0]
                                               : "origin";
  if (!has(remotes, name) && (!settings_.local || !settings_.remote.empty())) {
    throw Error(ErrorKind::usage, fmt::format("this clone has no remote '{}'", name),
                remotes.empty() ? "Add one, or use --local."
                                : fmt::format("Name one of {} with --remote.", join(remotes, ", ")));
  }
  return name;
}

github::RemoteUrl Session::url_of(const std::string& remote) {
  const auto configured = repo_.config().find(fmt::format("remote.{}.url", remote));
  github::RemoteUrl url =
      github::parse_remote_url(configured == repo_.config().end() ? remote : configured->second);
  if (contains(url.web, ".")) return url;
  // A name without a dot may be a shorthand that `insteadOf` expands.
  const github::RemoteUrl expanded =
      github::parse_remote_url(trim(repo_.run({{"ls-remote", "--get-url", "--", remote}})));
  return expanded.web.empty() ? url : expanded;
}

const github::Site& Session::site() {
  if (!site_) site_ = github::locate(settings_.repository, url_of(remote_name()), settings_.environment);
  return *site_;
}

void Session::lend_token_to_git() {
  try {
    if (site().token.empty()) return;
  } catch (const Error&) {
    return;  // Commands that only fetch need no GitHub; the others report it when they do.
  }
  // The user's own helper comes first. It would also be asked to store the token.
  for (const auto& [name, value] : repo_.config()) {
    const bool applies = name == "credential.helper" ||
                         (name.starts_with("credential." + site_->web) && name.ends_with(".helper"));
    if (applies && !value.empty()) return;
  }
  repo_.set_variable("BACKHAUL_GIT_TOKEN", site_->token);
  repo_.add_config(
      fmt::format("credential.{}.helper", site_->web),
      R"(!f() { test "$1" != get || printf 'username=x-access-token\npassword=%s\n' "$BACKHAUL_GIT_TOKEN"; }; f)");
}

git::Origin& Session::origin() {
  if (!origin_) {
    git::recover_from_killed_fetch(repo_);
    origin_.emplace(repo_, remote_name(),
                    settings_.local ? git::Origin::Reach::offline : git::Origin::Reach::online);
    if (settings_.local) return *origin_;
    lend_token_to_git();
    // The URL may hold a password, so the fork gets a name for git's arguments and our messages.
    if (const auto fork = fork_behind(repo_, origin_->remote())) {
      push_remote_ = origin_->remote() + "-pushurl";
      repo_.add_config(fmt::format("remote.{}.url", *push_remote_), *fork);
    }
  }
  return *origin_;
}

github::Client& Session::github() {
  if (settings_.local) throw Error(ErrorKind::usage, "this needs GitHub", "Run it without --local.");
  if (!github_) github_.emplace(site(), settings_.environment, progress());
  return *github_;
}

const PolicyText& Session::policy_text() {
  if (policy_text_) return *policy_text_;
  if (!settings_.policy_file.empty()) {
    // Relative to where the user is; failing that, to -C, as git would take it.
    const fs::path file =
        fs::exists(settings_.policy_file) || !fs::exists(settings_.directory / settings_.policy_file)
            ? settings_.policy_file
            : settings_.directory / settings_.policy_file;
    return policy_text_.emplace(PolicyText{settings_.policy_file, read_file(file, policy::max_policy_bytes)});
  }
  PolicyText found;
  if (const std::string branch = origin().default_branch(); !branch.empty()) {
    if (settings_.local && branch != "main" && branch != "master" && !repo_.is_bare() &&
        !repo_.resolve(fmt::format("refs/remotes/{}/HEAD", origin().remote()))) {
      progress().note(
          fmt::format("this clone names no default branch, so the policy is read from {}, which is checked "
                      "out; --policy names another",
                      branch));
    }
    // Reading files needs no history, and so need not wait for a fetch that is under way.
    const auto tip = origin().tip(branch);
    const git::Oid tree =
        objects().tree_of(tip && objects().has(*tip) ? *tip : origin().fetch_branch(branch));
    for (const char* path : {".github/backhaul.yml", ".github/backhaul.yaml"}) {
      const auto entry = objects().leaf(tree, path);
      if (entry && !found.name.empty()) {
        throw Error(ErrorKind::policy, fmt::format("{} has both {} and {}", branch, found.name, path),
                    "Keep one of them.");
      }
      if (entry) found = {path, objects().content(entry)};
    }
    if (found.name.empty() && fs::exists(repo_.top() / ".github/backhaul.yml")) {
      progress().note(
          fmt::format("the policy in your working tree is not on {} yet, so it is not used; --policy "
                      ".github/backhaul.yml uses it",
                      branch));
    }
  }
  return policy_text_.emplace(found);
}

policy::Policy& Session::policy() {
  if (!policy_)
    policy_ =
        policy_text().name.empty() ? policy::Policy() : policy::parse(policy_text().text, policy_text().name);
  return *policy_;
}

std::string Session::source_branch() {
  return policy().source.empty() ? origin().default_branch() : policy().source;
}

Strings Session::release_branches() {
  Strings names;
  for (const auto& branch : policy().branches) {
    if (branch.name != source_branch() && branch.state != policy::State::retired)
      names.push_back(branch.name);
  }
  return names;
}

std::optional<std::string> Session::fork_remote() {
  const std::string& fork = policy().pull_request.fork;
  if (fork.empty()) return push_remote_;
  if (repo_.config().contains(fmt::format("remote.{}.url", fork))) return fork;
  if (contains(fork, "/")) return fmt::format("{}/{}.git", site().web, fork);
  throw Error(
      ErrorKind::usage, fmt::format("this clone has no remote '{}', which `pull_request.fork` names", fork),
      fmt::format("Add it with `git remote add {} URL`, or give the fork as OWNER/NAME.", shell_quote(fork)));
}

git::Origin& Session::destination() {
  git::Origin& own = origin();
  if (settings_.local) return own;
  if (!fork_) {
    if (const auto fork = fork_remote()) fork_.emplace(repo_, *fork, git::Origin::Reach::online);
  }
  return fork_ ? *fork_ : own;
}

std::string Session::destination_repository() {
  if (&destination() == &origin()) return site().repository;
  std::string name = url_of(destination().remote()).repository;
  if (name.empty()) {
    throw Error(ErrorKind::usage,
                fmt::format("the URL of {} does not name a GitHub repository", destination().remote()),
                "Give the fork's GitHub URL to that remote.");
  }
  return name;
}

std::vector<PullRequest>& Session::open_pulls(const std::string& base) {
  if (!open_pulls_.contains(base)) {
    open_pulls_.emplace(base, github::list_pulls(github(), "state=open&base=" + github::url_encode(base)));
  }
  return open_pulls_[base];
}

const std::vector<github::Comment>& Session::comments(const PullRequest& pull) {
  if (!comments_.contains(pull.number)) {
    comments_.emplace(pull.number, pull.comments == 0 ? std::vector<github::Comment>()
                                                      : github::list_comments(github(), pull.number));
  }
  return comments_[pull.number];
}

bool Session::lacks_signatures(const std::string& branch, const git::Commit& sample) {
  if (!sample.is_signed || repo_.config_flag("commit.gpgsign")) return false;
  if (!wants_signatures_.contains(branch))
    wants_signatures_[branch] = github::requires_signatures(github(), branch);
  return wants_signatures_[branch];
}

Strings Session::tokens() const {
  Environment environment = settings_.environment;
  if (site_ && !lookup(environment, "GH_TOKEN")) environment["GH_TOKEN"] = site_->token;
  return github::tokens_in(environment);
}

}  // namespace backhaul::pipeline
