#pragma once

#include <optional>
#include <string>

#include "util/environment.hpp"
#include "util/text.hpp"

namespace backhaul::github {

/// Which repository on which GitHub, and as whom.
struct Site {
  std::string repository;  ///< OWNER/NAME
  std::string api;
  std::string graphql;
  std::string web;  ///< Where its pages and its git are served.
  std::string token;

  [[nodiscard]] std::string owner() const { return repository.substr(0, repository.find('/')); }
};

struct RemoteUrl {
  std::string web;  ///< `https://host`, for an ssh remote too; empty for a path.
  std::string repository;
};

/// Reads a git URL in any of its spellings. Empty members are what it does not tell.
RemoteUrl parse_remote_url(std::string_view url);

/// Applies the order of precedence in docs/commands.md. `repository` is `--repo`, or empty.
/// Throws a usage error rather than assume a host.
Site locate(const std::string& repository, const RemoteUrl& remote, const Environment& environment);

/// The tokens in the environment, for keeping them out of logs and steps.
Strings tokens_in(const Environment& environment);

}  // namespace backhaul::github
