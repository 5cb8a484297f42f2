#include "git/push.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::git {

Call push_call(const Repository& repo, const std::string& remote, const Strings& refspecs,
               const Strings& flags) {
  // git waits for ever if the answer to a push over HTTP ends early.
  const std::chrono::seconds patience(
      parse_number(lookup(repo.environment(), "BACKHAUL_PUSH_TIMEOUT").value_or("")).value_or(90));
  Call call{.args = {"-c", fmt::format("remote.{}.mirror=false", remote), "push", "--porcelain",
                     "--no-follow-tags", "--recurse-submodules=no"},
            .may_prompt = true,
            .timeout = patience};
  append(call.args, flags);
  append(call.args, {"--", remote});
  append(call.args, refspecs);
  return call;
}

PushRefusal explain_push(const std::string& branch, const std::string& remote, const Exit& exit) {
  std::string said(trim(exit.err));
  for (const auto& line : split(exit.out, '\n')) {
    if (line.starts_with('!')) said += "\n" + line.substr(line.rfind('\t') + 1);
  }
  const std::string message = fmt::format("{} refused the push of {}: {}", remote, branch, said);
  static const std::vector<std::pair<Pattern, std::string>> causes{
      {Pattern("(?i)refusing to allow .* workflow"),
       "The token lacks the `workflows` permission, which GITHUB_TOKEN cannot have. GitHub asks for it when "
       "the branch's workflow files differ, even if the change touches none. Use an App token or a personal "
       "token that has it."},
      {Pattern("(?i)verified signatures|must be signed"),
       "The branch requires signed commits. Set commit.gpgsign and user.signingkey for the user that runs "
       "backhaul."},
      {Pattern("(?i)protected branch|GH006|GH013|rule violations"),
       "A protection rule covers the backport's own branch name. Choose another name with "
       "`pull_request.branch` in the policy, or push to a fork with `pull_request.fork`."},
      {Pattern("(?i)error: 40[13]|permission to .* denied|access .* not granted|authentication failed|could "
               "not read username"),
       "These credentials cannot push. In Actions the job needs `contents: write`, and a `pull_request` run "
       "from a fork never has it: run on `push` or `pull_request_target`. Or push to a fork with "
       "`pull_request.fork`."},
  };
  for (const auto& [pattern, hint] : causes) {
    if (pattern.matches(said)) return {Error(ErrorKind::git, message, hint), true};
  }
  return {Error(ErrorKind::git, message, "Fix what the remote reports, then run the same command again."),
          false};
}

}  // namespace backhaul::git
