#pragma once

#include "backport/readiness.hpp"

namespace backhaul::backport {

/// The record that a pull request keeps of the result that it was made from.
Marker marker_for(const Backport& backport, const Result& result, const Readiness& readiness);

/// A pull request's whole body, of at most `limit` bytes. `is_draft` is what the forge made of it.
std::string body_for(const Plan& plan, const Result& result, const Readiness& readiness, const Marker& marker,
                     bool is_draft, size_t limit);

}  // namespace backhaul::backport
