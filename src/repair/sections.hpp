#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace backhaul::repair {

/// No brief is longer. It fits in one argument of a command on Linux.
inline constexpr size_t max_brief_bytes = 96'000;
/// An item is left out rather than cut shorter than this.
inline constexpr size_t shortest_cut = 3000;

/// How a section fares when a brief is too long.
struct Claim {
  size_t weight = 1;  ///< Its share of the room, beside the other sections that need more than theirs.
  bool can_cut = true;
};

/// A part of a brief, in Markdown. Its opening is always shown, and its items as far as there is room.
struct Section {
  struct Item {
    std::string name;
    std::optional<std::string> text;  ///< Absent if it is known not to fit.
  };

  std::string opening;
  std::vector<Item> items;
  Claim claim;
};

using Sections = std::vector<Section>;

/// Adds a section about `items`, if there are any. Those past what any brief could hold are only named.
template <typename Items, typename Name, typename Render>
void add_section(Sections& sections, const std::string& opening, const Items& items, Name name, Render render,
                 Claim claim = {}) {
  if (items.empty()) return;
  Section& section = sections.emplace_back(Section{fmt::format("\n{}\n\n", opening), {}, claim});
  size_t size = 0;
  for (const auto& item : items) {
    section.items.push_back(
        {std::invoke(name, item), size > max_brief_bytes ? std::nullopt : std::optional(render(item))});
    size += std::min(section.items.back().text.value_or("").size(), shortest_cut);
  }
}

/// The sections as UTF-8 of at most `room` bytes. A section that exceeds its share has its longest items cut
/// first. If that is not enough, it loses its last items, and names them.
std::string fit_sections(Sections sections, size_t room);

}  // namespace backhaul::repair
