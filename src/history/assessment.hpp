#pragma once

#include "history/matcher.hpp"
#include "model/status.hpp"

namespace backhaul::history {

inline constexpr const char* it_is_empty = "it is empty: it changes no file";

/// What a pick of one commit would do.
struct Trial {
  Strings conflicts;
  Strings changed;  ///< The other files that it would change.
  bool changes_nothing = false;
  bool is_ruled_out = false;     ///< Path rules drop something from each of its files.
  bool drops_substance = false;  ///< A path rule or merge driver leaves out what matters of it.
};

/// Tries a pick, and stores nothing but objects. Absent if it cannot be tried here.
using TryPick = std::function<std::optional<Trial>(const git::Oid& commit, const git::Oid& onto)>;

/// The rules that give each change its state.
class Assessment {
public:
  /// Whether to try a pick of each change that is owed. A caller that goes on to pick them need not.
  enum class Owed { try_picks, leave };

  Assessment(const Comparison& comparison, Divergence& divergence, Matcher& matcher, const Records& records,
             const TryPick& try_pick)
      : comparison_(comparison),
        divergence_(divergence),
        source_(divergence.source.landings),
        branch_(divergence.branch.landings),
        matcher_(matcher),
        records_(records),
        try_pick_(try_pick) {}

  /// `changes` holds all that is related to any of them.
  std::map<size_t, ChangeStatus> judge(const std::set<size_t>& changes, Owed owed);

private:
  void find_request(size_t at);
  void find_state(size_t at, Owed owed);
  void judge_held(size_t at, const Match& match);
  [[nodiscard]] Strings find_unconfirmed(const Landing& landing, const Match& match) const;
  bool is_there_anyway(size_t at);
  void judge_missing(size_t at, const Match& match, Owed owed);
  void try_owed(size_t at);
  void note_follow_ups(size_t at);
  void advise(size_t at);

  [[nodiscard]] bool is_held(size_t at) const { return !matcher_.find(at).holders.empty(); }
  [[nodiscard]] bool is_withdrawn(size_t at) const;
  [[nodiscard]] bool has_nothing_to_revert(size_t at) const;
  [[nodiscard]] std::vector<size_t> landings_of_patch(size_t at) const;
  /// Empty unless the policy excludes it.
  [[nodiscard]] std::string why_excluded(size_t at) const;
  [[nodiscard]] size_t landing_to_backport(size_t at) const;
  [[nodiscard]] bool is_shaped_by_rules(const Landing& landing) const;
  [[nodiscard]] std::string describe_match(const Match& match, const Landing& landing) const;
  [[nodiscard]] std::string name_of(size_t at) const { return source_[at].change.reference(); }
  [[nodiscard]] std::vector<size_t> relands_of(size_t at) const;
  void say(size_t at, const std::string& evidence);
  void leave_out(size_t at, Reason reason, const std::string& evidence);

  const Comparison& comparison_;
  Divergence& divergence_;
  const std::vector<Landing>& source_;
  const std::vector<Landing>& branch_;
  Matcher& matcher_;
  const Records& records_;
  const TryPick& try_pick_;
  std::map<size_t, ChangeStatus> statuses_;
  std::map<size_t, std::string> requests_;  ///< Why the branch needs a change, or may need it.
  std::multimap<size_t, size_t> relands_;   ///< From the first landing of a patch.
};

}  // namespace backhaul::history
