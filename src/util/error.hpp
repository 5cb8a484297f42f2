#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include "util/names.hpp"

namespace backhaul {

/// What went wrong, coarsely. The command layer turns it into the exit code.
enum class ErrorKind {
  refused,  ///< The request is well formed, but a person has to act first.
  usage,
  policy,
  git,
  forge,  ///< Reports call it `github`, whichever forge it is.
  system,
  outage,      ///< The forge gave no usable answer.
  rate_limit,  ///< The quota is used up for longer than the run may wait.
};

inline constexpr Names<ErrorKind, 8> error_kind_name{
    {"refused", "usage", "policy", "git", "github", "system", "github", "github"}};

/// A failure that ends a run or one target of it. Conflicts and failed steps are results, not errors.
class Error : public std::runtime_error {
public:
  Error(ErrorKind kind, const std::string& message, std::string hint)
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  /// The next step for the user.
  [[nodiscard]] const std::string& hint() const { return hint_; }

private:
  ErrorKind kind_;
  std::string hint_;
};

}  // namespace backhaul
