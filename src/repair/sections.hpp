#pragma once

#include <optional>
#include <string>
#include <vector>

namespace backhaul::repair {

/// A part of a brief. Its opening is always shown, and its items as far as there is room.
struct Section {
  struct Item {
    std::string name;
    std::optional<std::string> text;  ///< Absent if it is known not to fit.
  };

  std::string opening;
  std::vector<Item> items;
};

using Sections = std::vector<Section>;

/// The sections as UTF-8 of at most `room` bytes. If not all fits, the longest sections lose items, and name
/// them.
std::string fit_sections(Sections sections, size_t room);

}  // namespace backhaul::repair
