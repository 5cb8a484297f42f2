#include "versions/packed.hpp"

namespace backhaul::versions {
namespace {

constexpr size_t widest_field = 5;

/// Every way to give the fields after the first a width, where they have none.
std::vector<Fields> possible_layouts(const Fields& fields) {
  std::vector<Fields> layouts{fields};
  for (size_t at = 1; at < fields.size(); ++at) {
    if (fields[at].width != 0) continue;
    std::vector<Fields> wider;
    for (auto& layout : layouts) {
      for (layout[at].width = 1; layout[at].width <= widest_field; ++layout[at].width)
        wider.push_back(layout);
    }
    layouts = std::move(wider);
  }
  return layouts;
}

bool has_equal_widths(const Fields& fields) {
  return std::all_of(fields.begin() + 1, fields.end(),
                     [&](const Field& field) { return field.width == fields[1].width; });
}

bool reads_as(const Fields& fields, std::string_view digits, const Version& version) {
  const Strings numbers = split_digits(fields, digits);
  for (size_t at = 0; at < numbers.size(); ++at) {
    if (parse_number(numbers[at]) != version.number(static_cast<size_t>(fields[at].part))) return false;
  }
  return !numbers.empty();
}

/// As in 3|004|009 and 3|04|09: the fields are equally wide, and a zero shows where the second starts.
bool looks_padded(const Fields& fields, std::string_view digits) {
  const Strings numbers = split_digits(fields, digits);
  const size_t width = fields[1].width;
  return has_equal_widths(fields) && (width == 2 || width == 3) && !numbers.empty() &&
         numbers[0].size() <= width && numbers[1].starts_with('0');
}

}  // namespace

std::optional<Fields> measure_fields(const Fields& fields, std::string_view digits,
                                     const std::optional<Version>& known) {
  if (fields.size() > part_name.all.size()) return std::nullopt;
  const auto layouts = possible_layouts(fields);
  std::vector<Fields> fitting;
  const auto keep = [&](const auto& fits) {
    if (fitting.size() == 1) return;
    fitting.clear();
    std::copy_if(layouts.begin(), layouts.end(), std::back_inserter(fitting), fits);
  };
  keep([&](const Fields& one) { return !split_digits(one, digits).empty() && layouts.size() == 1; });
  keep([&](const Fields& one) { return known && reads_as(one, digits, *known); });
  keep([&](const Fields& one) { return known && reads_as(one, digits, *known) && has_equal_widths(one); });
  keep([&](const Fields& one) { return looks_padded(one, digits); });
  return fitting.size() == 1 ? std::optional(fitting[0]) : std::nullopt;
}

Strings split_digits(const Fields& fields, std::string_view digits) {
  Strings numbers(fields.size());
  for (size_t at = fields.size() - 1; at > 0; --at) {
    if (digits.size() <= fields[at].width) return {};
    numbers[at] = digits.substr(digits.size() - fields[at].width);
    digits.remove_suffix(fields[at].width);
  }
  numbers[0] = digits;
  return numbers;
}

}  // namespace backhaul::versions
