#pragma once

#include <string>
#include <string_view>

namespace backhaul {

/// Whether git accepts `name` for a branch.
bool is_branch_name(std::string_view name);

/// A branch's name as one part of a path, and back. No branch's name can hold `~`, so that stands for `/`.
std::string branch_as_file_name(std::string_view branch);
std::string branch_of_file_name(std::string_view name);

}  // namespace backhaul
