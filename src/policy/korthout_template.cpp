#include "policy/korthout_template.hpp"

#include <map>

#include "util/text.hpp"

namespace backhaul::policy {

std::string respell_template(std::string text) {
  static const std::map<std::string, std::string> spelling{{"${pull_number}", "{pr}"},
                                                           {"${target_branch}", "{target}"},
                                                           {"${pull_title}", "{title}"},
                                                           {"${pull_author}", "{author}"},
                                                           {"${pull_description}", "{description}"},
                                                           {"${issue_refs}", "{issues}"}};
  for (const auto& [theirs, ours] : spelling) text = replace_all(text, theirs, ours);
  return text;
}

}  // namespace backhaul::policy
