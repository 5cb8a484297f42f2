#include "forge/remote.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::forge {
namespace {

Strings remotes_of(const git::Repository& repo) {
  static const Pattern url_key(R"(^remote\.(.+)\.url$)");
  Strings remotes;
  for (const auto& setting : repo.config()) {
    if (const auto found = url_key.find(setting.first)) remotes.emplace_back((*found)[1]);
  }
  return remotes;
}

}  // namespace

RemoteUrl url_of(const git::Repository& repo, const std::string& remote) {
  const auto configured = repo.config().find(fmt::format("remote.{}.url", remote));
  RemoteUrl url = parse_remote_url(configured == repo.config().end() ? remote : configured->second);
  if (contains(url.web, ".")) return url;
  // A name without a dot may be a shorthand that `insteadOf` expands.
  const RemoteUrl expanded = parse_remote_url(trim(repo.run({{"ls-remote", "--get-url", "--", remote}})));
  return expanded.web.empty() ? url : expanded;
}

std::string choose_remote(const git::Repository& repo, const std::string& named,
                          const std::string& repository, bool may_be_missing) {
  const Strings remotes = remotes_of(repo);
  std::string name = !named.empty() ? named : remotes.size() == 1 ? remotes[0] : "origin";
  const auto leads_there = [&](const std::string& remote) {
    return equal_ignoring_case(url_of(repo, remote).repository, repository);
  };
  if (named.empty() && !repository.empty() && remotes.size() > 1 && !leads_there(name)) {
    const auto match = std::find_if(remotes.begin(), remotes.end(), leads_there);
    if (match != remotes.end()) return *match;
  }
  if (has(remotes, name) || (may_be_missing && named.empty())) return name;
  throw Error(ErrorKind::usage, fmt::format("this clone has no remote '{}'", name),
              remotes.empty() ? "Add one, or use --local."
                              : fmt::format("Name one of {} with --remote.", join(remotes, ", ")));
}

void require_same_repository(const git::Repository& repo, const std::string& remote, Forge& forge) {
  const std::string& wanted = forge.site().repository;
  const std::string found = url_of(repo, remote).repository;
  if (found.empty() || equal_ignoring_case(found, wanted)) return;
  // One of the two may be the name that the repository had before it was renamed.
  if (const auto now = forge.current_name(found); now && now == forge.current_name(wanted)) return;
  throw Error(ErrorKind::usage, fmt::format("the remote {} leads to {}, not to {}", remote, found, wanted),
              fmt::format("Add the right one with `git remote add upstream {}`, and leave out --remote.",
                          shell_quote(forge.site().clone_url(wanted))));
}

void lend_token_to_git(git::Repository& repo, const Site& site) {
  if (site.token.empty()) return;
  // The user's own helper comes first. It would also be asked to store the token.
  for (const auto& [name, value] : repo.config()) {
    const bool applies = name == "credential.helper" ||
                         (name.starts_with("credential." + site.web) && name.ends_with(".helper"));
    if (applies && !value.empty()) return;
  }
  repo.set_variable("BACKHAUL_GIT_TOKEN", site.token);
  repo.add_config(
      fmt::format("credential.{}.helper", site.web),
      R"(!f() { test "$1" != get || printf 'username=x-access-token\npassword=%s\n' "$BACKHAUL_GIT_TOKEN"; }; f)");
}

std::string add_pushurl_fork(git::Repository& repo, const std::string& remote) {
  if (!repo.config().contains(fmt::format("remote.{}.pushurl", remote))) return "";
  const RemoteUrl fetched = parse_remote_url(trim(repo.run({{"remote", "get-url", "--", remote}})));
  std::string fork;
  for (const auto& url : split(repo.run({{"remote", "get-url", "--push", "--all", "--", remote}}), '\n')) {
    const RemoteUrl pushed = parse_remote_url(url);
    if (equal_ignoring_case(pushed.repository, fetched.repository)) return "";
    if (pushed.web == fetched.web) fork = url;
  }
  if (fork.empty()) return "";
  // The URL may hold a password, so git's arguments and our messages use a name.
  std::string name = remote + "-pushurl";
  repo.add_config(fmt::format("remote.{}.url", name), fork);
  return name;
}

}  // namespace backhaul::forge
