#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cases/test_files.hpp"

namespace backhaul::cases {

/// The line of a failure's `text` that says that something is missing which `fix` brings: a module, a name,
/// an option or a file. One of `tests` that fails so on the target has not met a bug there.
std::optional<std::string> lack_of_name_in(std::string_view text, const git::Objects& objects,
                                           const FileChanges& fix, const TestFiles& tests);

}  // namespace backhaul::cases
