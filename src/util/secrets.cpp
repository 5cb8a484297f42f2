#include "util/secrets.hpp"

#include <algorithm>

#include "util/pattern.hpp"

namespace backhaul {
namespace {

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

}  // namespace

Secrets::Secrets(const Environment& environment, const Strings& tokens, const Strings& named) {
  static const Pattern secret_name("(?i)(?:^|_)(?:TOKEN|SECRET|PASSWORD)$");
  // A short value, such as `1`, occurs in any file by chance.
  for (const auto& [name, text] : environment) {
    const std::string value(trim(text));
    if (has(named, name) ? value.size() >= 4 : value.size() >= 8 && secret_name.matches(name))
      secrets_.push_back({name, value});
  }
  for (const auto& token : tokens) secrets_.push_back({"the forge's token", token});
  std::stable_sort(secrets_.begin(), secrets_.end(),
                   [](const Secret& a, const Secret& b) { return a.value.size() > b.value.size(); });
}

std::string Secrets::mask(std::string text) const {
  for (const auto& secret : secrets_) text = replace_all(text, secret.value, "***");
  return text;
}

std::optional<std::string> Secrets::find_in(std::string_view bytes, std::string_view before) const {
  for (const auto& secret : secrets_) {
    if (occurrences(bytes, secret.value) > occurrences(before, secret.value)) return secret.name;
  }
  return std::nullopt;
}

}  // namespace backhaul
