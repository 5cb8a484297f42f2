#include "util/secrets.hpp"

#include <algorithm>

#include "util/base64.hpp"
#include "util/pattern.hpp"

namespace backhaul {
namespace {

/// A shorter value occurs in other text by chance.
constexpr size_t shortest_secret = 8;

bool is_named_as_a_secret(std::string_view variable) {
  static const Pattern secret(
      "(?i)(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|API_?KEY)S?(?:_|$)"
      "|_(?:KEY|PASS|PWD|PAT|AUTH)$|WEBHOOK(?:_URL)?$");
  static const Pattern only_about_one(
      "(?i)_(?:FILE|PATH|DIR|NAME|ID|USER|USERNAME|TYPE|HELPER|PROVIDER|BACKEND)$"
      "|(?:^|_)(?:PUBLIC|CACHE|PROJECT|PRIMARY|SORT|PARTITION)_KEY$|(?:TOKEN|SECRET)S?_UR[IL]$");
  return secret.matches(variable) && !only_about_one.matches(variable);
}

/// A word, a number or a path: a setting, or a test database's password, which any file may hold.
bool is_ordinary_value(std::string_view value) {
  static const Pattern ordinary(
      R"(^(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,11}|\d{1,11})$|^(?:~|\.\.?)/|^/[a-z0-9._-]+(?:/|$))");
  return ordinary.matches(value);
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

}  // namespace

Secrets::Secrets(const Environment& environment, const Strings& tokens, const Strings& named) {
  // A long user name without a password is a token.
  static const Pattern in_url(R"(\w://(?:[^\s/:@]*:([^\s/]+)|([^\s/:@]{20,}))@)");
  for (const auto& token : tokens) add("the forge's token", token);
  for (const auto& [name, text] : environment) {
    const std::string value(trim(text));
    const auto looks_secret = [](std::string_view part) {
      return part.size() >= shortest_secret && !is_ordinary_value(part);
    };
    // Beside its keys, an agent is given settings such as `1` and `true`.
    const bool is_setting = value.size() < 4 || (value.size() < shortest_secret && is_ordinary_value(value));
    if (has(named, name) ? !is_setting : is_named_as_a_secret(name) && looks_secret(value)) add(name, value);
    for (const auto& found : in_url.find_all(value)) {
      const std::string_view password = found[1].empty() ? found[2] : found[1];
      if (looks_secret(password)) add(name, std::string(password));
    }
  }
}

void Secrets::add(const std::string& name, const std::string& value) {
  if (value.empty()) return;
  names_.emplace(value, name);
  if (value.size() < shortest_secret) return;
  // Inside a longer text, as in `user:password`, the digits depend on where the value starts, and the first
  // and last of them on its neighbours.
  for (size_t offset = 0; offset < 3; ++offset) {
    const std::string digits = base64(std::string(offset, ' ') + value);
    const size_t first = (offset * 8 + 5) / 6;
    names_.emplace(digits.substr(first, (offset + value.size()) * 8 / 6 - first), name);
  }
  // The lines of a private key, and those into which the `base64` program breaks a long value.
  static const Pattern line_of_digits(R"((?m)^[\w+/=]{32,})");
  static const Pattern full_line(".{76}");
  const std::string lines = value + "\n" + full_line.replace(base64(value), "\\0\n");
  for (const auto& line : line_of_digits.find_all(lines)) names_.emplace(line[0], name);
}

std::vector<Secrets::Span> Secrets::spans_in(std::string_view text) const {
  std::vector<Span> found;
  for (const auto& [form, name] : names_) {
    for (size_t at = text.find(form); at != std::string_view::npos; at = text.find(form, at + form.size()))
      found.push_back({at, at + form.size()});
  }
  std::ranges::sort(found, {}, &Span::begin);
  std::vector<Span> spans;
  for (const Span& span : found) {
    if (spans.empty() || span.begin >= spans.back().end) spans.push_back(span);
    spans.back().end = std::max(spans.back().end, span.end);
  }
  return spans;
}

std::string Secrets::mask(std::string text) const {
  std::string masked;
  size_t done = 0;
  for (const Span& span : spans_in(text)) {
    masked.append(text, done, span.begin - done).append("***");
    done = span.end;
  }
  return text.replace(0, done, masked);
}

std::optional<std::string> Secrets::find_in(std::string_view bytes, std::string_view before) const {
  for (const auto& [form, name] : names_) {
    if (occurrences(bytes, form) > occurrences(before, form)) return name;
  }
  return std::nullopt;
}

size_t Secrets::safe_length(std::string_view text) const {
  size_t length = text.size();
  for (const auto& [form, name] : names_) {
    for (size_t at = text.size() - std::min(text.size(), form.size() - 1); at < length; ++at) {
      if (form.starts_with(text.substr(at))) length = at;
    }
  }
  for (const Span& span : spans_in(text)) {
    if (span.begin < length && length < span.end) return span.begin;
  }
  return length;
}

}  // namespace backhaul
