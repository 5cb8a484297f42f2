#pragma once

#include "git/objects.hpp"
#include "policy/policy.hpp"

namespace backhaul::steps {

struct ApiChange {
  Strings added;
  Strings removed;
  /// Names that left a file and went to no other, where another file had them already: `name (path)`.
  Strings displaced;
};

/// The public names that one tree has and the other lacks, in whichever of the rules' files.
ApiChange compare_api(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                      const git::Oid& before, const git::Oid& after);

/// Whether the rules find any name in `tree`. If they find none, a comparison with it proves nothing.
bool finds_names(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                 const git::Oid& tree);

}  // namespace backhaul::steps
