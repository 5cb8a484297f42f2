#pragma once

#include "forge/site.hpp"
#include "git/origin.hpp"
#include "policy/policy.hpp"
#include "setup/doctor.hpp"

namespace backhaul::setup {

/// What a repository's workflows are compared with.
struct Installation {
  const git::Repository& repo;
  git::Origin& origin;
  const policy::Policy& policy;
  std::optional<forge::Site> site;  ///< Absent with --local.
  bool is_gitea = false;
  bool prefers_working_tree = false;  ///< The user is checking files that are not merged yet.
};

/// Finds what would make the bot's workflow fail, or never start. Throws a policy error if one is not YAML.
void examine_workflows(const Installation& here, Findings& findings);

}  // namespace backhaul::setup
