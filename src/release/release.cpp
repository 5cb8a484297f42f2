#include "release/release.hpp"

#include <fmt/format.h>

#include "backport/branch_status.hpp"
#include "backport/plan.hpp"
#include "backport/prove.hpp"
#include "backport/verify_branch.hpp"
#include "forge/failure.hpp"
#include "release/bump.hpp"
#include "release/notes.hpp"
#include "request/destination.hpp"
#include "versions/component.hpp"

namespace backhaul::release {
namespace {

using versions::Tagged;
using versions::Version;

/// Whether asking for `part` can give this version: `minor` gives 1.3.0, but never 1.3.1 or 1.3.0rc1.
bool can_follow(versions::Part part, const Version& version) {
  for (size_t at = static_cast<size_t>(part) + 1; at < version.numbers.size(); ++at) {
    if (version.numbers[at] != 0) return false;
  }
  return !version.is_pre_release();
}

/// One release on its way out.
class Releaser {
public:
  Releaser(backport::Pipeline& pipeline, const ReleaseRequest& request, report::ReleaseResult& report)
      : pipeline_(pipeline), request_(request), report_(report) {}

  void run() {
    const Version version = choose_version();
    report_.version = version.text;
    report_.latest = target_ == policy_.source && !version.is_pre_release() && !state_.is_surpassed(version);
    const auto tagged = state_.tag_of(version);
    const std::string name = tagged ? tagged->name : state_.tag_name(version);
    const git::Oid commit = tagged ? tagged->commit : tip_;
    if (!request_.since.empty()) since_ = tag_named(clone_, request_.since);
    std::optional<forge::Release> existing;
    if (is_online()) existing = forge_->find_release(name);
    if (tagged) {
      accept_tag(*tagged, existing);
    } else {
      if (is_online()) request::require_no_pushurl_fork(clone_);
      pass_gate(version);
    }
    const bool publishes = request_.publish && existing && existing->draft;
    const bool is_done = tagged && (existing || !is_online()) && !publishes;
    const std::optional<Proof> proof = is_done ? std::nullopt : prove_commit(commit);
    if (!is_done && !proof) return;
    if (!existing) write_notes(version, name, commit);
    if (existing && since_)
      result_.warnings.emplace_back("the release exists and keeps its notes, despite --since");
    result_.head = commit;
    if (is_done) result_.status = Status::present;
    publish::Outbox& outbox = pipeline_.outbox;
    if (!tagged) outbox.send({publish::CreateTag{name, commit, title_of(version) + "\n", *proof}});
    report_.tag = name;
    if (publishes) {
      existing = outbox.send({publish::PublishRelease{*existing, report_.latest, commit, *proof}})
                     .release.value_or(*existing);
    } else if (is_online() && !existing) {
      existing = outbox
                     .send({publish::CreateRelease{{name, title_of(version), report_.notes, !request_.publish,
                                                    version.is_pre_release(), report_.latest, target_},
                                                   commit,
                                                   *proof}})
                     .release;
    }
    if (outbox.is_dry_run())
      result_.warnings.emplace_back("this was a dry run: no tag was made and nothing was published");
    report_.url = existing ? existing->url : "";
    report_.draft = existing && existing->draft;
    report_.summary = summary_of(tagged.has_value());
  }

private:
  [[nodiscard]] std::string summary_of(bool was_tagged) const {
    const std::string& tag = report_.tag;
    if (result_.status == Status::present) {
      return fmt::format("{} is {} already", tag,
                         !is_online()    ? "tagged"
                         : report_.draft ? "drafted"
                                         : "released");
    }
    const bool would = pipeline_.outbox.is_dry_run();
    const char* tagging = would ? "would tag" : "tagged";
    if (!is_online()) return fmt::format("{} {} in this clone", tagging, tag);
    const char* releasing =
        request_.publish ? (would ? "would publish" : "published") : (would ? "would draft" : "drafted");
    return was_tagged ? fmt::format("{} the release of {}", releasing, tag)
                      : fmt::format("{} {} and {} its release", tagging, tag, releasing);
  }

  [[nodiscard]] std::string title_of(const Version& version) const {
    return fmt::format("{} {}", component_.name, version.text);
  }

  [[nodiscard]] bool is_online() const { return clone_.is_online(); }

  [[nodiscard]] std::string command(std::string_view name, std::string_view version) const {
    return fmt::format("backhaul {} {} {} --to {}", name, shell_quote(component_.name), version,
                       shell_quote(target_));
  }

