#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace backhaul {

using Strings = std::vector<std::string>;

/// The non-empty pieces of `text` between separators.
Strings split(std::string_view text, char separator);
/// The lines of `text`, each with its line end. They point into `text`.
std::vector<std::string_view> split_lines(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
/// The first few of `names`, and how many more there are.
std::string summarise(const Strings& names, size_t shown = 5);
std::string_view trim(std::string_view text);
std::string_view first_line(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool equal_ignoring_case(std::string_view a, std::string_view b);
bool has_ignoring_case(const Strings& names, std::string_view name);
/// Adds those of `more` that are not empty and that `names` lacks in any case.
void add_ignoring_case(Strings& names, const Strings& more);
/// `1 file` or `2 files`.
std::string counted(size_t count, std::string_view noun);
/// At most `limit` bytes of `text`, cut between UTF-8 characters.
std::string_view truncate(std::string_view text, size_t limit);
/// The value of `text` if it is a decimal number and nothing else.
std::optional<long> parse_number(std::string_view text);
/// The candidate that `word` is most likely a typing mistake for.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);
/// `word` as one argument of a POSIX shell command.
std::string shell_quote(std::string_view word);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <typename T, typename Value>
bool has(const std::vector<T>& items, const Value& value) {
  return std::find(items.begin(), items.end(), value) != items.end();
}

template <typename T>
bool has(std::initializer_list<T> items, const T& value) {
  return std::find(items.begin(), items.end(), value) != items.end();
}

template <typename T>
void add_once(std::vector<T>& items, const T& value) {
  if (!has(items, value)) items.push_back(value);
}

template <typename T>
void append(std::vector<T>& items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

}  // namespace backhaul
