#pragma once

#include <string>

namespace backhaul::history {

/// How much a file matters to a fix, the least first.
enum class Role {
  release_note,  ///< A changelog or a news fragment, which a release rewrites or clears.
  supporting,    ///< A test or documentation.
  code,
};

Role role_of(const std::string& path);

}  // namespace backhaul::history
