#pragma once

#include "versions/packed.hpp"

namespace backhaul::versions {

/// The text that one placeholder of a pattern stands for in a file.
struct Slot {
  std::optional<Part> part;  ///< Absent for the whole version.
  size_t start = 0;
  std::string text;
  bool open_ended = false;  ///< Nothing in the pattern says where it ends.
  Fields fields;            ///< If placeholders adjoin, the parts that share this one number.
  size_t width = 0;         ///< For a part of such a number, the digits that it must fill.

  /// Whether it is, or may be, a number such as 3004009 that stands for several parts.
  [[nodiscard]] bool may_be_packed() const;
};

using Slots = std::vector<Slot>;

/// The slots of each match. A match never starts inside a name such as `rust-version` or inside a number, nor
/// ends inside a number.
std::vector<Slots> find_slots(const std::string& pattern, std::string_view content);

/// A slot for each part of a packed number, or else the slot itself. `known` is the version that it should
/// state. Absent if the pattern packs parts and nothing shows how wide each is.
std::optional<Slots> unpack(const Slot& slot, const std::optional<Version>& known);

}  // namespace backhaul::versions
