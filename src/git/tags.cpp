#include "git/tags.hpp"

#include <fmt/format.h>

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

}  // namespace backhaul::git
