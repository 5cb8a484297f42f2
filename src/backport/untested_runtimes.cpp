#include "backport/untested_runtimes.hpp"

#include "runtime/support.hpp"

namespace backhaul::backport {

Strings untested_runtimes(git::Clone& clone, const policy::Policy& policy, const Backport& backport) {
  const Plan& plan = backport.plan;
  if (plan.sources.empty()) return {};
  const git::Objects& objects = clone.objects();
  const Verification& verification = backport.verification.value();
  const bool may_fetch = any_command(policy.branch(plan.target.name).steps.verify);
  const git::Oid base = objects.tree_of(backport.candidate.value().base);
  const runtime::Packages target{base, objects.changed_paths(base, verification.tree)};

  // The source as it was for the newest change, and as it is.
  const git::Commit newest = objects.commit(plan.sources.back().commits.back());
  const Strings files = objects.changed_paths(objects.parent_tree(newest), newest.tree);
  git::Oids trees{newest.tree};
  if (const auto tip = clone.origin().tip(clone.origin().source_name(policy.source))) {
    if (may_fetch) clone.origin().fetch({*tip});
    if (objects.has(*tip)) add_once(trees, objects.tree_of(*tip));
  }
  runtime::Releases older;
  for (const auto& tree : trees) {
    append(older, runtime::older_than_source(objects, target, {tree, files},
                                             may_fetch ? runtime::Missing::fetch : runtime::Missing::skip));
  }
  return runtime::not_tested(older, verification.steps);
}

}  // namespace backhaul::backport
