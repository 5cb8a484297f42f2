#include "request/destination.hpp"

#include <fmt/format.h>

#include "forge/remote.hpp"

namespace backhaul::request {
namespace {

std::string fork_of(git::Clone& clone, const policy::Policy& policy) {
  return policy.pull_request.fork.empty() ? clone.fork() : policy.pull_request.fork;
}

bool is_remote(git::Clone& clone, const std::string& name) {
  return name == clone.fork() || clone.repo().remote_url(name);
}

}  // namespace

git::Origin& push_remote(git::Clone& clone, const policy::Policy& policy, const forge::Forge* forge) {
  const std::string fork = fork_of(clone, policy);
  if (forge == nullptr || fork.empty()) return clone.origin();
  if (!is_remote(clone, fork) && contains(fork, "/"))
    return clone.other_remote(forge->site().clone_url(fork));
  if (!is_remote(clone, fork)) {
    throw Error(ErrorKind::usage,
                fmt::format("this clone has no remote '{}', which `pull_request.fork` names", fork),
                fmt::format("Add it with `git remote add {} URL`, or give the fork as OWNER/NAME.",
                            shell_quote(fork)));
  }
  if (push_repository(clone, policy, *forge).empty()) {
    throw Error(ErrorKind::usage,
                fmt::format("the URL of {} does not name a {} repository", fork, forge->capabilities().name),
                "Give the fork's URL to that remote.");
  }
  return clone.other_remote(fork);
}

std::string push_repository(git::Clone& clone, const policy::Policy& policy, const forge::Forge& forge) {
  const std::string fork = fork_of(clone, policy);
  if (fork.empty()) return policy.downstream_repo.empty() ? forge.site().repository : policy.downstream_repo;
  return is_remote(clone, fork) ? forge::url_of(clone.repo(), fork).repository : fork;
}

void require_no_pushurl_fork(git::Clone& clone) {
  if (clone.fork().empty()) return;
  throw Error(ErrorKind::usage,
              fmt::format("{} pushes to {}, which is not the repository that it fetches from",
                          clone.origin().remote(), forge::url_of(clone.repo(), clone.fork()).repository),
              "Add a remote that has no `pushurl`, and name it with --remote.");
}

std::string storable_name(const std::string& name, const std::map<std::string, git::Oid>& taken) {
  std::string usable = name;
  for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (taken.contains(name.substr(0, slash))) usable = replace_all(name, "/", "-");
  }
  const auto below = taken.lower_bound(usable + "/");
  return below != taken.end() && below->first.starts_with(usable + "/") ? usable + "-backport" : usable;
}

}  // namespace backhaul::request
