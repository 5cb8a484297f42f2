#include "publish/open_pull.hpp"

#include <fmt/format.h>

namespace backhaul::publish {

forge::OpenedPull open_pull(forge::WritableForge& forge, const OpenPull& open) {
  forge::OpenedPull opened;
  try {
    opened = forge.open_pull(open.wanted);
  } catch (const forge::DraftsUnsupported&) {
    if (!open.body_without_draft) throw;
    forge::NewPull ordinary = open.wanted;
    ordinary.draft = false;
    ordinary.body = *open.body_without_draft;
    opened = forge.open_pull(ordinary);
  }
  PullRequest& pull = opened.pull;
  if (opened.created && open.wanted.draft && !pull.draft) {
    if (!open.body_without_draft) {
      forge.close_pull(pull);
      throw Error(
          ErrorKind::refused,
          fmt::format("#{} did not open as a draft and must not be merged, so it was closed", pull.number),
          "This repository has no draft pull requests. Set `on_conflict` and `on_failure` to stop.");
    }
    opened.warnings.emplace_back("this repository has no draft pull requests, so it is an ordinary one");
    if (pull.body != *open.body_without_draft) forge.set_body(pull, *open.body_without_draft);
    pull.body = *open.body_without_draft;
  }
  forge.remember(pull);
  return opened;
}

}  // namespace backhaul::publish
