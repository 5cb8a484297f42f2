#pragma once

#include "util/error.hpp"

namespace backhaul::github {

/// A rate limit that lasts longer than the run may wait.
class RateLimited : public Error {
public:
  RateLimited(const std::string& message, std::string hint)
      : Error(ErrorKind::forge, message, std::move(hint)) {}
};

}  // namespace backhaul::github
