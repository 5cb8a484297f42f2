#include "publish/release.hpp"

#include <fmt/format.h>

#include "git/push.hpp"
#include "git/tags.hpp"

namespace backhaul::publish {

void create_tag(git::Clone& clone, const CreateTag& wanted) {
  const git::Repository& repo = clone.repo();
  const git::Tags own = git::local_tags(repo);
  const auto earlier = own.find(wanted.name);
  if (earlier != own.end() &&
      (earlier->second.commit != wanted.commit || earlier->second.object == wanted.commit)) {
    throw Error(ErrorKind::refused,
                fmt::format("this clone has a tag {} that is not an annotated one on {}", wanted.name,
                            wanted.commit.brief()),
                fmt::format("Drop it with `git tag -d {}`, then run again.", shell_quote(wanted.name)));
  }
  const git::Tag tag = earlier != own.end()
                           ? earlier->second
                           : git::create_tag(repo, wanted.name, wanted.commit, wanted.message);
  if (clone.is_online()) git::push_tag(repo, clone.origin(), wanted.name, tag);
}

forge::Release create_release(forge::WritableForge& forge, const forge::NewRelease& wanted) {
  return forge.create_release(wanted);
}

}  // namespace backhaul::publish
