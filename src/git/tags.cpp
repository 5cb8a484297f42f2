#include "git/tags.hpp"

#include <fmt/format.h>

#include "git/push.hpp"
#include "util/pattern.hpp"

namespace backhaul::git {
namespace {

/// Reads the lines of `ls-remote` and `show-ref`, where `NAME^{}` follows an annotated tag.
Tags parse_tags(const std::string& listing) {
  static const Pattern line(R"((?m)^([0-9a-f]{40})\srefs/tags/([^\n^]+)(\^\{\})?$)");
  Tags tags;
  for (const auto& found : line.find_all(listing)) {
    Tag& tag = tags[std::string(found[2])];
    tag.commit = Oid(found[1]);
    if (found[3].empty()) tag.object = tag.commit;
  }
  return tags;
}

}  // namespace

Tags local_tags(const Repository& repo) {
  const Call call{{"show-ref", "--tags", "--dereference"}};
  const Exit exit = repo.attempt(call);
  // It exits 1 if there is none.
  return parse_tags(exit.code <= 1 ? exit.out : repo.run(call));
}

Tags list_tags(const Repository& repo, const Origin& origin) {
  if (!origin.is_online()) return local_tags(repo);
  return parse_tags(repo.run({.args = {"ls-remote", "--tags", "--", origin.remote()}, .may_prompt = true}));
}

Tag create_tag(const Repository& repo, const std::string& name, const Oid& commit,
               const std::string& message) {
  const bool sign = repo.config_flag("tag.gpgsign") || repo.config_flag("tag.forcesignannotated");
  repo.run({.args = {"tag", sign ? "--sign" : "--annotate", "--file=-", "--", name, commit.hex()},
            .input = message,
            .may_prompt = true});
  return local_tags(repo).at(name);
}

void push_tag(const Repository& repo, const Origin& origin, const std::string& name, const Tag& tag) {
  const Exit exit = repo.attempt(
      push_call(repo, origin.remote(), {fmt::format("{}:refs/tags/{}", tag.object.hex(), name)}));
  if (exit.ok()) return;
  // The answer may have been lost, or another run may have been faster.
  const Tags now = list_tags(repo, origin);
  const auto there = now.find(name);
  if (there == now.end()) {
    throw Error(ErrorKind::git, explain_push(name, origin.remote(), exit).error.what(),
                "Use credentials that may create this tag, then run the same command again.");
  }
  if (there->second.commit == tag.commit) return;
  throw Error(ErrorKind::refused,
              fmt::format("{} was put on {} meanwhile", name, there->second.commit.brief()),
              fmt::format("A tag is never moved. Drop yours with `git tag -d {}`.", shell_quote(name)));
}

}  // namespace backhaul::git
