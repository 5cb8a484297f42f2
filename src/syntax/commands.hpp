#pragma once

#include <string>
#include <string_view>

#include "util/text.hpp"

/// What a shell command, or a script of them, takes its orders from.
namespace backhaul::syntax {

/// The words that stand where a program does, without a leading `./` or variable, and the file that a tool
/// such as `make` reads unless it is told otherwise. A file that is only an argument is none of them.
Strings files_run_by(std::string_view command);

/// Whether the file at `path` is one of those, or has settings of a test runner that the command uses.
bool steers(const std::string& path, std::string_view command);

}  // namespace backhaul::syntax
