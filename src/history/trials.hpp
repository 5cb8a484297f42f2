#pragma once

#include "history/comparison.hpp"
#include "history/lines.hpp"

namespace backhaul::history {

/// Picks that are only tried, and store nothing but objects. Each throws if it cannot be tried here.
class Trials {
public:
  explicit Trials(pick::Context context);

  /// git's merge under the path rules, after inference has settled what it can.
  const pick::Attempt& pick(const git::Oid& commit, const git::Oid& onto);
  /// Whether a path rule or a merge driver leaves out what matters of the commit.
  bool drops_substance(const git::Oid& commit, const git::Oid& onto);

private:
  pick::Context context_;
  std::map<std::pair<git::Oid, git::Oid>, pick::Attempt> picked_;
};

/// What a merge would still do to one file.
struct Remainder {
  Lines clean;      ///< The lines that it changes outside conflicts.
  Lines contested;  ///< Within conflicts, what turns the target's side into the source's.
  bool conflicts = false;
};

/// Merges the edit from `base` to `source` into `target`. It runs no git, so it can be asked of every file.
Remainder remainder_of(Hash file, std::string_view base, std::string_view target, std::string_view source);

}  // namespace backhaul::history
