#pragma once

#include "forge/forge.hpp"
#include "git/clone.hpp"

namespace backhaul::backport {

/// Whether commits for `target` should be signed by the forge: the policy asks for that, or it leaves the
/// choice open, git has no key, and the target requires signatures.
bool wants_forge_signature(const git::Repository& repo, const policy::Policy& policy, forge::Forge& forge,
                           const std::string& target);

struct Signed {
  git::Oid head;
  Strings warnings;  ///< Why it is not signed, if it should be.
};

/// The commits to push in place of `base..head`. If the forge should sign them and can, they are its copies,
/// which have the same trees. Otherwise they are the same commits. Throws if the forge makes another tree.
Signed sign_for_target(git::Clone& clone, const policy::Policy& policy, forge::Forge& forge,
                       const std::string& target, const git::Oid& base, const git::Oid& head);

}  // namespace backhaul::backport
