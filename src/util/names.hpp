#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace backhaul {

/// The public spelling of an enum's values, in their order.
template <typename Enum, size_t Count>
struct Names {
  std::array<std::string_view, Count> all;

  [[nodiscard]] std::string operator()(Enum value) const {
    return std::string(all.at(static_cast<size_t>(value)));
  }

  [[nodiscard]] std::optional<Enum> parse(std::string_view name) const {
    for (size_t i = 0; i < Count; ++i) {
      if (all[i] == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
  }
};

}  // namespace backhaul
