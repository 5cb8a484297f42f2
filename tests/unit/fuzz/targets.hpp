#pragma once

#include <string_view>

#include "util/text.hpp"

namespace backhaul::fuzz {

/// One of the project's own parsers, with what must hold whatever it is given.
struct Target {
  std::string name;
  /// Returns whether the input was accepted. It throws only if something is wrong with the parser.
  bool (*run)(std::string_view input);
  Strings seeds;  ///< All of them are accepted. Those of stored formats are as a release wrote them.
};

std::vector<Target> all_targets();

}  // namespace backhaul::fuzz
