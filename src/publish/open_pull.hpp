#pragma once

#include "forge/writable_forge.hpp"
#include "publish/writes.hpp"

namespace backhaul::publish {

/// Opens a pull request, and sees to one that the forge would not make a draft.
forge::OpenedPull open_pull(forge::WritableForge& forge, const OpenPull& open);

}  // namespace backhaul::publish
