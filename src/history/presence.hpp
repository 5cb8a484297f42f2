#pragma once

#include "history/matcher.hpp"
#include "history/trials.hpp"
#include "model/finding.hpp"

namespace backhaul::history {

/// What the branch's files lack of a change.
struct Lack {
  enum class Kind {
    all,
    part,
    substance,  ///< It was picked, but a path rule or a merge driver leaves out what matters of it.
    markers,    ///< It was merged with its conflicts unsettled.
  };

  Kind kind = Kind::all;
  Strings paths;
};

/// What a branch has of one change.
struct Presence : Match {
  /// Clear if the branch has the change. `backports` is empty if it lacks all, or has it without them.
  Finding<Lack> lack = Finding<Lack>::found({});
  size_t shared = 0;                 ///< How many of its distinct lines the backports changed too.
  std::optional<size_t> dropped_by;  ///< A merge that has it in its history and not in its files.
};

/// What a trial merge onto a backport shows of the lines of one file that the backport did not change.
struct Shortfall {
  size_t clean = 0;      ///< Those that git would now change without a conflict.
  size_t contested = 0;  ///< Those that are in conflicts.
  size_t replacing = 0;  ///< The backport's own lines in the file, if one of them is in a conflict too.

  enum class Meaning { nothing_lacks, left_out_of_conflict, missing };
  [[nodiscard]] Meaning meaning(bool is_declared) const;
};

/// The one place that decides whether a branch has a change. The matcher proposes backports, and their lines
/// and trial picks decide.
class Presences {
public:
  Presences(const Comparison& comparison, Divergence& divergence, const Records& records, Trials& trials)
      : comparison_(comparison),
        both_(divergence),
        records_(records),
        trials_(trials),
        matcher_(both_, records) {}

  /// Changes with the same patch get one answer.
  const Presence& of(size_t change);
  /// The same for a change that is asked for, which is worth a trial pick onto the tip: the files may have
  /// what no commit is known to have brought. Unless `is_thorough`, only if they show its new lines.
  Presence of_requested(size_t change, bool is_thorough);

  const pick::Attempt& pick_onto_tip(size_t change) {
    return trials_.pick(source_[change].id(), comparison_.base);
  }
  [[nodiscard]] bool is_cited(size_t change) const { return matcher_.is_cited(change); }
  /// The files in which a commit of the branch added conflict markers that are still there.
  Strings markers_left_by(size_t commit);

private:
  std::optional<Lack> find_lack(size_t change, Presence& presence);
  bool is_landed_again(size_t change, const FileEdit& edit);
  std::optional<size_t> replaced_by(size_t change, const FileEdit& edit, const Line& line);
  Strings find_undone(size_t change, Presence& presence);
  bool has_followed(const FileEdit& edit);
  bool applies_again(size_t change, const FileEdit& edit, const Match& match);
  [[nodiscard]] bool is_earlier_work(size_t commit, size_t change, const Line& line) const;
  [[nodiscard]] bool reverts_backport(size_t commit, size_t change) const;
  Strings find_not_brought(size_t change, const Presence& presence);
  Lines unmade_lines(size_t change, const FileEdit& edit, const Match& match);
  [[nodiscard]] Remainder try_file(const FileEdit& edit, const git::Oid& onto) const;
  [[nodiscard]] size_t count_replacing(const FileEdit& edit, const Remainder& rest, const Match& match) const;
  [[nodiscard]] bool is_reviewed(size_t change, const Match& match) const;
  [[nodiscard]] bool brings_substance(size_t change, const Match& match) const;

  const Comparison& comparison_;
  Divergence& both_;
  const Records& records_;
  Trials& trials_;
  Matcher matcher_;
  std::vector<LogEntry>& source_ = both_.source.entries;
  std::vector<LogEntry>& branch_ = both_.branch.entries;
  std::map<size_t, Presence> known_;
  std::map<const FileEdit*, bool> landed_again_;
};

}  // namespace backhaul::history
