#include <fmt/format.h>

#include "setup/importers.hpp"

namespace backhaul::setup {

void import_patchback(Draft& draft, const std::string& file, const std::string& text) {
  // These are the App's defaults.
  std::map<std::string, std::string> settings{{"backport_branch_prefix", "patchback/backports/"},
                                              {"backport_label_prefix", "backport-"},
                                              {"target_branch_prefix", ""}};
  const auto document = policy::read_document(text, file);
  for (const auto& setting : document->children) {
    if (settings.contains(setting.key)) {
      settings[setting.key] = setting.node->text;
    } else {
      draft.skip(fmt::format("{} ({})", file, setting.key), "a policy has no such key");
    }
  }
  draft.add_label_prefix(settings["backport_label_prefix"], settings["target_branch_prefix"] + "$1", file);
  draft.set({"pull_request", "branch"}, settings["backport_branch_prefix"] + "{target}/pr-{pr}", file);
  draft.set({"pull_request", "title"}, "[PR #{pr} backport][{target}] {title}", file);
}

}  // namespace backhaul::setup
