#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/text.hpp"

namespace backhaul::cuda {

struct Gpu {
  std::string name;
  int capability = 0;  ///< The compute capability, 75 for 7.5; 0 if the driver does not say.
};

/// The devices that a step could use, and their driver.
struct Gpus {
  std::vector<Gpu> devices;  ///< The first is the one that programs use unless they choose.
  std::string driver;        ///< The driver's version, such as `580.95.05`.
  std::string cuda;          ///< The newest CUDA version that the driver supports, such as `13.0`.
  std::string why_none;      ///< If there are no devices.

  [[nodiscard]] Strings names() const;
};

/// Why a program built with that toolkit cannot run here, if it cannot. The version may be empty.
std::optional<std::string> why_not_runnable(const Gpus& gpus, const std::string& toolkit_version);
/// What such a program cannot do although it runs, because the driver or a further device is too old.
Strings limitations(const Gpus& gpus, const std::string& toolkit_version);

}  // namespace backhaul::cuda
