#include "workspace/credentials.hpp"

#include "git/repository.hpp"
#include "util/pattern.hpp"

namespace backhaul::workspace {

Environment without_credentials(Environment environment, const Strings& tokens) {
  static const Pattern withheld(
      "^(?:(?:GH|GITHUB|GITEA|FORGEJO)_(?:.*_)?(?:TOKEN|PAT)|INPUT_.*|ACTIONS_.*(?:TOKEN|URL)"
      "|(?:GITHUB|GITEA|FORGEJO)_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"
      "|GIT_ASKPASS|SSH_ASKPASS|GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_.*|VALUE_.*))$");
  std::erase_if(environment, [&](const auto& variable) {
    return withheld.matches(variable.first) ||
           std::any_of(tokens.begin(), tokens.end(),
                       [&](const auto& token) { return contains(variable.second, token); });
  });
  environment["GIT_CONFIG_COUNT"] = "1";
  environment["GIT_CONFIG_KEY_0"] = "credential.helper";
  environment["GIT_CONFIG_VALUE_0"] = "";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  return git::without_repository(std::move(environment));
}

}  // namespace backhaul::workspace
