#pragma once

#include "backport/step_source.hpp"
#include "git/clone.hpp"
#include "model/options.hpp"
#include "pick/compose.hpp"

namespace backhaul::backport {

/// The compose stage. It writes only to the object database.

/// What is the same for every commit that is picked onto `base`, a commit of the target or one on top of it.
pick::Context context_for(git::Clone& clone, const policy::Policy& policy, const Options& options,
                          const std::string& target, const git::Oid& base, Globs regenerated = {});

/// Makes the plan's commits on the context's base, up to the first conflict. Generated files are merged as
/// text only if `steps` says that their generator will not run. Without `steps`, every generator will.
Candidate compose(pick::Context context, const Options& options, const Plan& plan, StepSource* steps);

/// Commits `tree` for the commit that conflicts, with `note` in its message, credits that to `rule`, and
/// picks the remaining commits.
Candidate settle(const pick::Context& context, Candidate candidate, const git::Oid& tree, Rule rule,
                 const std::string& note = "");

/// The tree that `work` stopped on. If there are several `sources`, the marker that closes each conflict
/// names the one that met it.
git::Oid name_in_markers(git::Objects& objects, const Composition& work, const Changes& sources);

/// A commit of the tree that `work` stopped on, for a draft. A file that the target does not have stays out.
git::Oid commit_conflicts(const git::Repository& repo, const Composition& work);

/// Settles conflicts with the policy's resolver until it fails or none is left.
Candidate run_resolver(const pick::Context& context, Candidate candidate, StepSource& steps);

/// Whether the target's path rules dropped something from every file that the commits touch.
bool is_ruled_out(const git::Objects& objects, const git::Oids& commits,
                  const std::vector<Resolution>& resolutions);

/// What it means that a candidate changes no file: `present` only if nothing speaks against that.
Stop stop_for_no_change(const git::Objects& objects, const Plan& plan, const Candidate& candidate,
                        const Concerns& concerns, bool history_denies);

}  // namespace backhaul::backport
