#pragma once

#include "forge/forge.hpp"
#include "model/marker.hpp"
#include "publish/readiness.hpp"
#include "publish/writes.hpp"

namespace backhaul::publish {

/// The record that a pull request keeps of the backport that it was made from.
Marker marker_for(const Backport& backport, const Readiness& readiness);

/// A pull request's whole body, of at most `limit` bytes. `is_draft` is what the forge made of it.
std::string body_for(const Backport& backport, const Readiness& readiness, const Marker& marker,
                     bool is_draft, size_t limit);

/// `body` without the verdict that it opens with, which no longer holds. `why` is a clause of Markdown.
std::string without_verdict(const std::string& body, std::string_view why, size_t limit);

/// Takes the verdict out of the description if the branch is no longer the commit that it is about.
Writes stale_verdict_writes(forge::Forge& forge, const PullRequest& pull);

}  // namespace backhaul::publish
