#include "resume/resume_local.hpp"

#include <fmt/format.h>

#include "forge/failure.hpp"
#include "git/range.hpp"
#include "request/naming.hpp"
#include "resume/catch_up.hpp"
#include "resume/submodules.hpp"

namespace backhaul::resume {
namespace {

/// The results that the steps gave when the backport was made.
class RecordedSteps : public backport::StepSource {
public:
  explicit RecordedSteps(Verification recorded) : recorded_(std::move(recorded)) {}

  bool will_run(const policy::Step& /*generator*/) override { return true; }
  Resolved resolve(const Composition& /*work*/) override { return {}; }
  Repaired repair(const pick::Context& /*context*/, const Backport& backport) override {
    return {backport.candidate.value(), std::nullopt, backport.repair};
  }
  Verification regenerate(const Plan& /*plan*/, const Candidate& candidate) override {
    return {candidate.work.head, recorded_.tree, of_kinds({StepKind::generate, StepKind::format})};
  }
  StepResults verify(const git::Oid& /*base*/, const git::Oid& /*head*/) override {
    return of_kinds({StepKind::verify});
  }

private:
  [[nodiscard]] StepResults of_kinds(const std::vector<StepKind>& kinds) const {
    StepResults steps = recorded_.steps;
    std::erase_if(steps, [&](const StepResult& step) { return !has(kinds, step.kind); });
    return steps;
  }

  Verification recorded_;
};

git::Oid tip_of(const git::Repository& repo, const saved::Record& local) {
  return repo.resolve("refs/heads/" + local.plan.branch).value();
}

/// An embargoed commit may have landed through a pull request since, whose metadata is then copied.
Change with_pull_if_landed(git::Clone& clone, forge::Forge& forge, Change change) {
  // Offline, commits in a row that have one number are taken for one pull request.
  const auto pull = change.pr && change.commits.size() == 1 ? forge.find_pull(*change.pr) : std::nullopt;
  if (!pull || pull->merge_commit != change.commits.back().hex())
    return request::ChangeReader(clone, &forge).with_pull(change);
  change.pull = pull;
  return change;
}

/// Whether an earlier run has opened the pull request with these very files, and it will be left as it is.
bool is_open_already(git::Clone& clone, request::BackportPulls pulls, const Options& options,
                     const Backport& backport) {
  const Plan& plan = backport.plan;
  const auto pull = pulls.find_open(plan, plan.branch).pull;
  if (!pull || !read_marker(pull->body) || pulls.should_rebuild(*pull, plan, options)) return false;
  const git::Oid pushed(read_marker(pull->body)->head);
  clone.origin().fetch({pushed});
  return clone.objects().tree_of(pushed) == clone.objects().tree_of(backport.candidate->work.head);
}

/// A rebase or a merge can bring in another local branch, which may be under an embargo of its own.
void require_no_other_branch(git::Clone& clone, const Backport& backport) {
  const git::Repository& repo = clone.repo();
  const git::Oid& head = backport.candidate->work.head;
  git::Oids known = repo.run_for_ids({{"rev-parse", "--remotes=" + clone.origin().remote()}});
  known.push_back(clone.origin().fetch_branch(backport.plan.target.branch));
  const auto is_pick = [&](const git::Oid& id) {
    const git::Oids origins = origins_in(repo.objects().commit(id).message);
    return !origins.empty() && has(commits_of(backport.plan.sources), origins.back());
  };
  for (const auto& branch :
       split(repo.run({{"for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/"}}), '\n')) {
    const auto shared = repo.merge_base({head, repo.resolve("refs/heads/" + branch).value_or(head)});
    const git::Oids commits =
        shared && shared != head ? git::commits_between(repo, *shared, known) : git::Oids();
    if (commits.empty() || std::ranges::any_of(commits, is_pick)) continue;
    throw Error(ErrorKind::refused,
                fmt::format("it also holds {} of the local branch {}, which is on no remote branch",
                            commits[0].brief(), branch),
                "Take that out of the backport, or add --allow-unpublished to publish it too.");
  }
}

}  // namespace

Options options_to_publish(const git::Repository& repo, publish::Privacy& privacy,
                           const saved::Record& local) {
  Options options = local.options;
  options.repair = options.repair &&
                   (options.allow_unpublished || (tip_of(repo, local) == local.verification.value().head &&
                                                  privacy.unpublished_among(local.plan.sources).empty()));
  options.allow_unpublished = true;  // To end an embargo is what this command is for.
  return options;
}

Results resume_local(backport::Pipeline& pipeline, git::Clone& clone, const policy::Policy& policy,
                     forge::Forge& forge, const saved::Record& local) {
  Plan plan = local.plan;
  plan.target = policy.target(plan.target.name);
  for (auto& source : plan.sources) source = with_pull_if_landed(clone, forge, source);
  Backports backports{start(request::with_title(policy, plan))};
  Backport& backport = backports[0];
  backport.repair = local.repair;

  const Verification& recorded = local.verification.value();
  Candidate& candidate = backport.candidate.emplace(local.candidate);
  candidate.work.head = tip_of(clone.repo(), local);
  candidate.by_person = candidate.by_person || candidate.work.head != recorded.head;
  const bool has_same_files = clone.objects().tree_of(candidate.work.head) == recorded.tree;
  if (!has_same_files) {
    candidate.work.resolutions.push_back({.path = ".",
                                          .rule = Rule::manual,
                                          .needs_review = true,
                                          .detail = "the local branch was changed after backhaul made it"});
  }
  fail_on_error(backport, [&] {
    if (candidate.by_person && !local.options.allow_unpublished) require_no_other_branch(clone, backport);
    catch_up_with_target(pipeline, clone, backport, Rebase::always);
    if (!backport.stop && !local.options.allow_unpublished) require_published_submodules(clone, backport);
    // A person's work that is published already cannot be lost to an open pull request.
    if (!backport.stop && is_open_already(clone, {clone, policy, forge}, pipeline.options(), backport))
      candidate.by_person = false;
  });
  backport.silent = backport.has_error();  // It is about this clone, which may be under embargo.
  pipeline.check_still_wanted(backport);

  const bool still_count = has_same_files && backport.plan.base == local.plan.base &&
                           policy.file.text == local.policy.text &&
                           !any_with(recorded.steps, StepStatus::deferred);
  RecordedSteps steps(recorded);
  pipeline.prepare(backport, still_count ? &steps : nullptr);
  pipeline.deliver(backport);
  return pipeline.conclude(backports);
}

}  // namespace backhaul::resume
