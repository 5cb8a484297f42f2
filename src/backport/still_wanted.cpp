// What the pipeline asks again before it publishes, since time has passed.

#include <fmt/format.h>

#include <set>

#include "backport/pipeline.hpp"
#include "backport/plan.hpp"
#include "backport/verdicts.hpp"
#include "forge/failure.hpp"
#include "request/policy_file.hpp"

namespace backhaul::backport {

void Pipeline::check_still_wanted(Backport& backport) {
  if (backport.stop && !backport.has_error()) return;
  const Plan& plan = backport.plan;
  const auto failure = catch_failure([&] {
    const policy::File file = request::find_policy(settings_, clone_);
    const policy::Policy today =
        file.text == policy_.file.text ? policy_ : request::read_policy(file, clone_.origin());
    // A retired line's branch may be gone, which is then no error.
    const auto stop = plan_target(clone_.origin(), today, {plan.target, plan.asked}).stop;
    if (stop && !(stop->error && backport.stop)) backport.stop = stop;
    if (backport.stop) return;
    history::BranchHistory& history = histories_.of(plan.target);
    const Verdicts verdicts =
        verdicts_on(history, plan.target.name, plan.sources, Applied::changes_files, policy_.source);
    for (const auto& concern : verdicts.concerns) add_once(backport.remarks.concerns, concern);
    const Strings reasons =
        reasons_against(history, clone_.origin(), policy_, today.branch(plan.target.name), plan);
    if (reasons.empty()) return;
    backport.unwanted = fmt::format("it is no longer wanted ({})", join(reasons, "; "));
    if (plan.asked == Asked::by_label) backport.stop = {Status::skipped, backport.unwanted};
  });
  if (failure)
    backport.unwanted = fmt::format("nothing says that it is still wanted ({})", failure->error->what());
}

/// While steps ran, the change may have been reverted, excluded or unlabelled.
void Pipeline::reread_requests(Backport& backport) {
  git::Origin& origin = clone_.origin();
  bool has_changed = false;
  for (const auto& branch : std::set{origin.source_name(policy_.source), origin.upstream_default_branch()}) {
    const auto tip = origin.tip(branch);
    if (origin.reread(branch) != tip) histories_.forget();
    has_changed = has_changed || origin.tip(branch) != first_tips_.try_emplace(branch, tip).first->second;
  }
  for (auto& change : backport.plan.sources) {
    if (!change.pull || !has(backport.plan.labelled, change.pull->number)) continue;
    const Strings labels = forge_()->get_pull(change.pull->number).labels;
    if (std::exchange(change.pull->labels, labels) != labels) has_changed = true;
  }
  if (has_changed) check_still_wanted(backport);
}

/// Looks at what has happened since the backport was planned. Merging one whose base was taken off the target
/// would bring the removed commits back.
void Pipeline::catch_up(Backport& backport) {
  const std::string& branch = backport.plan.target.branch;
  const git::Oid& base = backport.candidate->base;
  git::Origin& origin = clone_.origin();
  // Asking again would slow a quick run by a sixth, so the tip as it was read will do until a command has run
  // or many backports have gone out.
  constexpr int most_for_one_reading = 16;
  const bool ran_commands = !backport.candidate->steps.empty() || backport.repair ||
                            backport.delivery.awaiting_since ||
                            (backport.verification && !backport.verification->steps.empty());
  if (ran_commands || ++published_since_read_[branch] > most_for_one_reading) {
    origin.reread(branch);
    published_since_read_[branch] = 0;
  }
  if (ran_commands && !backport.plan.sources.empty() && backport.can_proceed()) reread_requests(backport);
  const auto tip = origin.tip(branch);
  if (tip && (tip == base || origin.connect({base, *tip}) == base)) return;
  throw Error(ErrorKind::refused,
              fmt::format("{} was rewound or deleted meanwhile: it no longer has {}, which this was built on",
                          branch, base.brief()),
              backport.candidate->by_person
                  ? "Pick it again. If it is paused, first run `backhaul abort " +
                        shell_quote(backport.plan.branch) + "`, which saves your work."
                  : "Run the same command again, to build on the branch as it is now.");
}

}  // namespace backhaul::backport
