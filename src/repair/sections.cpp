#include "repair/sections.hpp"

#include <fmt/format.h>

#include <numeric>

#include "report/escape.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace backhaul::repair {
namespace {

/// Agents refuse input that is not UTF-8.
std::string as_utf8(const std::string& text) {
  return Json::parse(dump(text)).get<std::string>();
}

size_t size_of_items(const Section& section) {
  size_t size = 0;
  for (const auto& item : section.items) size += item.text ? item.text->size() : item.name.size();
  return size;
}

std::string name_left_out(const Strings& names, size_t room) {
  if (names.empty()) return "";
  size_t shown = 1;
  for (size_t size = names[0].size(); shown < names.size() && size + names[shown].size() + 2 <= room; ++shown)
    size += names[shown].size() + 2;
  return fmt::format("\nLeft out, to keep this brief short: {}.\n", summarise(names, shown));
}

std::string fit_items(const Section& section, size_t room) {
  constexpr size_t for_wording = 300;
  const bool fits =
      size_of_items(section) <= room &&
      std::ranges::all_of(section.items, [](const auto& item) { return item.text.has_value(); });
  const size_t for_names = fits ? 0 : room / 8;
  std::string text;
  Strings left_out;
  for (const auto& item : section.items) {
    if (fits || (item.text && text.size() + item.text->size() + for_names + for_wording <= room)) {
      text += item.text.value();
    } else {
      left_out.push_back(as_utf8(report::md_code(truncate(item.name, 200))));
    }
  }
  return text + name_left_out(left_out, room - std::min(room, text.size() + for_wording));
}

}  // namespace

std::string fit_sections(Sections sections, size_t room) {
  size_t left = room;
  for (auto& section : sections) {
    section.opening = as_utf8(section.opening);
    left -= std::min(left, section.opening.size());
    for (auto& item : section.items) {
      if (item.text) item.text = as_utf8(*item.text);
    }
  }
  // The shortest first, so that what it does not need of its share goes to the longer ones.
  std::vector<size_t> order(sections.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return size_of_items(sections[index]); });
  Strings texts(sections.size());
  size_t waiting = sections.size();
  for (const size_t index : order) {
    const std::string items = fit_items(sections[index], left / waiting--);
    left -= std::min(left, items.size());
    texts[index] = sections[index].opening + items;
  }
  return std::string(truncate(join(texts, ""), room));
}

}  // namespace backhaul::repair
