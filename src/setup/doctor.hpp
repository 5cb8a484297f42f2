#pragma once

#include "pipeline/session.hpp"

namespace backhaul::setup {

enum class Health { ok, warning, problem };
inline constexpr Names<Health, 3> health_name{{"ok", "warning", "problem"}};

struct Finding {
  std::string topic;
  Health health = Health::ok;
  std::string message;
  std::string remedy;
};

using Findings = std::vector<Finding>;

/// `backhaul doctor`. It changes nothing. A policy that cannot be read is an error, as everywhere.
Findings examine(pipeline::Session& session);

/// The parts of it that ask GitHub.
void examine_token(pipeline::Session& session, Findings& findings);
void examine_labels(pipeline::Session& session, Findings& findings);

}  // namespace backhaul::setup