  Version choose_version() {
    const auto named = versions::parse_version(request_.version);
    if (named && state_.tag_of(*named)) return *named;
    if (const auto& written = state_.written()) {
      if (request_.version.empty() || named == written) return *written;
      throw Error(ErrorKind::refused,
                  fmt::format("the files of {} say {} on {}", component_.name, written->text, target_),
                  fmt::format("Leave the version out to release that, or first run `{}`.",
                              command("bump", shell_quote(request_.version))));
    }
    return named ? *named : count_from_tags();
  }

  /// `patch`, or the first version of a line that has no release yet.
  std::string likely_request() {
    const std::string& line = state_.line();
    if (line.empty() || state_.last_tag([&](const Tagged& tag) { return tag.version.is_on(line); }))
      return "patch";
    Strings numbers = split(line, '.');
    if (numbers.size() < 3) numbers.resize(3, "0");
    return join(numbers, ".");
  }

  Version count_from_tags() {
    const auto part = versions::part_name.parse(request_.version);
    const auto is_on_line = [&](const Tagged& tag) { return tag.version.is_on(state_.line()); };
    // A rerun of `release NAME patch` must not count on from the tag that it made.
    const auto here = state_.last_tag([&](const Tagged& tag) {
      return tag.commit == tip_ && is_on_line(tag) && (!part || can_follow(*part, tag.version));
    });
    if (here) return here->version;
    if (!part) {
      throw Error(
          ErrorKind::usage,
          fmt::format("the version of {} comes from tags, so it has to be named", component_.name),
          fmt::format("Run `{}`, or give minor, major or a version.", command("release", likely_request())));
    }
    Version next = state_.resolve(request_.version);
    const auto last = state_.last_tag(is_on_line);
    if (last && is_online() && can_follow(*part, last->version)) require_finished(*last, next);
    return next;
  }

  /// Once the branch has moved, the same words could mean a rerun or the next release.
  void require_finished(const Tagged& last, const Version& next) {
    const auto its_release = forge_->find_release(last.name);
    const std::string finish = command("release", shell_quote(last.version.text));
    if (its_release && its_release->draft) {
      throw Error(ErrorKind::refused,
                  fmt::format("the release of {} is still a draft, and {} has moved on", last.name, target_),
                  fmt::format("Run `{} --publish` to finish it, or `{}` to make the next.", finish,
                              command("release", shell_quote(next.text))));
    }
    if (!its_release && last.annotated)
      result_.warnings.push_back(fmt::format("{} has no release; `{}` drafts one", last.name, finish));
  }

  /// Carries on from a tag that exists, if it is this branch's.
  void accept_tag(const Tagged& tag, const std::optional<forge::Release>& existing) {
    state_.require_on_line(tag.version);
    if (tag.commit == tip_) return;
    // A plain tag is not from an earlier run, so it is the bump that is missing.
    const bool is_done = !is_online() || (existing ? !existing->draft : !tag.annotated);
    if (!state_.is_on_branch(tag) || (is_done && request_.version.empty())) {
      throw Error(ErrorKind::refused,
                  fmt::format("{} is on {}, not on the tip of {}, and a tag is never moved", tag.name,
                              tag.commit.brief(), target_),
                  fmt::format("Take a new version, as with `{}`.",
                              command(state_.written() ? "bump" : "release", "patch")));
    }
    result_.warnings.push_back(
        fmt::format("{} has new commits since the tag {}; they are not in this release", target_, tag.name));
  }

  const history::BranchStatus& status() {
    if (!status_)
      status_ = target_ == policy_.source ? history::BranchStatus()
                                          : backport::branch_status(clone_, policy_, forge_, target_);
    return *status_;
  }

  void pass_gate(const Version& version) {
    state_.require_available(version);
    const bool narrowed = !request_.milestone.empty() && target_ != policy_.source;
    const history::BranchStatus gate =
        narrowed ? backport::branch_status(clone_, policy_, forge_, target_, request_.milestone) : status();
    append(result_.warnings, gate.warnings);
    Strings blockers;
    for (const auto& change : gate.blockers())
      blockers.push_back(
          fmt::format("{} ({})", change.change.reference(), history::state_name(change.state)));
    if (blockers.empty()) return;
    throw Error(
        ErrorKind::refused, fmt::format("{} is not ready: {}", target_, summarise(blockers, 10)),
        fmt::format("See `backhaul status {}`. Backport them, merge what is open, or use `backhaul exclude`.",
                    shell_quote(target_)));
  }

