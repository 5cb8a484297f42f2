#pragma once

#include "check/check.hpp"
#include "ci/intent.hpp"

namespace backhaul::ci {

/// Which part of the work this job does. With neither folder, all of it.
struct BotOptions {
  fs::path hand_off;  ///< Prepare the work there, and write nothing to the forge.
  fs::path publish;   ///< Publish the work that was prepared there.
  std::vector<fs::path> results;
  bool no_steps = false;
};

struct Outcome {
  Results results;
  std::optional<check::Check> check;
  Strings notices;
  /// Whether `results` are second tries, whose conflicts were reported the first time.
  bool retried = false;
  /// After preparing: whether the job that may write has anything to do.
  bool to_publish = false;
};

/// `backhaul bot`.
Outcome run_bot(git::Clone& clone, forge::Forge& forge, publish::Outbox& outbox, const Settings& settings,
                const Intent& intent, const BotOptions& bot);

}  // namespace backhaul::ci
