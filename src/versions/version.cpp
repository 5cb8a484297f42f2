#include "versions/version.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::versions {
namespace {

constexpr size_t longest_version = 200;

bool is_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string stage_of(const std::string& word) {
  if (word == "alpha") return "a";
  if (word == "beta") return "b";
  return word == "c" || word == "pre" || word == "preview" ? "rc" : word;
}

/// SemVer's rule: numbers by value and before words, and a shorter list first.
std::weak_ordering compare_identifiers(const Strings& left, const Strings& right) {
  const auto rank = [](std::string_view id) {
    const bool number = is_digits(id);
    if (number) id.remove_prefix(std::min(id.find_first_not_of('0'), id.size()));
    return std::tuple(!number, number ? id.size() : 0, id);
  };
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (rank(left[i]) != rank(right[i]))
      return rank(left[i]) < rank(right[i]) ? std::weak_ordering::less : std::weak_ordering::greater;
  }
  return left.size() <=> right.size();
}

}  // namespace

bool Version::is_on(std::string_view line) const {
  const Strings parts = split(line, '.');
  for (size_t at = 0; at < parts.size(); ++at) {
    if (parse_number(parts[at]) != number(at)) return false;
  }
  return true;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  if (epoch != other.epoch) return epoch <=> other.epoch;
  for (size_t at = 0; at < std::max(numbers.size(), other.numbers.size()); ++at) {
    if (number(at) != other.number(at)) return number(at) <=> other.number(at);
  }
  // 1.0.dev1 comes before 1.0a1, and that before 1.0.
  const auto stage = [](const Version& one) { return !one.pre.empty() ? 1 : one.dev && !one.post ? 0 : 2; };
  if (stage(*this) != stage(other)) return stage(*this) <=> stage(other);
  if (const auto order = compare_identifiers(pre, other.pre); std::is_neq(order)) return order;
  const auto tail = [](const Version& one) {
    return std::tuple(one.post.value_or(-1), !one.dev, one.dev.value_or(0));
  };
  return tail(*this) <=> tail(other);
}

std::optional<Version> parse_version(std::string_view text) {
  static const Pattern head(R"(^(?:(\d{1,15})!)?(\d{1,15}(?:\.\d{1,15})*)([^+]*))"
                            R"((?:\+[0-9a-z_-]+(?:\.[0-9a-z_-]+)*)?$)");
  static const Pattern pep440(
      R"(^(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)(?:[-_.]?(\d{1,15}))?)?)"
      R"((?:[-_.]?(post|rev|r)(?:[-_.]?(\d{1,15}))?)?(?:[-_.]?(dev)(?:[-_.]?(\d{1,15}))?)?$)");
  static const Pattern semver(R"(^-([0-9a-z-]+(?:\.[0-9a-z-]+)*)$)");
  if (text.starts_with('v') || text.starts_with('V')) text.remove_prefix(1);
  const std::string folded = lower(text);
  const auto parts = text.size() > longest_version ? std::nullopt : head.find(folded);
  if (!parts) return std::nullopt;
  const auto value = [](std::string_view digits) { return parse_number(digits).value_or(0); };
  Version version{.text = std::string(text), .epoch = value((*parts)[1])};
  for (const auto& digits : split((*parts)[2], '.')) version.numbers.push_back(value(digits));
  if (const auto suffix = pep440.find((*parts)[3])) {
    const auto& groups = *suffix;
    if (!groups[1].empty())
      version.pre = {stage_of(std::string(groups[1])), std::to_string(value(groups[2]))};
    if (!groups[3].empty()) version.post = value(groups[4]);
    if (!groups[5].empty()) version.dev = value(groups[6]);
    return version;
  }
  const auto identifiers = semver.find((*parts)[3]);
  if (!identifiers) return std::nullopt;
  version.pre = split((*identifiers)[1], '.');
  version.pre[0] = stage_of(version.pre[0]);
  return version;
}

Version next_version(const Version& version, Part part) {
  const auto at = static_cast<size_t>(part);
  Version next{.epoch = version.epoch};
  next.numbers.resize(std::max(version.numbers.size(), at + 1));
  for (size_t i = 0; i <= at; ++i) next.numbers[i] = version.number(i);
  if (next <= version) ++next.numbers[at];
  const Strings old = split(version.text.substr(version.text.find('!') + 1), '.');
  Strings spelt;
  for (size_t i = 0; i < next.numbers.size(); ++i)
    spelt.push_back(padded_like(i < version.numbers.size() ? old[i] : "", next.numbers[i]));
  next.text = (next.epoch == 0 ? "" : fmt::format("{}!", next.epoch)) + join(spelt, ".");
  return next;
}

std::string padded_like(std::string_view old, long number) {
  const size_t digits = std::min(old.find_first_not_of("0123456789"), old.size());
  return fmt::format("{:0{}}", number, old.starts_with('0') ? digits : 1);
}

std::string line_in_name(std::string_view branch) {
  static const Pattern numbers(R"(\d{1,9}(?:\.\d{1,9})*)");
  const auto found = numbers.find_all(branch);
  return found.empty() ? "" : std::string(found.back()[0]);
}

}  // namespace backhaul::versions
