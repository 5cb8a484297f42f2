#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>

namespace backhaul {

using Environment = std::map<std::string, std::string>;

/// This process's variables.
Environment current_environment();
/// The variable's value, unless it is unset or empty.
std::optional<std::string> lookup(const Environment& environment, const std::string& name);
/// Throws a usage error if the variable is set to anything but a whole number.
long number_in(const Environment& environment, const std::string& name, long fallback);
/// How long backhaul may wait for a rate limit to pass, or for CI.
std::chrono::seconds longest_wait(const Environment& environment);

}  // namespace backhaul
