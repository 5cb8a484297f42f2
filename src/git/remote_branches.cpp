#include "git/remote_branches.hpp"

#include "util/pattern.hpp"

namespace backhaul::git {

// `git ls-remote` has the server send every ref, unless it is given `--heads`, which leaves out HEAD. `git
// fetch` asks only for refs that start as its refspecs do, but prints none of them. So this fetches two
// refspecs that match nothing, and reads the server's answer from git's trace of the protocol.
std::optional<RemoteBranches> list_branches_alone(const Repository& repo, const std::string& remote) {
  const Exit exit = repo.attempt({.args = {"fetch", "--dry-run", "--quiet", "--no-tags", "--no-prune",
                                           "--no-auto-gc", "--recurse-submodules=no", "--refmap=", "--",
                                           remote, "HEAD*/no-such-ref:refs/no-such-ref/head/*",
                                           "refs/heads/*/no-such-ref:refs/no-such-ref/heads/*"},
                                  .env = {{"GIT_TRACE_PACKET", "2"}},
                                  .may_prompt = true});
  if (!exit.ok()) return std::nullopt;
  static const Pattern ref(
      R"((?m) fetch< ([0-9a-f]{40}) (?:HEAD symref-target:refs/heads/(\S+)|refs/heads/(\S+).*)$)");
  RemoteBranches branches;
  for (const auto& found : ref.find_all(exit.err)) {
    // The trace escapes what is not ASCII.
    if (contains(found[0], "\\")) return std::nullopt;
    if (found[2].empty()) branches.tips.emplace(found[3], Oid(found[1]));
    if (found[3].empty()) branches.default_branch = found[2];
  }
  if (!branches.tips.contains(branches.default_branch)) return std::nullopt;
  return branches;
}

}  // namespace backhaul::git
