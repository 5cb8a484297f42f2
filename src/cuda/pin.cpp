#include "cuda/pin.hpp"

#include <fmt/format.h>

#include "policy/scalars.hpp"

namespace backhaul::cuda {

std::string version_from_file(std::string_view content, const policy::ToolkitPin& pin) {
  const auto document = policy::read_document(content, pin.file);
  policy::Value value(*document, pin.file);
  for (const auto& part : split(pin.key, '.')) {
    if (const auto inner = value.find(part)) {
      value = *inner;
      continue;
    }
    Strings keys;
    for (const auto& entry : value.entries()) keys.push_back(entry.key());
    value.fail(
        fmt::format("no key '{}', which the branch's `ctk` needs for {}", part, pin.key),
        "Correct `ctk.key` in the policy." + (keys.empty() ? "" : " " + policy::suggestion(part, keys)));
  }
  return policy::as_toolkit_version(value);
}

}  // namespace backhaul::cuda
