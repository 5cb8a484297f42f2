#include "util/template.hpp"

#include "util/pattern.hpp"

namespace backhaul {
namespace {

const Pattern& placeholder() {
  static const Pattern pattern(R"(\{(\w+)\})");
  return pattern;
}

}  // namespace

std::string fill_template(std::string_view text, const Placeholders& values) {
  return placeholder().replace_each(text, [&](const Pattern::Groups& found) {
    const auto value = values.find(found[1]);
    return value == values.end() ? std::string(found[0]) : value->second;
  });
}

Strings placeholders_in(std::string_view text) {
  Strings names;
  for (const auto& found : placeholder().find_all(text)) names.emplace_back(found[1]);
  return names;
}

}  // namespace backhaul
