#include "backport/repair.hpp"

#include <fmt/format.h>

#include "backport/verify.hpp"
#include "git/conflict_markers.hpp"
#include "repair/agent.hpp"
#include "repair/apply.hpp"
#include "repair/owed_cases.hpp"
#include "repair/weakened_tests.hpp"
#include "steps/verify.hpp"

namespace backhaul::backport {
namespace {

using Repaired = StepSource::Repaired;

std::optional<StepResult> failed_step(const StepResults& steps) {
  const auto found = std::find_if(steps.begin(), steps.end(),
                                  [](const StepResult& step) { return step.status == StepStatus::failed; });
  return found == steps.end() ? std::nullopt : std::optional(*found);
}

/// One backport's attempts. An attempt runs the command once for each commit that conflicts, or once for a
/// step that fails. The next attempt starts from what it left.
class RepairLoop {
public:
  RepairLoop(const pick::Context& context, const Settings& settings, const Options& options,
             const Backport& backport, LocalSteps& steps)
      : context_(context),
        objects_(context.repo.objects()),
        options_(options),
        backport_(backport),
        steps_(steps),
        guards_(guards_for(context.repo, context.policy, settings)),
        situation_(situation_of(context, backport)),
        picked_(backport.candidate.value()),
        current_(picked_),
        files_(guards_.starting_tree(objects_, picked_.work)) {}

  Repaired run() {
    const bool came_with_conflicts = current_.has_conflicts();
    leave_out_protected_files();
    if (!current_.has_conflicts()) {
      if (came_with_conflicts && is_nothing(objects_.tree_of(current_.work.head)))
        return give_up("it changes only protected files, which " + context_.branch.name + " does not have");
      verification_ = verify_current();
      situation_.failure = failed_step(verification_->steps);
      if (came_with_conflicts) {
        if (!verification_->has_failed()) return finish();
        judge();
      } else {
        first_verification_ = verification_;
        // Only a person can allow the change itself to remove a public name.
        if (!situation_.failure || situation_.failure->kind == StepKind::api) return unchanged();
      }
      if (fails_on_target()) return give_up(why_not_the_change());
      if (reuse_correction()) return finish();
    }
    while (true) {
      if (const auto path = protected_conflict())
        return give_up(fmt::format("{} conflicts, and is protected", *path));
      if (is_hopeless_ || report_.attempts == context_.policy.repair.attempts)
        return give_up(why_the_last_failed());
      situation_.attempt = ++report_.attempts;
      if (!attempt()) continue;
      if (!verification_->has_failed()) return finish();
      if (fails_on_target()) return give_up(why_not_the_change());
    }
  }

private:
  /// Returns whether it arrived at a new verification.
  bool attempt() {
    if (!current_.has_conflicts()) return correct_failure();
    while (current_.has_conflicts()) {
      if (protected_conflict() || !settle_conflicts()) return false;
    }
    verification_ = verify_current();
    judge();
    return true;
  }

  bool settle_conflicts() {
    const Composition& work = picked_.work;
    const auto edited = ask_agent(objects_.write_carrier(files_, {work.head}, "conflicts"));
    if (!edited) return false;
    const git::Oid tree = repair::with_edits(context_, files_, files_, *edited);
    if (tree == files_) return refuse_unchanged();
    if (tree == objects_.tree_of(work.head))
      return refuse("it left nothing of the change, so its edits were dropped");
    files_ = tree;
    keep_explanation("for the conflicts of " + work.remaining.at(0).brief());
    if (const Strings marked = git::marked_files(objects_, work.conflicts, work.marked_tree, tree);
        !marked.empty()) {
      if (best_rank_ == 0)
        report_.best_attempt = objects_.write_carrier(tree, {work.head}, "Unresolved conflicts");
      return refuse("it left conflict markers in " + summarise(marked));
    }
    commit_settled(tree);
    leave_out_protected_files();
    report_.best_attempt = picked_.work.head;
    return true;
  }

  /// Settles the commits that need no agent, since they conflict only in files that the guards leave out.
  void leave_out_protected_files() {
    const auto is_left_out = [&](const git::Conflict& conflict) { return guards_.leaves_out(conflict); };
    while (picked_.has_conflicts() && std::ranges::all_of(picked_.work.conflicts, is_left_out))
      commit_settled(files_);
  }

