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

/// The whole lines of `text` that fit in `limit` bytes, with a block of code closed again.
std::string cut(const std::string& text, size_t limit) {
  if (text.size() <= limit) return text;
  constexpr std::string_view note = "[The rest is left out, to keep this brief short.]\n\n";
  std::string kept;
  std::string fence;
  for (const auto line : split_lines(text)) {
    std::string next = line == fence ? "" : fence;
    if (fence.empty() && line.starts_with("```"))
      next = std::string(line.substr(0, line.find_first_not_of('`'))) + "\n";
    if (kept.size() + line.size() + next.size() + note.size() > limit) break;
    kept += line;
    fence = next;
  }
  return kept + fence + std::string(note);
}

/// How long an item may be, so that all of them fit if they can.
size_t longest_item(const Section& section, size_t room) {
  std::vector<size_t> sizes;
  for (const auto& item : section.items) sizes.push_back(item.text ? item.text->size() : shortest_cut);
  std::ranges::sort(sizes);
  for (size_t i = 0; section.claim.can_cut && i < sizes.size(); room -= sizes[i++]) {
    if (const size_t share = room / (sizes.size() - i); sizes[i] > share)
      return std::max(share, shortest_cut);
  }
  return std::string::npos;
}

std::string fit_items(const Section& section, size_t room) {
  const size_t longest = longest_item(section, room);
  Strings texts;
  for (const auto& item : section.items) {
    if (item.text) texts.push_back(cut(*item.text, longest));
  }
  if (texts.size() == section.items.size() && join(texts, "").size() <= room) return join(texts, "");
  constexpr size_t for_wording = 300;
  const size_t for_names = room / 8;
  std::string text;
  Strings left_out;
  for (size_t i = 0; i < section.items.size(); ++i) {
    if (i < texts.size() && text.size() + texts[i].size() + for_names + for_wording <= room) {
      text += texts[i];
    } else {
      left_out.push_back(as_utf8(report::md_code(truncate(section.items[i].name, 200))));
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
  std::ranges::stable_sort(
      order, {}, [&](size_t index) { return size_of_items(sections[index]) / sections[index].claim.weight; });
  Strings texts(sections.size());
  size_t waiting = 0;
  for (const auto& section : sections) waiting += section.claim.weight;
  for (const size_t index : order) {
    const size_t weight = sections[index].claim.weight;
    const std::string items = fit_items(sections[index], left * weight / waiting);
    waiting -= weight;
    left -= std::min(left, items.size());
    texts[index] = sections[index].opening + items;
  }
  return std::string(truncate(join(texts, ""), room));
}

}  // namespace backhaul::repair
