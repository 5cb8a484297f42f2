#pragma once

#include "ci/inputs.hpp"

namespace backhaul::bot {

/// Commits as the inputs say or, where git knows no user, as GitHub Actions.
void choose_identity(pipeline::Session& session, const Inputs& inputs);

/// A session in the job's checkout or, if there is none, in a repository of the bot's own that holds only
/// what gets fetched.
class Workspace {
public:
  Workspace(pipeline::Settings settings, const Inputs& inputs, Progress& progress);

  pipeline::Session& session() { return *session_; }

private:
  std::optional<Scratch> scratch_;
  std::optional<pipeline::Session> session_;
};

}  // namespace backhaul::bot
