#include "cuda/gpu.hpp"

#include <fmt/format.h>

#include <array>
#include <cstring>

namespace backhaul::cuda {
namespace {

struct OldestGpu {
  int toolkit;  ///< The major version from which the row holds.
  int capability;
};

constexpr std::array<OldestGpu, 4> oldest_gpus{{
    {13, 75},  // Turing
    {12, 50},  // Maxwell
    {11, 35},  // the later Keplers
    {9, 30},   // Kepler
}};

long major_of(const std::string& version) {
  return parse_number(version.substr(0, version.find('.'))).value_or(0);
}

std::optional<std::string> why_dropped(const Gpu& gpu, const std::string& toolkit_version) {
  const auto* oldest = std::find_if(oldest_gpus.begin(), oldest_gpus.end(), [&](const OldestGpu& row) {
    return row.toolkit <= major_of(toolkit_version);
  });
  if (oldest == oldest_gpus.end() || gpu.capability == 0 || gpu.capability >= oldest->capability)
    return std::nullopt;
  return fmt::format(
      "CUDA {} does not support the {}: it needs compute capability {}.{}, and that GPU has {}.{}",
      toolkit_version, gpu.name, oldest->capability / 10, oldest->capability % 10, gpu.capability / 10,
      gpu.capability % 10);
}

}  // namespace

Strings Gpus::names() const {
  Strings names;
  for (const auto& device : devices) names.push_back(device.name);
  return names;
}

std::optional<std::string> why_not_runnable(const Gpus& gpus, const std::string& toolkit_version) {
  if (gpus.devices.empty()) return "no GPU" + (gpus.why_none.empty() ? "" : ": " + gpus.why_none);
  // Before the driver's age, since a newer driver would not help.
  if (auto dropped = why_dropped(gpus.devices.front(), toolkit_version)) {
    const auto is_supported = [&](const Gpu& gpu) { return !why_dropped(gpu, toolkit_version); };
    const auto other = std::find_if(gpus.devices.begin(), gpus.devices.end(), is_supported);
    if (other == gpus.devices.end()) return dropped;
    return fmt::format("{}; choose the {} with CUDA_VISIBLE_DEVICES", *dropped, other->name);
  }
  // Within a major version, an older driver runs what a newer toolkit compiled.
  if (major_of(gpus.cuda) >= major_of(toolkit_version)) return std::nullopt;
  return fmt::format("the driver is too old for CUDA {}: it supports up to {}", toolkit_version, gpus.cuda);
}

Strings limitations(const Gpus& gpus, const std::string& toolkit_version) {
  Strings found;
  const Strings parts = split(toolkit_version, '.');
  if (parts.size() >= 2 && strverscmp(gpus.cuda.c_str(), (parts[0] + "." + parts[1]).c_str()) < 0) {
    found.push_back(
        fmt::format("the driver supports only CUDA {}, so it cannot load PTX that CUDA {} generates",
                    gpus.cuda, toolkit_version));
  }
  for (const auto& device : gpus.devices) {
    if (const auto dropped = why_dropped(device, toolkit_version)) add_once(found, *dropped);
  }
  return found;
}

}  // namespace backhaul::cuda
