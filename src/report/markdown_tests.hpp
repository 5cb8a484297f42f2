#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// The named tests, the steps with what they ran on, and the output of what failed. Empty without steps.
std::string md_tests(const Result& result);

}  // namespace backhaul::report
