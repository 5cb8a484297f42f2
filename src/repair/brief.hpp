#pragma once

#include "model/concern.hpp"
#include "model/step_result.hpp"
#include "pick/compose.hpp"

namespace backhaul::repair {

/// Where a backport stands. It has nothing from the forge, whose titles and comments strangers can edit.
struct Situation {
  git::Oids sources;  ///< All the commits of the backport, oldest first.
  Composition work;   ///< After a stop, its `marked_tree` has the files of the checkout.
  git::Oids prerequisites;
  Concerns concerns;
  std::string toolkit;                ///< The CUDA version that the branch asks for, if any.
  std::optional<StepResult> failure;  ///< The step that fails on the files as they are.
  std::optional<StepResult> refusal;  ///< Why the last run of the command was not accepted.
  Strings explanations;  ///< What the earlier runs said of the edits that were kept, each under a label.
  int attempt = 0;       ///< From 1; 0 for a paused backport, which a person or their own agent finishes.
};

/// The Markdown that tells an agent or a person what to do, and all that backhaul knows about it.
std::string write_brief(const pick::Context& context, const Situation& situation);

}  // namespace backhaul::repair
