#pragma once

#include "git/objects.hpp"
#include "model/step_result.hpp"
#include "policy/policy.hpp"

namespace backhaul::steps {

/// The public names that one tree has and the other lacks, in whichever of the rules' files, and those
/// that both have with different declarations.
ApiChange compare_api(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                      const git::Oid& before, const git::Oid& after);

/// Whether the rules find any name in `tree`. If they find none, a comparison with it proves nothing.
bool finds_names(const git::Objects& objects, const std::vector<policy::ApiRule>& rules,
                 const git::Oid& tree);

}  // namespace backhaul::steps
