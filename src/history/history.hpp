#pragma once

#include "git/origin.hpp"
#include "history/lines.hpp"
#include "history/messages.hpp"
#include "model/change.hpp"
#include "policy/policy.hpp"

namespace backhaul::history {

/// What a change does to one file.
struct FileEdit {
  std::string path;  ///< Where it belongs on the release branch, after `move` rules.
  std::string name;  ///< The same for every name that the file has had on either branch.
  std::optional<git::Entry> before;
  std::optional<git::Entry> after;
  std::string moved_from;  ///< Empty unless a new name is all that the file gets.
  bool is_read = false;    ///< Until then it has no lines.
  Lines lines;

  [[nodiscard]] bool adds_lines() const {
    return std::any_of(lines.begin(), lines.end(), [](const Line& line) { return line.is_added(); });
  }
};

/// One commit of a branch's first-parent line. A merge stands for all that it brought in.
struct Landing {
  Change change;
  git::Oids merged;               ///< The other commits that a merge brought in.
  std::string message;            ///< Theirs too.
  std::string merged_subject;     ///< That of the last of them.
  std::string author;             ///< A name.
  std::optional<git::Oid> stack;  ///< The merge that landed it, if that has been unfolded.
  std::vector<FileEdit> edits;
  bool skipped = false;  ///< Whether a `skip` rule hid some of its files.

  // These cover the edits that have been read.
  bool is_read = true;     ///< Whether that is all of them.
  size_t size = 0;         ///< How many distinct lines it changes.
  Hash patch = 0;          ///< A patch id without context.
  Hash inverse_patch = 0;  ///< That of its revert.
  Hash balance = 0;        ///< Its lines with their neighbours, summed so that its revert has the negative.

  // `History::link_reverts` fills these in, with the numbers of other landings.
  std::optional<size_t> reverts;  ///< The last of `all_reverted`.
  std::vector<size_t> all_reverted;
  std::vector<size_t> partly_reverted;  ///< Those of which it says that it reverts only a part.
  bool reverts_older = false;           ///< It says that it reverts a change from before this history.
  std::optional<size_t> reverted_by;    ///< Absent if that revert was reverted in turn.
  std::optional<size_t> relands;        ///< The reverted change that it lands again, as it was or amended.
  std::optional<size_t> repeats;        ///< The first landing of its patch, if it lands that again as it was.

  [[nodiscard]] const git::Oid& id() const { return change.commits.back(); }
  /// The landings that it reverts, in whole or in part.
  [[nodiscard]] const std::vector<size_t>& undone() const { return reverts ? all_reverted : partly_reverted; }
};

/// What landed on a branch in some stretch of time, oldest first.
class History {
public:
  /// The first-parent line of `last`, as far as none of `known` has it. It reads no file.
  History(const git::Repository& repo, const git::Oid& last, const git::Oids& known);

  std::vector<Landing> landings;
  git::Oid tip;

  /// The landing that is or holds the commit with this id, which may be abbreviated.
  [[nodiscard]] std::optional<size_t> find_commit(const std::string& id) const;
  [[nodiscard]] std::optional<size_t> find_pull(long number) const;
  [[nodiscard]] std::optional<size_t> find(const Reference& reference) const;
  /// The same, or all the landings of a pull request or a stack that has several.
  [[nodiscard]] std::vector<size_t> find_all(const Reference& reference) const;
  /// The landings that a text names by commit id, `#123` or a pull request's URL.
  [[nodiscard]] std::set<size_t> named_in(std::string_view text) const;
  /// Records that a landing is a pull request's, although its subject does not say so.
  void assign_pull(size_t landing, long number);
  /// Replaces the merge of a stack of pull requests by its commits, so that each layer is judged on its own.
  void unfold(const git::Objects& objects, const git::Oid& merge);
  /// Finds what reverts and lands again what, from messages and from whatever lines have been read.
  void link_reverts();

private:
  void add(Landing landing);

  std::map<std::string, size_t> by_commit_;
  std::map<long, size_t> by_pull_;
};

}  // namespace backhaul::history
