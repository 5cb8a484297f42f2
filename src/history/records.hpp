#pragma once

#include <functional>

#include "forge/forge.hpp"
#include "history/comparison.hpp"
#include "history/history.hpp"

namespace backhaul::history {

/// A merged pull request that says for certain which changes it backports.
struct MergedBackport {
  std::string merge_commit;
  std::set<size_t> changes;
};

/// What the forge knows of the source's landings, by their numbers. Offline it is all empty.
struct Records {
  struct OpenBackport {
    long number = 0;
    std::string how_to_view;
    std::string how_to_close;
  };

  bool are_known = false;
  std::map<size_t, std::string> labels;
  std::map<size_t, OpenBackport> open_backports;
  std::map<size_t, std::string> closed_backports;  ///< What became of the last one, in words.
  std::map<size_t, std::string>
      merged_drafts;  ///< Which commits a conflict draft was merged without, in words.
  std::vector<MergedBackport> merged_backports;
  Strings warnings;
};

/// `merged` means whole, and counts for more than another backport that was closed.
enum class PastBackport { none, closed, merged };

/// How history reaches the forge.
struct ForgeAccess {
  forge::Forge& forge;
  /// Whether a pull request is from the project's own people or branches, so that its word counts.
  std::function<bool(const PullRequest&)> is_trusted;
  /// The commits that a merged pull request landed. Throws a refusal if that is in doubt.
  std::function<git::Oids(const PullRequest&)> landed_commits;
};

/// Ties what the forge knows to the landings of the source. It asks each question once.
class RecordReader {
public:
  /// Whether to ask the forge about each pull request that no subject names, such as a rebased one.
  enum class Unnamed { ask, leave };

  RecordReader(const Comparison& comparison, ForgeAccess access)
      : comparison_(comparison), access_(std::move(access)) {}

  void read_labels(History& source, Unnamed unnamed, Records& records);
  void read_open_backports(const History& source, Records& records) const;
  void read_closed_backports(const History& source, Records& records);
  /// What became of the backports of a pull request that are no longer open. It needs no history.
  PastBackport past_backport(long number);

  /// The landings of a pull request that a search listed. It gives them its number.
  std::set<size_t> landings_of(History& source, const forge::ListedPull& listed, Unnamed unnamed,
                               Records& records);
  /// For when the source's landings get new numbers.
  void forget_landings() { asked_.clear(); }
  /// Whether it was merged too early to be among the source's landings.
  [[nodiscard]] bool is_older(const History& source, const forge::ListedPull& listed) const;
  [[nodiscard]] forge::Forge& forge() const { return access_.forge; }

private:
  const std::vector<PullRequest>& closed_pulls();
  std::set<size_t> ask_for_landings(const History& source, long number, Records& records) const;

  const Comparison& comparison_;
  ForgeAccess access_;
  std::optional<std::vector<PullRequest>> closed_pulls_;
  std::map<long, PastBackport> past_backports_;
  std::map<std::string, std::vector<forge::ListedPull>> labelled_;
  bool has_labels_ = false;
  std::map<long, std::set<size_t>> asked_;
};

/// Some projects push a pull request's commits themselves, and close it with `Closes #1` in one of them.
/// These are the landings of such a pull request.
std::set<size_t> find_pushed_landings(const History& source, forge::Forge& forge, long number);

/// The label of a pull request that asks for the comparison's branch; empty if none does.
std::string label_for_branch(const Comparison& comparison, const Strings& labels);

}  // namespace backhaul::history
