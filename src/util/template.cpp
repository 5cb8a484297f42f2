#include "util/template.hpp"

#include "util/pattern.hpp"

namespace backhaul {
namespace {

std::vector<Pattern::Groups> find_placeholders(std::string_view text) {
  static const Pattern placeholder(R"(\{(\w+)\})");
  return placeholder.find_all(text);
}

}  // namespace

std::string fill_template(std::string_view text, const Placeholders& values) {
  std::string result;
  const char* copied = text.data();
  for (const auto& found : find_placeholders(text)) {
    const auto value = values.find(found[1]);
    if (value == values.end()) continue;
    result.append(copied, found[0].data()).append(value->second);
    copied = found[0].data() + found[0].size();
  }
  return result.append(copied, text.data() + text.size());
}

Strings placeholders_in(std::string_view text) {
  Strings names;
  for (const auto& found : find_placeholders(text)) names.emplace_back(found[1]);
  return names;
}

}  // namespace backhaul
