#pragma once

#include <functional>

#include "model/backport.hpp"

namespace backhaul {

/// Runs `work`, and turns an error into a stop. That ends one target, so that the others go on.
std::optional<Stop> catch_failure(const std::function<void()>& work);

/// The same for work on a backport.
void fail_on_error(Backport& backport, const std::function<void()>& work);

/// Runs `work`, whose failure leaves the backport usable and so becomes a warning.
void warn_on_error(Strings& warnings, std::string_view what, const std::function<void()>& work);

}  // namespace backhaul
