#pragma once

#include "history/divergence.hpp"
#include "history/records.hpp"

namespace backhaul::history {

/// Whether `part` is something, and at least this share of `whole`.
inline bool at_least(size_t percent, size_t part, size_t whole) {
  return part > 0 && part * 100 >= whole * percent;
}

/// What ties a commit of the branch to a change of the source, weakest first.
enum class Link {
  lines,      ///< Changed lines alone.
  reference,  ///< It names the change or has its title, and shares lines with it.
  ancestry,   ///< It is the change, or merged it.
  patch,      ///< It changes exactly the same lines.
  citation,   ///< A `cherry picked from` line, or the record in a pull request that backhaul opened.
};

/// What one commit of the branch has in common with a change, in distinct lines.
struct Overlap {
  size_t placed = 0;     ///< Those that stand beside the same neighbours.
  size_t own = 0;        ///< Those of them that no other change of the source has.
  size_t own_added = 0;  ///< Those of them that are added. Any rewrite removes the same old lines.

  /// Whether that is too much for chance, if the change and the commit are of these sizes.
  [[nodiscard]] bool is_telling(size_t change_size, size_t commit_size) const;
};

/// The commits of the branch that may be a change's backport, by their places in its log.
struct Match {
  std::vector<size_t> backports;  ///< The best first.
  Link link = Link::lines;        ///< That of the best.
  /// Whether the best says that it is the backport. Only then may it have adapted the change, and not be
  /// other work on the same lines.
  bool is_declared = false;
  bool has_own_line = false;           ///< Whether they have a line that no other change has.
  std::optional<size_t> reverted_by;   ///< It reverts a commit that would otherwise be among them.
  std::optional<size_t> mentioned_by;  ///< It names the change and has none of it.

  /// With no line of its own, the change may only resemble another one, whose backports these are.
  [[nodiscard]] bool only_resembles() const { return link == Link::lines && !has_own_line; }
};

/// Proposes backports for the source's changes, and decides nothing. Each takes time in proportion to its
/// own lines.
class Matcher {
public:
  /// It can answer for the changes that `divergence` has read for.
  Matcher(Divergence& divergence, const Records& records);

  /// `change` is the first with its patch.
  Match propose(size_t change);
  /// What a commit of the branch says or shows of a change, before lines are compared.
  [[nodiscard]] std::optional<Link> claim(size_t change, size_t commit) const;
  /// Whether a commit or a merged pull request cites this very change, and not another with its patch.
  [[nodiscard]] bool is_cited(size_t change) const { return cited_.contains(change); }

private:
  void add_claim(size_t change, size_t commit, Link link);
  void read_claims();
  void read_citations(const Records& records);
  [[nodiscard]] std::map<size_t, Overlap> overlaps(size_t change) const;
  [[nodiscard]] std::set<size_t> made_in_place(std::span<const Line> run, bool is_own) const;
  std::optional<Link> link_of(size_t change, size_t commit, const Overlap& overlap);
  [[nodiscard]] bool is_of_other_version(size_t change, size_t commit) const;

  Divergence& both_;
  std::vector<LogEntry>& source_;
  std::vector<LogEntry>& branch_;
  LineIndex branch_places_;
  std::vector<std::map<size_t, Link>> claims_;
  std::set<size_t> cited_;
};

}  // namespace backhaul::history