  void commit_settled(const git::Oid& tree) {
    picked_.repair_trees[picked_.work.remaining.at(0)] = tree;
    picked_.work = repair::settle_conflicts(context_, picked_.work, tree);
    current_ = picked_;
    files_ = guards_.starting_tree(objects_, picked_.work);
    situation_.concerns.clear();
  }

  [[nodiscard]] bool is_nothing(const git::Oid& tree) const {
    return tree == objects_.tree_of(picked_.base) && picked_.work.held.empty();
  }

  /// The command gets the generated and formatted files, so that the steps can run in its checkout.
  bool correct_failure() {
    const auto edited = ask_agent(verification_->head);
    if (!edited) return false;
    const git::Oid before = objects_.tree_of(current_.work.head);
    const git::Oid tree = repair::with_edits(context_, before, verification_->tree, *edited);
    if (tree == before)
      return *edited == verification_->tree ? refuse_unchanged() : refuse("it changed only generated files");
    if (is_nothing(tree)) return refuse("it left nothing of the change, so its edits were dropped");
    if (const Strings marked = git::marked_files(objects_, {}, before, tree); !marked.empty())
      return refuse(
          fmt::format("it put conflict markers in {}, so its edits were dropped", summarise(marked)));
    const std::string failing = situation_.failure.value().name;
    if (const auto evasion = try_correction(tree)) return refuse(*evasion + ", so its edits were dropped");
    keep_explanation(fmt::format("after step '{}' failed", failing));
    judge();
    return true;
  }

  /// Verifies the backport with `tree` and goes on from there, unless that gets past the failing step without
  /// passing it. Then it says how.
  std::optional<std::string> try_correction(const git::Oid& tree) {
    owed_.note(objects_, compared(*verification_), verification_->steps);
    const Candidate before = current_;
    current_.work = repair::add_correction(context_, picked_.work, situation_.sources, tree);
    current_.correction = tree;
    const Verification verification = verify_current();
    auto evasion = how_it_evades(verification);
    if (evasion) {
      current_ = before;
    } else {
      verification_ = verification;
    }
    return evasion;
  }

  [[nodiscard]] pick::Comparison compared(const Verification& verification) const {
    return {situation_.sources, objects_.tree_of(picked_.base), verification.tree};
  }

  [[nodiscard]] std::optional<std::string> how_it_evades(const Verification& verification) const {
    const StepResults& results = verification.steps;
    if (verification.has_failed()) return std::nullopt;
    const StepResult& failed = situation_.failure.value();
    const auto step = std::ranges::find_if(results, [&](const StepResult& one) {
      return one.kind == StepKind::verify && one.name == failed.name;
    });
    const bool is_verify_step = step != results.end();
    if (is_verify_step && step->status == StepStatus::skipped)
      return fmt::format("it removed the tests that step '{}' fails on", failed.name);
    const bool could_prove = failed.modified.empty() && !steps::first_doubtful(verification_->steps);
    // A step whose reports have what was owed may be deferred for other tests, such as one that needs a GPU.
    const bool has_reports =
        is_verify_step && failed.counts && step->counts && !steps::first_doubtful(results);
    if (is_verify_step && step->status == StepStatus::deferred && could_prove && !has_reports)
      return fmt::format("step '{}' is deferred on its result ({})", failed.name, step->detail);
    return owed_.unmet(objects_, compared(verification), results);
  }

  /// Tries what the command did for another target of the same change, which costs no attempt.
  bool reuse_correction() {
    const auto tree = repair::find_correction(context_, picked_.work, situation_.sources);
    if (!tree || guards_.refusal(objects_, objects_.tree_of(picked_.work.head), *tree)) return false;
    const auto before = verification_;
    const auto evasion = try_correction(*tree);
    if (!evasion && !verification_->has_failed() && !verification_->stop) return true;
    current_ = picked_;
    verification_ = before;
    return false;
  }

