#pragma once

#include "forge/forge.hpp"
#include "versions/component.hpp"

namespace backhaul::release {

/// The version that a run of `release` is about, and what earlier runs, or people, have made of it.
struct Choice {
  versions::Version version;
  std::string tag_name;
  git::Oid commit;  ///< The one that has the tag, or else the branch's tip.
  std::optional<versions::Tagged> tag;
  std::optional<forge::Release> release;
  Strings warnings;
};

/// `request` is `patch`, `minor`, `major`, a version, or empty for the one that the branch has. Refuses a
/// version that the branch cannot release. `forge` is null offline.
Choice choose_version(versions::ComponentState& state, forge::Forge* forge, const std::string& request);

}  // namespace backhaul::release
