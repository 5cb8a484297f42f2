#pragma once

#include "git/origin.hpp"
#include "history/lines.hpp"
#include "model/change.hpp"
#include "policy/policy.hpp"

namespace backhaul::history {

/// What a change does to one file.
struct FileEdit {
  std::string path;  ///< Where it belongs on the release branch, after `move` rules.
  std::string name;  ///< The same for every name that the file has had on either branch.
  std::optional<git::Entry> after;
  bool is_new = false;
  Lines lines;
  std::string moved_from;  ///< Empty unless a new name is all that the file gets.
};

/// One commit of a branch's first-parent line. A merge stands for all that it brought in.
struct Landing {
  Change change;
  git::Oids merged;     ///< The other commits that a merge brought in.
  std::string message;  ///< Theirs too.
  std::string author;   ///< A name.
  std::vector<FileEdit> edits;
  bool skipped = false;  ///< Whether a `skip` rule hid some of its files.
  size_t size = 0;       ///< How many distinct lines it changes.
  Hash patch = 0;        ///< A patch id without context.
  Hash balance = 0;      ///< Its lines with their neighbours, summed so that its revert has the negative.
  std::optional<size_t> reverts;
  std::optional<size_t> reverted_by;  ///< Absent if that revert was reverted in turn.

  [[nodiscard]] const git::Oid& id() const { return change.commits.back(); }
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
  /// The landings that a text names by commit id, `#123` or a pull request's URL.
  [[nodiscard]] std::set<size_t> named_in(std::string_view text) const;
  /// Records that a landing is a pull request's, although its subject does not say so.
  void assign_pull(size_t landing, long number);
  /// Fills in `reverts` and `reverted_by`, from messages and from whatever lines have been read.
  void link_reverts();

private:
  std::map<std::string, size_t> by_commit_;
  std::map<long, size_t> by_pull_;
};

/// A source and a release branch since they parted, with the lines of every change.
struct Divergence {
  History source;
  History branch;
  std::map<std::string, Strings> paths_by_name;  ///< Of the files that were renamed.
  Strings warnings;
};

/// Throws a git error if the clone lacks the commit where they parted. A blob that is missing, and that
/// `origin` is offline for, is compared by its id and makes a warning.
Divergence read_divergence(const git::Repository& repo, git::Origin& origin, const policy::Branch& branch,
                           const git::Oid& source_tip, const git::Oid& branch_tip);

}  // namespace backhaul::history
