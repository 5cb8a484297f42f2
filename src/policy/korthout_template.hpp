#pragma once

#include <string>

namespace backhaul::policy {

/// A template of korthout/backport-action's, in the policy's spelling.
std::string respell_template(std::string text);

}  // namespace backhaul::policy