  /// The tree that the command leaves in a checkout of `start`, unless it fails or is refused.
  std::optional<git::Oid> ask_agent(const git::Oid& start) {
    situation_.work = current_.work;
    situation_.work.marked_tree = files_;
    const auto run = repair::run_agent(steps_.runner(), context_.policy.repair, guards_, start,
                                       repair::write_brief(context_, situation_));
    step_ = run.result;
    latest_words_ = run.explanation;
    situation_.refusal = run.result.status == StepStatus::passed ? std::nullopt : std::optional(run.result);
    is_hopeless_ = run.cannot_start;
    return situation_.refusal ? std::nullopt : std::optional(run.tree);
  }

  void keep_explanation(const std::string& occasion) {
    if (latest_words_.empty()) return;
    explanations_.push_back(latest_words_);
    situation_.explanations.push_back(
        fmt::format("Attempt {}, {}:\n{}", report_.attempts, occasion, latest_words_));
  }

  /// The brief asks an agent that finds the change impossible to say so and change nothing.
  bool refuse_unchanged() {
    is_hopeless_ = !latest_words_.empty();
    return refuse("it changed nothing");
  }

  bool refuse(const std::string& why) {
    step_.detail = why;
    situation_.refusal = step_;
    return false;
  }

  /// Notes what the latest verification fails on, and whether it is the best so far.
  void judge() {
    situation_.failure = failed_step(verification_->steps);
    const long rank =
        1 + std::count_if(verification_->steps.begin(), verification_->steps.end(),
                          [](const StepResult& step) { return step.status == StepStatus::passed; });
    if (rank < best_rank_) return;
    best_rank_ = rank;
    report_.best_attempt = current_.work.head;
    best_failure_ = situation_.failure;
  }

  /// Before a hand-off, the verify steps that can run here do, or the command would be held to nothing.
  Verification verify_current() {
    Verification verification = verify(objects_, context_.policy, options_, backport_.plan, current_, steps_);
    if (!options_.hand_off.empty() && !verification.stop && !verification.has_failed() &&
        !verification.awaits_generator())
      append(verification.steps, steps_.verify(current_.base, verification.head));
    return verification;
  }

  bool fails_on_target() {
    const StepResult& step = situation_.failure.value();
    if (has(sound_on_target_, std::pair(step.kind, step.name))) return false;
    sound_on_target_.emplace_back(step.kind, step.name);
    return steps_.fails_without_change(current_, step);
  }

