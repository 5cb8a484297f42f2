#pragma once

#include <string>
#include <string_view>

#include "policy/policy.hpp"

namespace backhaul::cuda {

/// The toolkit version at `pin.key` in `content`, the JSON or YAML text of `pin.file`, as it is written
/// there. Throws a policy error if the key is missing or holds anything else.
std::string version_from_file(std::string_view content, const policy::ToolkitPin& pin);

}  // namespace backhaul::cuda
