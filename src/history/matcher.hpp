#pragma once

#include <unordered_map>

#include "history/records.hpp"
#include "history/tip.hpp"

namespace backhaul::history {

/// Whether `part` is something, and at least this share of `whole`.
inline bool at_least(size_t percent, size_t part, size_t whole) {
  return part > 0 && part * 100 >= whole * percent;
}

/// What ties a commit of the branch to a change of the source, weakest first.
enum class Link {
  lines,      ///< Changed lines alone.
  reference,  ///< It names the change or has its title, and shares lines with it.
  patch,      ///< It changes exactly the same lines.
  citation,   ///< A `cherry picked from` line, or the record in a pull request that backhaul opened.
};

/// What a branch holds of one change. Numbers of landings are the branch's.
struct Match {
  std::vector<size_t> holders;  ///< The best first. Empty if nothing on the branch brought it.
  Link link = Link::lines;
  /// Whether the best holder cites the change or calls itself its backport. Only then is it believed to have
  /// adapted the change, and not to be other work on the same lines.
  bool is_declared = false;
  size_t shared = 0;   ///< How many of its distinct lines the holders changed too.
  Strings incomplete;  ///< The files in which some of it is missing.
  std::optional<size_t> reverted_by;
  std::optional<size_t> mentioned_by;  ///< A landing that names it and has none of it.
};

/// Finds the source's changes on a branch. Each takes time in proportion to its own lines.
class Matcher {
public:
  /// It can answer for the changes that `divergence` has read for.
  Matcher(const Comparison& comparison, Divergence& divergence, const std::vector<MergedBackport>& merged);

  /// A change that landed twice has one match.
  const Match& find(size_t change);
  /// Whether a commit or a merged pull request cites this very landing.
  [[nodiscard]] bool is_cited(size_t change) const { return cited_.contains(change); }
  /// Whether the branch's files read as a change would leave them, although no commit brought it.
  bool is_there_anyway(size_t change);
  /// Whether the branch has the code that a change edits.
  bool has_code_of(size_t change);
  /// Whether the source still has some of a change that it says it reverted.
  bool outlives_revert(size_t change);
  /// The files in which the source neither made nor has most of what a landing of the branch did.
  std::vector<const FileEdit*> lacking_on_source(size_t landing);

private:
  /// What one landing of the branch has in common with the change.
  struct Overlap {
    size_t placed = 0;     ///< Lines that stand beside the same neighbours.
    size_t own = 0;        ///< Those of them that no other change of the source has.
    size_t own_added = 0;  ///< Those of them that are added. Any rewrite removes the same old lines.
  };

  enum class Copies { any, every };

  [[nodiscard]] size_t first_landing(size_t change) const { return source_[change].repeats.value_or(change); }
  void add_claim(size_t change, size_t holder, Link link);
  void read_claims();
  void read_citations(const std::vector<MergedBackport>& merged);
  [[nodiscard]] bool lacks_amendment(const Landing& amended, const Landing& first, size_t holder) const;
  [[nodiscard]] bool holds_other_version(size_t change, size_t holder) const;
  Match match(size_t change);
  std::optional<Link> link_so_far(size_t change, size_t holder, const Overlap& overlap);
  [[nodiscard]] std::map<size_t, Overlap> overlaps(size_t change) const;
  [[nodiscard]] std::set<size_t> holders_in_place(std::span<const Line> run, bool is_own) const;
  [[nodiscard]] size_t times_made(Hash key, const std::vector<size_t>& holders) const;
  [[nodiscard]] size_t count_shared(const Landing& change, const std::vector<size_t>& holders) const;
  std::optional<Link> link_of(size_t change, size_t holder, const Overlap& overlap);
  bool is_short_of_copies(const Landing& change);
  [[nodiscard]] bool is_superseded(Hash key, size_t change) const;
  void note_undoing(size_t change, Match& match);
  [[nodiscard]] bool cancels_out(Hash key, size_t change, const std::vector<size_t>& holders) const;
  size_t count_missing(size_t change, const FileEdit& edit, const std::vector<size_t>& holders,
                       Copies copies);
  [[nodiscard]] bool follows_earlier_undoing(size_t change, size_t landing) const;
  [[nodiscard]] size_t adapted_lines(const FileEdit& edit, const std::vector<size_t>& holders) const;
  size_t rewritten_lines(size_t change, const FileEdit& edit, const std::vector<size_t>& holders);
  bool is_complete(size_t change, const FileEdit& edit, const Match& match);

  Divergence& divergence_;
  std::vector<Landing>& source_;
  std::vector<Landing>& branch_;
  const policy::Branch& rules_;
  Tip source_tip_;
  Tip branch_tip_;
  LineIndex source_keys_;
  LineIndex branch_keys_;
  LineIndex branch_places_;
  std::vector<std::map<size_t, Link>> claims_;  ///< For each change, the landings that say they hold it.
  std::set<size_t> cited_;
  std::map<size_t, Match> matches_;
};

}  // namespace backhaul::history
