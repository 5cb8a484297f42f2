#pragma once

#include "util/error.hpp"

namespace backhaul::http {

/// The server answered, and said no. Any other error of the kind `forge` means that it gave no usable answer.
class Refusal : public Error {
public:
  Refusal(long status, const std::string& message, std::string hint)
      : Error(ErrorKind::forge, message, std::move(hint)), status_(status) {}

  /// The HTTP status, which only a forge's own code should look at.
  [[nodiscard]] long status() const { return status_; }

private:
  long status_;
};

/// A rate limit that lasts longer than the run may wait.
class RateLimited : public Error {
public:
  RateLimited(const std::string& message, std::string hint)
      : Error(ErrorKind::forge, message, std::move(hint)) {}
};

}  // namespace backhaul::http
