#include "pipeline/push_url.hpp"

#include <fmt/format.h>

#include "github/site.hpp"

namespace backhaul::pipeline {

std::optional<std::string> fork_behind(const git::Repository& repo, const std::string& remote) {
  if (!repo.config().contains(fmt::format("remote.{}.pushurl", remote))) return std::nullopt;
  const github::RemoteUrl fetched =
      github::parse_remote_url(trim(repo.run({{"remote", "get-url", "--", remote}})));
  std::optional<std::string> fork;
  for (const auto& url : split(repo.run({{"remote", "get-url", "--push", "--all", "--", remote}}), '\n')) {
    const github::RemoteUrl pushed = github::parse_remote_url(url);
    if (equal_ignoring_case(pushed.repository, fetched.repository)) return std::nullopt;
    if (pushed.web == fetched.web) fork = url;
  }
  return fork;
}

void require_no_fork_behind(const git::Repository& repo, const std::string& remote) {
  const auto fork = fork_behind(repo, remote);
  if (!fork) return;
  throw Error(ErrorKind::usage,
              fmt::format("{} pushes to {}, which is not the repository that it fetches from", remote,
                          github::parse_remote_url(*fork).repository),
              "Add a remote that has no `pushurl`, and name it with --remote.");
}

}  // namespace backhaul::pipeline
