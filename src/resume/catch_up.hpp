#pragma once

#include <functional>

#include "backport/pipeline.hpp"

/// What has happened since a backport was paused, kept in the clone or handed off.
namespace backhaul::resume {

enum class Rebase { always, if_the_target_has_a_part };

/// Ends the backport as `present` if its target has got the change since. Otherwise it may move the candidate
/// to the target's tip, without the commits that have arrived there.
void catch_up_with_target(backport::Pipeline& pipeline, git::Clone& clone, Backport& backport, Rebase when);

}  // namespace backhaul::resume
