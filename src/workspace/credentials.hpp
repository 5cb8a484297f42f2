#pragma once

#include "util/environment.hpp"
#include "util/text.hpp"

namespace backhaul::workspace {

/// `environment` without what would let a command act as the user on the forge or speak for the job:
/// tokens under any name, git's credentials, and the files through which Actions takes outputs.
Environment without_credentials(Environment environment, const Strings& tokens);

}  // namespace backhaul::workspace
