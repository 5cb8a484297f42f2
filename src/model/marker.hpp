#pragma once

#include <functional>

#include "model/pull_request.hpp"
#include "util/names.hpp"

namespace backhaul {

/// The command that made a pull request. `unknown` is one of a later release.
enum class Operation { pick, regen, sync, bump, cut, exclude, retire, revert, unknown };
inline constexpr Names<Operation, 9> operation_name{
    {"pick", "regen", "sync", "bump", "cut", "exclude", "retire", "revert", "unknown"}};

/// What backhaul records, invisibly, at the end of each pull request that it opens. Later releases must
/// go on reading it: see docs/formats.md.
struct Marker {
  Operation operation = Operation::pick;
  std::string target;
  std::vector<long> prs;
  Strings commits;
  std::string base;
  std::string head;             ///< What backhaul pushed. Any other head is a person's.
  bool by_person = false;       ///< A person settled a conflict in `head`, so it cannot be made again.
  bool unfinished = false;      ///< It is a draft for a reason that another run may remove.
  bool needs_metadata = false;  ///< Labels and the rest are still to be set.
  bool needs_review = false;    ///< Conflicts were settled in it.
  bool auto_merge = false;      ///< Auto-merge is among what is still to be set.
  bool signoff = false;         ///< Its commits are signed off, which a rebuild must not undo.
  bool had_auto_merge = false;  ///< backhaul turned it on and not off again. If it is off, a person did that.
  Strings unpicked;             ///< Those of `commits` that a conflict draft lacks.
};

std::optional<Marker> read_marker(std::string_view body);
/// `body` with this marker in place of any that it had.
std::string with_marker(std::string_view body, const Marker& marker);

/// A body of opening words and backhaul's own block: `details`, between a hidden comment and the marker.
std::string make_body(std::string_view opening, std::string_view details, const Marker& marker);
/// `body` with what `rewrite` makes of its `details`. A body without such a block stays as it is.
std::string with_details(std::string_view body, const std::function<std::string(std::string_view)>& rewrite);
/// `fresh`, a body from `make_body`, with what people wrote before and after the block of `old`.
std::string keep_edits(std::string_view old, std::string_view fresh);

/// The pull requests that a pull request says it backports, by its marker or, as other tools and people
/// write it, by a line that opens with `Backport of #123`.
std::vector<long> backported_pulls(const PullRequest& pull);

/// Whether `pull` is still exactly what backhaul made, so that rebuilding it loses nobody's work.
bool is_untouched(const PullRequest& pull);

}  // namespace backhaul