  /// CI that runs on pull requests alone has tested the tip if the one that landed it had the same files.
  void borrow_checks(Verification& verification) {
    const auto pull = forge_->pull_that_landed(verification.head.hex());
    if (!pull || !git::Oid::is_valid(pull->head_commit)) return;
    const git::Oid head(pull->head_commit);
    clone_.origin().fetch({head});
    if (clone_.objects().tree_of(head) != verification.tree) return;
    const auto checks = forge_->list_checks(head.hex());
    for (const auto& step : policy_.branch(target_).steps.verify) {
      const auto check = std::find_if(checks.begin(), checks.end(), [&](const forge::Check& run) {
        return equal_ignoring_case(run.name, step.check);
      });
      if (step.check.empty() || check == checks.end() || check->state != forge::Check::State::success)
        continue;
      for (auto& record : verification.steps) {
        if (record.name != step.name || record.status == StepStatus::passed) continue;
        record.status = StepStatus::passed;
        record.detail = fmt::format("on #{}, which has the same files", pull->number);
      }
    }
  }

  /// Runs the verify steps on a commit. Absent if one failed.
  std::optional<Proof> prove_commit(const git::Oid& commit) {
    Backport tested = backport::verify_commit(pipeline_, {.target = policy_.target(target_), .base = commit});
    if (tested.has_error()) throw Error(*tested.stop->error);
    Verification& verification = tested.verification.value();
    const policy::Steps steps = policy_.branch(target_).steps;
    if (tested.stop) result_.warnings.push_back(tested.stop->reason);
    if (!verification.has_failed() && is_online() && !backport::prove_release(steps, verification).proof)
      borrow_checks(verification);
    result_.steps = verification.steps;
    if (verification.has_failed()) {
      result_.status = Status::failed;
      result_.warnings.emplace_back("nothing was tagged");
      return std::nullopt;
    }
    // A step with `tests` runs a change's own tests, and a release is no change.
    std::erase_if(result_.steps, [&](const StepResult& result) {
      return std::ranges::any_of(steps.verify, [&](const policy::Step& step) {
        return step.name == result.name && !step.tests.empty() && result.status == StepStatus::skipped;
      });
    });
    if (result_.steps.empty() && !verification.steps.empty())
      result_.warnings.emplace_back(
          "it is untested: every verify step has `tests`, and so runs only for a backport");
    const backport::Proved proved = backport::prove_release(steps, verification);
    if (proved.proof) return proved.proof;
    throw Error(ErrorKind::refused, fmt::format("{} is not tested: {}", commit.brief(), proved.why_not),
                "Release from a machine that can run every step, or pass --no-steps if this commit was "
                "tested elsewhere.");
  }

  void write_notes(const Version& version, const std::string& name, const git::Oid& commit) {
    const auto previous = since_ ? since_ : state_.previous_release(version);
    const auto notes = collect_notes(clone_, forge_, component_, commit, previous, status().changes);
    const std::string comparison =
        is_online() && previous ? forge_->comparison_url(previous->name, name) : "";
    report_.previous_tag = previous ? previous->name : "";
    report_.notes =
        report::markdown_notes(notes, report_.previous_tag, comparison,
                               (is_online() ? forge_->capabilities() : forge::Capabilities()).max_notes);
  }

  backport::Pipeline& pipeline_;
  const ReleaseRequest& request_;
  report::ReleaseResult& report_;
  git::Clone& clone_ = pipeline_.clone;
  const policy::Policy& policy_ = pipeline_.policy;
  forge::Forge* forge_ = pipeline_.forge();
  Result& result_ = report_.result;
  std::string target_ = result_.target;
  git::Oid tip_ = result_.base.value();
  const policy::Component& component_ = versions::component_named(policy_, request_.component);
  versions::ComponentState state_{clone_.repo(), clone_.origin(), component_, policy_.branch(target_), tip_};
  std::optional<history::BranchStatus> status_;
  std::optional<Tagged> since_;
};

}  // namespace

report::ReleaseResult run_release(backport::Pipeline& pipeline, const ReleaseRequest& request) {
  git::Origin& origin = pipeline.clone.origin();
  versions::component_named(pipeline.policy, request.component);
  if (!request.version.empty()) versions::check_version_request(request.version);
  if (request.publish && !origin.is_online())
    throw Error(ErrorKind::usage, "--publish needs the forge", "Leave out --local or --publish.");
  const Strings targets = versioned_targets(origin, pipeline.policy, pipeline.options.targets,
                                            request.component, request.version);
  if (targets.size() > 1)
    throw Error(ErrorKind::usage, "`release` takes one branch at a time", "Give --to once.");

  report::ReleaseResult report{
      result_of(start(backport::plan_target(origin, pipeline.policy, {pipeline.policy.target(targets[0])}))),
      request.component};
  if (!report.result.can_proceed()) return report;
  if (const auto failure = catch_failure([&] { Releaser(pipeline, request, report).run(); })) {
    report.result.status = failure->status;
    report.result.error = failure->error;
  }
  return report;
}

}  // namespace backhaul::release
