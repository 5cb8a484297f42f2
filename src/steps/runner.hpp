#pragma once

#include "cuda/gpu.hpp"
#include "cuda/toolkit.hpp"
#include "model/step_result.hpp"
#include "policy/policy.hpp"
#include "runtime/observer.hpp"
#include "runtime/selection.hpp"
#include "util/secrets.hpp"
#include "workspace/cache.hpp"
#include "workspace/isolation.hpp"

namespace backhaul::steps {

struct RunnerOptions {
  Environment environment;  ///< The user's.
  Strings tokens;           ///< Kept from the steps and out of their logs.
  policy::ToolkitOptions toolkits;
  std::optional<policy::MatrixEntry> entry;
  fs::path logs;  ///< Where the logs of failed steps stay.
  /// Variables that count as secrets whatever they look like. Only a command that names a secret gets it.
  Strings secrets;
  workspace::Upstream upstream;
  /// The user's clone, if the steps' repository is another, temporary one.
  const git::Repository* clone = nullptr;
  std::string subject;  ///< What each line of progress starts with, such as `#4 to 1.x`.
};

/// What a command gets beyond what a step does.
struct Access {
  bool network = false;  ///< Even in a sandbox that has none.
  std::string input;
  std::function<void()> meanwhile;      ///< Called several times a second while it runs.
  bool is_for_comparison = false;       ///< Only how it ends matters, so its log is not kept.
  std::optional<Strings> tested_files;  ///< For a step that runs tests: those that the change edits.
};

/// Runs one branch's commands on one commit. The checkout, the toolkit and the GPUs are each looked for
/// when a step first needs them.
class Runner {
public:
  Runner(const git::Repository& repo, policy::Branch branch, const git::Oid& commit, RunnerOptions options);

  [[nodiscard]] const git::Repository& repo() const { return repo_; }
  [[nodiscard]] const policy::Branch& branch() const { return branch_; }
  [[nodiscard]] const std::string& subject() const { return options_.subject; }
  [[nodiscard]] const git::Oid& commit() const { return commit_; }
  [[nodiscard]] const Secrets& secrets() const { return secrets_; }
  workspace::Checkout& checkout();
  const workspace::BuildCache& cache();
  /// Carries on from another commit, dropping uncommitted changes.
  void move_to(const git::Oid& commit);
  /// Likewise, but also drops every file that a command left, ignored or not. Only the cache stays.
  void start_afresh(const git::Oid& commit);
  /// For code that nobody has reviewed: from here on, commands get a new copy of the cache, and copies of
  /// what the sandbox lets them write. None is kept.
  void use_copy_of_cache();

  /// What this machine lacks for the step, if anything.
  std::optional<std::string> obstacle(const policy::Step& step);

  struct Run {
    StepResult result;
    int exit_code = 0;
    bool started = false;  ///< One that ran is deferred too if it may have used the wrong code or toolkit.
    bool is_doubtful = false;  ///< Whether it may have, however it ended.
    std::string failure;       ///< How it failed, which is what the result's detail starts with.
    std::string tail;          ///< The end of its output, however it ended.
    workspace::Refusals refusals;

    /// Whether the shell said that a program is missing or not executable.
    [[nodiscard]] bool found_no_program() const { return exit_code == 126 || exit_code == 127; }
  };
  /// Runs a step, or defers it. `extra` is added to its environment.
  Run run(const policy::Step& step, StepKind kind, const Environment& extra = {}, const Access& access = {});
  /// The log of the latest command.
  [[nodiscard]] std::string last_output() const { return read_file(log_file()); }
  /// Keeps that log after the run, and names it in `result`.
  void keep_log(StepResult& result) const;
  /// The tree with what the command of `result` wrote, as `WorkFolder::written` chooses it. If that holds a
  /// secret, nothing is stored and `result` becomes a failure.
  std::optional<git::Oid> collect(StepResult& result, const Strings& forced = {}, const Globs& outputs = {});

private:
  const std::string& toolkit_version();
  const cuda::Search* toolkit_for(const policy::Step& step);
  /// The user's variables, with the policy's over them.
  [[nodiscard]] Environment variables_for(const policy::Step& step) const;
  /// What the driver shows to a program that the step starts.
  const cuda::Gpus& gpus_for(const policy::Step& step);
  Environment environment_for(const policy::Step& step, const workspace::UsersClone& clone);
  void follow_pin();
  /// A result that says where the step runs.
  StepResult describe(const policy::Step& step, StepKind kind);
  [[nodiscard]] fs::path log_file() const { return place_->path() / "step.log"; }

  const git::Repository& repo_;
  policy::Branch branch_;
  git::Oid commit_;
  RunnerOptions options_;
  Secrets secrets_;
  Strings secret_names_;  ///< The variables that a step gets only by naming them.
  workspace::Machine machine_;
  runtime::Releases asked_;  ///< By the matrix entry.
  runtime::Selection selection_;
  runtime::Observer observer_;
  std::optional<workspace::CheckoutPlace> place_;
  std::optional<workspace::Checkout> checkout_;
  bool is_fresh_ = true;  ///< No command has run in the checkout.
  std::string last_run_;
  int repeats_ = 0;  ///< Of `last_run_`.
  std::optional<workspace::BuildCache> cache_;
  bool copies_cache_ = false;
  std::optional<std::string> toolkit_version_;
  std::optional<cuda::Search> toolkit_;
  std::map<Environment, cuda::Gpus> gpus_;
};

/// The toolkit version that a branch asks for at a commit; empty if it names none.
std::string pinned_toolkit(const git::Objects& objects, const policy::Branch& branch, const git::Oid& commit);

}  // namespace backhaul::steps
