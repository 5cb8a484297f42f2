#pragma once

#include "git/repository.hpp"

namespace backhaul::git {

struct NewCommit {
  Oid tree;
  Oid parent;
  std::string message;
  std::string author;  ///< As in `Commit`; empty for the user.
  bool signoff = false;
};

/// Writes a commit as the user, signed if their configuration says so. Moves no ref.
Oid write_commit(const Repository& repo, const NewCommit& commit);

/// `message` with one more line in its closing block of trailers, which is started if there is none.
std::string add_trailer(std::string_view message, std::string_view line);

}  // namespace backhaul::git
