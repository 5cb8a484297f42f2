#pragma once

#include "http/errors.hpp"

namespace backhaul::forge {

using http::RateLimited;
using http::Refusal;

/// The repository cannot have draft pull requests.
class DraftsUnsupported : public Refusal {
public:
  explicit DraftsUnsupported(const Refusal& cause) : Refusal(cause) {}
};

}  // namespace backhaul::forge