  [[nodiscard]] std::optional<std::string> protected_conflict() const {
    for (const auto& conflict : current_.work.conflicts) {
      if (guards_.protects(conflict.path) && !guards_.leaves_out(conflict)) return conflict.path;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string why_not_the_change() const {
    return fmt::format("step '{}' also fails on {} without the change", situation_.failure->name,
                       context_.branch.name);
  }

  [[nodiscard]] std::string why_the_last_failed() const {
    return situation_.refusal ? situation_.refusal->detail
                              : fmt::format("step '{}' fails on its result ({})", situation_.failure->name,
                                            situation_.failure->detail);
  }

  [[nodiscard]] std::string attempts() const { return counted(report_.attempts, "attempt"); }

  /// The backport as it came. After a hand-off, the runners give the verdict on code that no agent wrote.
  [[nodiscard]] Repaired unchanged() const {
    Repaired repaired{*backport_.candidate, first_verification_, backport_.repair};
    if (repaired.verification && !options_.hand_off.empty() &&
        !has_repair(repaired.candidate.work.resolutions))
      std::erase_if(repaired.verification->steps,
                    [](const StepResult& step) { return step.kind == StepKind::verify; });
    return repaired;
  }

  Repaired finish() {
    if (verification_->stop) return give_up("once regenerated, its result holds nothing of the change");
    if (verification_->awaits_generator() && !options_.hand_off.empty() &&
        !context_.policy.repair.send_to_runners)
      return give_up("its result needs a generator on the runners, and `repair.send_to_runners` is off");
    std::erase_if(current_.steps, [](const StepResult& step) { return step.status == StepStatus::failed; });
    current_.steps.push_back({.name = "repair",
                              .kind = StepKind::repair,
                              .status = StepStatus::passed,
                              .detail = report_.attempts > 0  ? attempts()
                                        : current_.correction ? "as for another target"
                                                              : "no agent was needed"});
    const Strings& explanations = explanations_.size() > 1 ? situation_.explanations : explanations_;
    return {current_, verification_, Repair{report_.attempts, true, join(explanations, "\n\n")}};
  }

  Repaired give_up(const std::string& why) {
    Repaired repaired = unchanged();
    const std::string summary =
        report_.attempts == 0 ? "not tried: " + why : fmt::format("gave up after {}: {}", attempts(), why);
    const bool is_left_to_runners = repaired.verification && !repaired.verification->has_failed();
    if (best_failure_ && !is_left_to_runners) {
      repaired.failures.push_back(*best_failure_);
      repaired.failures.back().detail = "on the repair's best attempt, " + best_failure_->detail;
    }
    if (report_.attempts == 0 || is_left_to_runners) {
      repaired.candidate.warnings.push_back("repair " + summary);
    } else {
      repaired.failures.push_back({.name = "repair",
                                   .kind = StepKind::repair,
                                   .status = StepStatus::failed,
                                   .detail = summary,
                                   .log = step_.log,
                                   .tail = step_.tail});
    }
    repaired.report = report_;
    repaired.report->explanation = latest_words_;
    if (report_.best_attempt) {
      constexpr size_t longest_patch = 12'000;
      const std::string patch =
          context_.repo.run({{"diff-tree", "-r", "-p", "--binary", "--no-ext-diff", "--no-textconv",
                              picked_.base.hex(), report_.best_attempt->hex()}});
      if (patch.size() <= longest_patch) repaired.report->best_patch = patch;
    }
    // Whoever goes on from the best attempt takes it as their own work, which is not checked for this.
    if (best_rank_ > 0) {
      const git::Oid base = objects_.tree_of(picked_.base);
      const git::Oid best = objects_.tree_of(report_.best_attempt.value());
      for (const auto& concern :
           repair::find_weakened_tests(objects_, context_.branch, {situation_.sources, base, best},
                                       repair::repaired_paths(current_.work.resolutions)))
        repaired.candidate.warnings.push_back("in the best attempt, " + concern.detail);
    }
    return repaired;
  }

  const pick::Context& context_;
  git::Objects& objects_;
  const Options& options_;
  const Backport& backport_;
  LocalSteps& steps_;
  repair::Guards guards_;
  repair::Situation situation_;
  Candidate picked_;   ///< With the conflicts that are settled so far.
  Candidate current_;  ///< The same, and the latest correction of a failure.
  git::Oid files_;     ///< During a conflict, the files as the last attempt left them.
  std::optional<Verification> first_verification_;
  std::optional<Verification> verification_;
  StepResult step_;  ///< The command's latest run.
  repair::OwedCases owed_;
  Repair report_;
  long best_rank_ = 0;
  std::optional<StepResult> best_failure_;
  bool is_hopeless_ = false;  ///< Another run of the command would end as the last one did.
  Strings explanations_;      ///< Of the runs whose edits were kept, without their labels.
  std::string latest_words_;
  std::vector<std::pair<StepKind, std::string>> sound_on_target_;
};

}  // namespace

Repaired run_repair(const pick::Context& context, const Settings& settings, const Options& options,
                    const Backport& backport, LocalSteps& steps) {
  return RepairLoop(context, settings, options, backport, steps).run();
}

repair::Situation situation_of(const pick::Context& context, const Backport& backport) {
  const Candidate& candidate = backport.candidate.value();
  return {.sources = commits_of(backport.plan.sources),
          .work = candidate.work,
          .prerequisites = candidate.has_conflicts() ? commits_of(backport.remarks.lacking) : git::Oids(),
          .concerns = backport.remarks.concerns,
          .toolkit = steps::pinned_toolkit(context.repo.objects(), context.branch, candidate.base)};
}

repair::Guards guards_for(const git::Repository& repo, const policy::Policy& policy,
                          const Settings& settings) {
  const std::string own_path =
      settings.policy_file.empty()
          ? ""
          : fs::weakly_canonical(settings.policy_file).lexically_relative(repo.top()).string();
  return {policy.repair, own_path};
}

}  // namespace backhaul::backport
