#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "util/error.hpp"

namespace backhaul {

/// The answer of a check: it found something, it is clear, or it could not be made. It does not convert to
/// `bool`, so that "not checked" cannot pass for one of the other two.
template <typename T>
class [[nodiscard]] Finding {
public:
  static Finding found(T value) { return {std::move(value), std::nullopt}; }
  static Finding clear() { return {std::nullopt, std::nullopt}; }
  static Finding not_checked(std::string why) { return {std::nullopt, std::move(why)}; }

  /// Runs a check that returns what it finds. If that fails, the answer is "not checked".
  static Finding of(const std::function<std::optional<T>()>& check) {
    try {
      return {check(), std::nullopt};
    } catch (const Error& error) {
      return not_checked(error.what());
    }
  }

  [[nodiscard]] bool is_found() const { return value_.has_value(); }
  [[nodiscard]] bool is_clear() const { return !value_ && !why_not_checked_; }
  [[nodiscard]] bool is_not_checked() const { return why_not_checked_.has_value(); }

  [[nodiscard]] const T& value() const { return value_.value(); }
  [[nodiscard]] const std::string& why_not_checked() const { return why_not_checked_.value(); }

private:
  Finding(std::optional<T> value, std::optional<std::string> why)
      : value_(std::move(value)), why_not_checked_(std::move(why)) {}

  std::optional<T> value_;
  std::optional<std::string> why_not_checked_;
};

}  // namespace backhaul
