#pragma once

#include "forge/writable_forge.hpp"
#include "git/clone.hpp"
#include "publish/writes.hpp"

namespace backhaul::publish {

/// Makes the tag in the clone, unless an earlier run has, and pushes it when online.
void create_tag(git::Clone& clone, const CreateTag& wanted);

forge::Release create_release(forge::WritableForge& forge, const forge::NewRelease& wanted);

}  // namespace backhaul::publish
