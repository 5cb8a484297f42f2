#pragma once

#include "history/comparison.hpp"
#include "model/change.hpp"

namespace backhaul::history {

/// A first look at one change, which reads only the messages of commits that are newer than it, and its files
/// at the tips. It never gives a verdict: it says whether there is any reason to read the history since the
/// branches parted. For a change that has just landed there rarely is, and then nothing is fetched.
class Glance {
public:
  explicit Glance(const Comparison& comparison) : comparison_(comparison) {}

  /// Whether a commit of the branch names the change, or the branch has some of the lines that it adds.
  bool branch_may_have(const Change& change);
  /// Whether the change, or a later one of the source, may be a revert, a re-land or a fix of the other.
  bool source_may_revise(const Change& change, const git::Oid& source_tip);
  /// Deepens a shallow clone for both questions with one fetch.
  void fetch_newer(const Change& change, const git::Oids& tips);

private:
  /// The commits of `tip` that are no older than the change, and their parents. Those whose parents a shallow
  /// clone lacks are added to `cut_off`.
  std::vector<const git::Commit*> newer_commits(const Change& change, const git::Oid& tip,
                                                git::Oids& cut_off);
  bool look_at_branch(const Change& change);
  bool look_at_source(const Change& change, const git::Oid& source_tip);
  const git::Commit& commit(const git::Oid& id);

  const Comparison& comparison_;
  std::map<git::Oid, git::Commit> commits_;
  std::map<git::Oids, bool> on_branch_;
  std::map<git::Oids, bool> on_source_;
};

}  // namespace backhaul::history
