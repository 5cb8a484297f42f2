#pragma once

#include <map>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace backhaul {

using Placeholders = std::map<std::string, std::string, std::less<>>;

/// Replaces each `{name}` that `values` has, in one pass: a value is never read as a template.
/// Other braces stay as they are.
std::string fill_template(std::string_view text, const Placeholders& values);
/// Every `{name}` in `text`, for checking a template before it is used.
Strings placeholders_in(std::string_view text);

}  // namespace backhaul
