#pragma once

#include "cuda/gpu.hpp"
#include "util/process.hpp"

/// Asking NVIDIA's driver for its devices. Which driver answers, and which devices it shows, depends on the
/// variables that a process starts with. So backhaul starts a copy of itself to ask, just as it starts a
/// step.
namespace backhaul::cuda {

/// The only argument of that copy.
inline constexpr const char* driver_query_argument = "--ask-cuda-driver";

/// The command that asks the driver which a program finds in that environment and folder.
Command driver_query(Environment environment, const fs::path& directory);
/// The files that it needs: backhaul's own program, and then its libraries.
Strings driver_query_files();
/// What it prints. The driver is loaded at run time: backhaul links to nothing of CUDA's.
std::string answer_driver_query(const Environment& environment);
/// What it found, however it ended.
Gpus read_driver_answer(const Exit& exit);

}  // namespace backhaul::cuda
