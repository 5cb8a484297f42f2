#include "util/environment.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <string_view>

#include "util/error.hpp"
#include "util/text.hpp"

namespace backhaul {

Environment current_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos)
      environment.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return environment;
}

std::optional<std::string> lookup(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  if (found == environment.end() || found->second.empty()) return std::nullopt;
  return found->second;
}

long number_in(const Environment& environment, const std::string& name, long fallback) {
  const auto text = lookup(environment, name);
  const auto value = text ? parse_number(*text) : fallback;
  if (!value)
    throw Error(ErrorKind::usage, fmt::format("{} is not a whole number", name), "Correct it or unset it.");
  return *value;
}

std::chrono::seconds longest_wait(const Environment& environment) {
  return std::chrono::seconds(number_in(environment, "BACKHAUL_MAX_WAIT", 900));
}

}  // namespace backhaul
