#pragma once

#include <string_view>

#include "cases/test_files.hpp"

namespace backhaul::cases {

/// Whether a failure's `text` says that something is missing which `fix` brings: a module, a name, an option
/// or a file. One of `tests` that fails so on the target has not met a bug there.
bool is_for_lack_of_name(std::string_view text, const git::Objects& objects, const FileChanges& fix,
                         const TestFiles& tests);

}  // namespace backhaul::cases
