#include "resume/verify_hand_off.hpp"

#include <fmt/format.h>

namespace backhaul::resume {
namespace {

void require_handed(const saved::HandOff& hand_off, const Strings& targets) {
  Strings handed;
  for (const auto& work : hand_off.jobs) add_once(handed, work.target);
  for (const auto& target : targets) {
    if (has(handed, target)) continue;
    throw Error(ErrorKind::usage, fmt::format("the hand-off has nothing for {}", target),
                handed.empty() ? "Leave out --to." : fmt::format("It is for {}.", join(handed, ", ")));
  }
}

}  // namespace

Results verify_hand_off(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                        const saved::HandOff& hand_off, const backport::VerifyRequest& request) {
  const Strings& targets = pipeline.options().targets;
  require_handed(hand_off, targets);
  git::Repository& repo = clone.repo();
  // The commits made here are only for the steps to stand on, and a runner may have no identity.
  for (const char* role : {"AUTHOR", "COMMITTER"}) {
    repo.set_variable(fmt::format("GIT_{}_NAME", role), "backhaul");
    repo.set_variable(fmt::format("GIT_{}_EMAIL", role), "backhaul@invalid");
  }
  repo.add_config("commit.gpgsign", "false");
  saved::unpack_hand_off(repo, pipeline.options().hand_off, hand_off);

  git::Objects& objects = repo.objects();
  std::vector<backport::Verified> verified;
  for (const auto& work : hand_off.jobs) {
    if (!work.is_verifiable(policy) || !(targets.empty() || has(targets, work.target))) continue;
    const git::Oid base =
        objects.has(*work.base) ? *work.base : objects.write_carrier(*work.base_tree, {}, work.target);
    const Plan plan{.operation = work.operation,
                    .target = policy.target(work.target),
                    .base = base,
                    .sources = work.sources,
                    .regenerate_all = work.operation == Operation::regen,
                    .title = "Rerun codegen"};
    const bool has_head = work.head && objects.has(*work.head) && objects.tree_of(*work.head) == work.tree;
    const Candidate candidate{
        base,
        {.head = has_head ? *work.head : objects.write_carrier(*work.tree, {base}, "backport"),
         .held = work.held}};
    verified.push_back({*work.tree, backport::verify_unpublished(clone, policy, pipeline, plan, candidate,
                                                                 request.entry, work.generated)});
  }
  if (verified.empty()) repo.progress().note("the hand-off has nothing to verify");
  return backport::report_verified(clone, policy, verified, request);
}

}  // namespace backhaul::resume
