#pragma once

#include "forge/forge.hpp"
#include "git/repository.hpp"

namespace backhaul::forge {

/// How a clone's git remotes relate to the repositories of a forge.

/// The URL of a remote, which may also be given as a URL. An ssh alias is resolved as ssh does.
RemoteUrl url_of(const git::Repository& repo, const std::string& remote);

/// The first remote that leads to `repository`; empty if none does.
std::string remote_for(const git::Repository& repo, const std::string& repository);

/// `named`, or else the remote that leads to `repository`, the only remote, or origin. Either may be empty.
/// Throws a usage error if the clone lacks it, unless none was named and `may_be_missing`.
std::string choose_remote(const git::Repository& repo, const std::string& named,
                          const std::string& repository, bool may_be_missing);

/// Throws a usage error if the remote leads to another repository than the forge's. Branches and tags would
/// then go to one repository, and pull requests and releases to the other.
void require_same_repository(const git::Repository& repo, const std::string& remote, Forge& forge);

/// Lets git use the site's token, where none of the user's credential helpers has a password.
void lend_token_to_git(git::Repository& repo, const Site& site);

/// The certificates of a private CA, if git's settings or the environment name any. git does not read all of
/// those variables, so this tells it too.
std::string share_private_ca(git::Repository& repo, const Site& site);

/// A remote can fetch from the project and, by its `pushurl`, push to a person's fork. This adds that fork
/// as a remote for this run and returns its name, or nothing if there is no such fork.
std::string add_pushurl_fork(git::Repository& repo, const std::string& remote);

}  // namespace backhaul::forge
