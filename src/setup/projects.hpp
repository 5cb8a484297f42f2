#pragma once

#include "git/repository.hpp"

namespace backhaul::setup {

struct SuggestedSteps {
  Strings kinds;     ///< Those that were recognised, such as `pytest` and `CMake`.
  Strings gaps;      ///< What the steps do not test, and what to do about it.
  std::string yaml;  ///< The policy's `sandbox` and `verify`.
};

/// Steps that build and test the project in the working tree.
SuggestedSteps suggest_steps(const git::Repository& repo);

}  // namespace backhaul::setup
