#pragma once

#include <functional>

#include "git/origin.hpp"

namespace backhaul::backport {

/// `name`, or a variant of it if git could not store it beside `taken`, as with `a/b` beside `a`.
std::string storable_name(const std::string& name, const std::map<std::string, git::Oid>& taken);

enum class Author { backhaul, person };

/// Points a local branch at `head` and returns what it then holds, which is its earlier commit if that
/// has the same content. Refuses a branch that is checked out or that backhaul was not the last to move,
/// unless it is at one of `replaceable`.
git::Oid keep_locally(const git::Repository& repo, const std::string& branch, const git::Oid& base,
                      const git::Oid& head, Author author, const git::Oids& replaceable = {});

struct Push {
  std::string branch;
  git::Oid base;
  git::Oid head;
  /// Asked before another commit is replaced.
  std::function<bool(const git::Oid&)> may_replace;
};

/// Pushes under a lease and returns what the branch then holds: `head`, or a commit with the same
/// content on the same base that an earlier or concurrent run pushed.
git::Oid push_branch(const git::Repository& repo, git::Origin& destination, const Push& push);

}  // namespace backhaul::backport
