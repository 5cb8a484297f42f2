#pragma once

#include "git/origin.hpp"

namespace backhaul::git {

struct Tag {
  Oid object;  ///< The commit itself unless it is annotated.
  Oid commit;
};

using Tags = std::map<std::string, Tag>;

Tags local_tags(const Repository& repo);
/// The remote's tags or, offline, the clone's.
Tags list_tags(const Repository& repo, const Origin& origin);

/// Makes an annotated tag in the clone, signed if the user's configuration says so. It replaces none.
Tag create_tag(const Repository& repo, const std::string& name, const Oid& commit,
               const std::string& message);

}  // namespace backhaul::git
