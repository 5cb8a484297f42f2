#pragma once

#include <string>
#include <vector>

#include "util/text.hpp"

namespace backhaul::policy {

/// One kind of mapping in a policy, with the keys that it allows.
struct Section {
  std::string name;   ///< Its definition in the JSON Schema.
  std::string where;  ///< For "this key belongs ...".
  Strings keys;
};

const std::vector<Section>& sections();

}  // namespace backhaul::policy
