#pragma once

#include "model/result.hpp"

namespace backhaul::report {

/// A line for each kind of outcome of a long run, with the changes that still need a person.
std::string terminal_summary(const Results& results);

/// One result in one line.
std::string headline(const Result& result);

}  // namespace backhaul::report
