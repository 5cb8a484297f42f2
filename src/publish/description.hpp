#pragma once

#include "model/marker.hpp"
#include "publish/readiness.hpp"

namespace backhaul::publish {

/// The record that a pull request keeps of the backport that it was made from.
Marker marker_for(const Backport& backport, const Readiness& readiness);

/// A pull request's whole body, of at most `limit` bytes. `is_draft` is what the forge made of it.
std::string body_for(const Backport& backport, const Readiness& readiness, const Marker& marker,
                     bool is_draft, size_t limit);

}  // namespace backhaul::publish
