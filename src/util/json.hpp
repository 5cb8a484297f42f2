#pragma once

#include <nlohmann/json.hpp>

namespace backhaul {

/// Keeps its members in the order that they were added.
using Json = nlohmann::ordered_json;

/// JSON text, on one line unless `indent` is given. Bytes that are not UTF-8 become U+FFFD.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace backhaul
