#pragma once

#include <functional>

#include "model/result.hpp"
#include "pick/compose.hpp"
#include "pipeline/session.hpp"
#include "steps/runner.hpp"

namespace backhaul::pipeline {

enum class Prerequisites { ignore, find, include };
enum class Pause { never, unless_drafted, always };
enum class Stage { compose, generate };
inline constexpr Names<Stage, 2> stage_name{{"compose", "generate"}};

/// The options of the commands that make a change.
struct Options {
  Strings targets;
  bool dry_run = false;
  bool no_steps = false;
  bool draft = false;
  bool signoff = false;
  bool infer = true;
  bool allow_api_removal = false;
  bool install_toolkit = false;
  bool refresh = false;  ///< Rebuild an open pull request that no person has touched, if its target moved.
  bool queued = false;   ///< Wait for a prerequisite whose own backport is on its way.
  Prerequisites prerequisites = Prerequisites::find;
  Pause pause = Pause::never;
  fs::path hand_off;  ///< Write the work here, after `stop_after`, in place of publishing it.
  Stage stop_after = Stage::generate;
};

/// The work for one target on its way through the stages.
struct Job {
  Result result;
  std::string command = "pick";
  std::string title;
  std::string opening;  ///< The first words of the pull request's body, in Markdown.
  pick::Composition work;
  Globs regenerated;
  bool regenerate_all = false;
  bool by_label = false;
  bool by_person = false;               ///< A person settled a conflict in it.
  bool silent = false;                  ///< Its outcome is not for the source's comment.
  bool announced = false;               ///< That comment has its outcome as it stands.
  std::optional<PullRequest> existing;  ///< The open pull request that it rebuilds.
  /// When its pull request was published, if checks on that are still to be waited for.
  std::optional<std::chrono::steady_clock::time_point> awaiting_since;

  /// Whether it has a change to carry on with.
  [[nodiscard]] bool is_live() const {
    return result.status == Status::clean || result.status == Status::resolved;
  }
  void end(Status status, const std::string& warning);
};

using Jobs = std::vector<Job>;

/// Runs a stage for one job. A failure ends that job alone, so that targets stay independent.
void guard(Job& job, const std::function<void()>& stage);

pick::Context context_of(Session& session, const Options& options, const Job& job);
steps::Setting step_setting(Session& session, const Options& options);

/// The source pull requests that were read from GitHub.
std::vector<PullRequest> source_pulls(const Job& job);

}  // namespace backhaul::pipeline
