// libFuzzer's way into the targets. FUZZ_TARGET names one, and FUZZ_CORPUS a folder for its seeds.

#include <cstdint>

#include "../unit/fuzz/targets.hpp"
#include "util/environment.hpp"
#include "util/files.hpp"

namespace {

bool (*chosen_target)(std::string_view) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*words*/) {
  const auto environment = backhaul::current_environment();
  for (const auto& target : backhaul::fuzz::all_targets()) {
    if (target.name != environment.at("FUZZ_TARGET")) continue;
    chosen_target = target.run;
    for (size_t i = 0; i < target.seeds.size(); ++i)
      backhaul::write_file(environment.at("FUZZ_CORPUS") + "/seed-" + std::to_string(i), target.seeds[i]);
  }
  if (chosen_target == nullptr) throw std::invalid_argument("FUZZ_TARGET names no target");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen_target({reinterpret_cast<const char*>(data), size});
  return 0;
}
