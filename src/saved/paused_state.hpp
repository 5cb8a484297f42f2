#pragma once

#include "model/backport.hpp"
#include "model/options.hpp"

namespace backhaul::saved {

/// All that `continue` needs, as it was when the backport paused.
struct PausedState {
  Plan plan;  ///< Without its title and its sources' pull requests, which are read from the forge again.
  Candidate candidate;
  Options options;
  policy::File policy;
  Settings settings;    ///< Only `local`, `remote`, `repository`, `forge` and `downstream_repo`.
  git::Oids published;  ///< The heads that runs from this pause went on to publish.
};

void save_paused(const fs::path& file, const PausedState& state);
PausedState load_paused(const fs::path& file);

}  // namespace backhaul::saved
