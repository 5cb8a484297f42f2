#pragma once

#include <optional>
#include <string>

#include "util/environment.hpp"
#include "util/text.hpp"

namespace backhaul::cuda {

/// The devices that a step could use, and their driver.
struct Gpus {
  Strings names;
  std::string driver;    ///< The driver's version, such as `580.95.05`.
  std::string cuda;      ///< The newest CUDA version that the driver supports, such as `13.0`.
  std::string why_none;  ///< If there are no names.
};

/// Asks the driver's library, which is loaded at run time: backhaul links to nothing of CUDA's.
Gpus detect_gpus(const Environment& environment);

/// Those of `gpus` that a program sees with this value of `CUDA_VISIBLE_DEVICES`.
Gpus visible_with(Gpus gpus, const std::string& selection);

/// Why a program built with that toolkit cannot run here, if it cannot. The version may be empty.
std::optional<std::string> why_not_runnable(const Gpus& gpus, const std::string& toolkit_version);
/// What such a program cannot do although it runs, because the driver is older than the toolkit.
std::optional<std::string> driver_limitation(const Gpus& gpus, const std::string& toolkit_version);

}  // namespace backhaul::cuda
