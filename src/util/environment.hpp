#pragma once

#include <map>
#include <optional>
#include <string>

namespace backhaul {

using Environment = std::map<std::string, std::string>;

/// This process's variables.
Environment current_environment();
/// The variable's value, unless it is unset or empty.
std::optional<std::string> lookup(const Environment& environment, const std::string& name);

}  // namespace backhaul
