#include "versions/slots.hpp"

#include "util/pattern.hpp"

namespace backhaul::versions {
namespace {

/// A pattern's literal text as an expression, which allows for other spacing and for CRLF.
std::string literal_expression(std::string_view text) {
  std::string expression;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(" \n", at), text.size());
    expression += Pattern::escape(text.substr(at, end - at));
    if (end < text.size()) expression += text[end] == ' ' ? "[ \\t]*" : "\\r?\\n";
    at = end + 1;
  }
  return expression;
}

/// The parts of adjoining placeholders, as in `{major}{minor:3}{patch:3}`.
Fields fields_in(std::string_view placeholders) {
  static const Pattern field(R"(\{(major|minor|patch)(?::([1-9]))?\})");
  Fields fields;
  for (const auto& found : field.find_all(placeholders))
    fields.push_back({*part_name.parse(found[1]), static_cast<size_t>(parse_number(found[2]).value_or(0))});
  return fields;
}

}  // namespace

bool Slot::may_be_packed() const {
  static const Pattern long_number(R"(^\d{5,}$)");
  return !fields.empty() || (!part && long_number.matches(text));
}

std::vector<Slots> find_slots(const std::string& pattern, std::string_view content) {
  static const std::string one_part = R"(\{(?:major|minor|patch)(?::[1-9])?\})";
  static const Pattern placeholder(R"(\{version\}|)" + one_part + "(?:0*" + one_part + ")*");
  static const Pattern opens_with_word(R"(^(?:\w|\{(?:version|major|minor|patch)[:}]))");
  static const Pattern number_goes_on(R"(^\.\d)");
  static const Pattern opens_with_letter(R"(^\w)");
  static const Pattern name_goes_on(R"(^\w-\w)");
  static const Pattern within_number(R"(^\d\.\d)");
  const Pattern& carries_on = opens_with_letter.matches(pattern) ? name_goes_on : within_number;
  std::string expression = opens_with_word.matches(pattern) ? "\\b" : "";
  std::vector<Fields> parts;
  size_t done = 0;
  for (const auto& found : placeholder.find_all(pattern)) {
    const auto start = static_cast<size_t>(found[0].data() - pattern.data());
    parts.push_back(fields_in(found[0]));
    expression += literal_expression(std::string_view(pattern).substr(done, start - done));
    expression += !parts.back().empty() ? R"((\d+))" : R"(((?:\d+!)?\d(?:[0-9A-Za-z.+-]*[0-9A-Za-z])?))";
    done = start + found[0].size();
  }
  expression += literal_expression(std::string_view(pattern).substr(done));
  std::vector<Slots> matches;
  for (const auto& found : Pattern(expression).find_all(content)) {
    const auto offset = [&](std::string_view piece) {
      return static_cast<size_t>(piece.data() - content.data());
    };
    const size_t start = offset(found[0]);
    const bool open_ended = done == pattern.size();
    if (start >= 2 && carries_on.matches(content.substr(start - 2, 3))) continue;
    if (open_ended && number_goes_on.matches(content.substr(start + found[0].size(), 2))) continue;
    auto& slots = matches.emplace_back();
    for (size_t i = 0; i < parts.size(); ++i) {
      Slot slot{.start = offset(found[i + 1]),
                .text = std::string(found[i + 1]),
                .open_ended = open_ended && i + 1 == parts.size()};
      if (parts[i].size() == 1) slot.part = parts[i][0].part;
      if (parts[i].size() > 1) slot.fields = parts[i];
      slots.push_back(slot);
    }
  }
  return matches;
}

std::optional<Slots> unpack(const Slot& slot, const std::optional<Version>& known) {
  if (!slot.may_be_packed()) return Slots{slot};
  const bool is_declared = !slot.fields.empty();
  auto fields = measure_fields(
      is_declared ? slot.fields : Fields{{Part::major}, {Part::minor}, {Part::patch}}, slot.text, known);
  // Under {version}, a number such as 250301 may be a version of its own.
  if (!is_declared && (!fields || (!known && (*fields)[1].width != 3))) return Slots{slot};
  // Two parts without padding, as in `python312`, only follow each other.
  const bool is_unpadded =
      slot.fields.size() == 2 && slot.fields[1].width == 0 && slot.text.size() > 1 &&
      !(fields && (*fields)[1].width > 1 && split_digits(*fields, slot.text)[1][0] == '0');
  if (!fields && is_unpadded) fields = Fields{slot.fields[0], {slot.fields[1].part, slot.text.size() - 1}};
  if (!fields) return std::nullopt;
  Slots slots;
  size_t start = slot.start;
  for (const auto& digits : split_digits(*fields, slot.text)) {
    const Field& field = (*fields)[slots.size()];
    slots.push_back(
        {.part = field.part, .start = start, .text = digits, .width = is_unpadded ? 0 : field.width});
    start += digits.size();
  }
  return slots;
}

}  // namespace backhaul::versions
