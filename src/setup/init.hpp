#pragma once

#include "git/clone.hpp"

namespace backhaul::setup {

struct InitOptions {
  std::string action;  ///< OWNER/NAME of the repository that holds backhaul's action; empty for this build's.
  std::string folder = ".github";  ///< .gitea or .forgejo on those forges, where `action` may be a URL.
  bool three_jobs = false;
  bool force = false;
  bool dry_run = false;
};

struct Initialised {
  std::map<std::string, std::string> files;  ///< Their text, by their path in the working tree.
  std::string policy_path;
  Strings branches;
  Strings imported;
  Strings notes;
};

/// `backhaul init`. It writes both files or, if either exists and `force` is not set, refuses.
Initialised initialise(git::Clone& clone, InitOptions options);

}  // namespace backhaul::setup
