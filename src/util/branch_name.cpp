#include "util/branch_name.hpp"

#include "util/pattern.hpp"
#include "util/text.hpp"

namespace backhaul {

bool is_branch_name(std::string_view name) {
  static const Pattern forbidden(
      R"(^$|^[-/.]|[/.]$|\.\.|//|/\.|@\{|\.lock(/|$)|[\x00-\x20\x7f~^:?*\[\\]|^(@|HEAD)$)");
  return !forbidden.matches(name);
}

std::string branch_as_file_name(std::string_view branch) {
  return replace_all(branch, "/", "~");
}

std::string branch_of_file_name(std::string_view name) {
  return replace_all(name, "~", "/");
}

}  // namespace backhaul
