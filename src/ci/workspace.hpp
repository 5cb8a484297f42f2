#pragma once

#include "ci/inputs.hpp"
#include "git/repository.hpp"
#include "model/options.hpp"

namespace backhaul::ci {

/// Commits as the inputs say or, where git knows no user, as GitHub Actions.
void choose_identity(git::Repository& repo, const Inputs& inputs);

/// Where the bot works: in the job's checkout or, if there is none, in a repository of its own that holds
/// only what gets fetched.
struct Workspace {
  Workspace(Settings given, const Inputs& inputs);

  Settings settings;
  std::optional<Scratch> scratch;
};

}  // namespace backhaul::ci
