#pragma once

#include "git/repository.hpp"
#include "history/file_roles.hpp"
#include "history/lines.hpp"
#include "history/messages.hpp"
#include "model/change.hpp"

namespace backhaul::history {

/// What a change does to one file.
struct FileEdit {
  std::string path;  ///< Where it belongs on the release branch, after `move` rules.
  std::string name;  ///< The same for every name that the file has had on either branch.
  std::optional<git::Entry> before;
  std::optional<git::Entry> after;
  bool is_rename = false;  ///< Whether a new name is all that the file gets.
  bool is_read = false;    ///< Until then it has no lines.
  Lines lines;

  [[nodiscard]] bool adds_lines() const {
    return std::any_of(lines.begin(), lines.end(), [](const Line& line) { return line.is_added(); });
  }
  /// Lines such as `}` tell that it is there only if it has no others.
  [[nodiscard]] Weight least_telling() const {
    const auto is_trivial = [](const Line& line) { return line.weight == Weight::trivial; };
    return std::all_of(lines.begin(), lines.end(), is_trivial) ? Weight::trivial : Weight::ordinary;
  }
};

/// One commit of a branch's first-parent line. A merge stands for all that it brought in.
struct LogEntry {
  Change change;
  git::Oids merged;            ///< The other commits that a merge brought in.
  std::string message;         ///< Theirs too.
  std::string merged_subject;  ///< That of the last of them.
  std::string author;          ///< A name.
  int64_t commit_time = 0;
  /// What its subject says, which may be an issue's number or another repository's. `change.pr` has it only
  /// while nothing speaks against it.
  std::optional<long> subject_number;
  bool is_number_known = false;   ///< Whether the forge has borne out `change.pr`.
  std::optional<git::Oid> stack;  ///< The merge that landed it, if that has been unfolded.
  std::vector<FileEdit> edits;
  bool only_merges = false;  ///< Whether all that it brings is from the branch that it is compared with.
  bool skipped = false;      ///< Whether a `skip` rule hid some of its files.

  // These cover the edits that have been read.
  bool is_read = true;     ///< Whether that is all of them.
  size_t size = 0;         ///< How many distinct lines it changes.
  Hash patch = 0;          ///< A patch id without context.
  Hash inverse_patch = 0;  ///< That of its revert.
  Hash balance = 0;        ///< Its lines with their neighbours, summed so that its revert has the negative.

  // `Log::link_reverts` fills these in, with the places of other entries.
  std::optional<size_t> reverts;  ///< The last of `all_reverted`.
  std::vector<size_t> all_reverted;
  std::vector<size_t> partly_reverted;  ///< Those of which it says that it reverts only a part.
  bool reverts_older = false;           ///< It says that it reverts a change from before this history.
  bool may_revert_older = false;        ///< The same, in words that count only if its lines bear them out.
  std::optional<size_t> reverted_by;    ///< Absent if that revert was reverted in turn.
  std::optional<size_t> relands;        ///< The reverted change that it lands again, as it was or amended.
  std::optional<size_t> repeats;        ///< The first entry with its patch, if it lands that again as it was.
  std::vector<size_t> relanded_by;      ///< Only on the first entry with a patch.

  // `Log::link_fixes` fills these in.
  std::vector<size_t> fixes;
  std::string fixes_older;  ///< How it names a commit that it says it fixes, and that is not in this log.

  [[nodiscard]] const git::Oid& id() const { return change.commits.back(); }
  /// The entries that it reverts, in whole or in part.
  [[nodiscard]] const std::vector<size_t>& undone() const { return reverts ? all_reverted : partly_reverted; }
  /// Every id by which people may name it.
  [[nodiscard]] git::Oids all_commits() const;
  /// Null if it does not edit the file with this name.
  [[nodiscard]] const FileEdit* edit_of(const std::string& name) const;
  [[nodiscard]] bool shares_a_file(const LogEntry& other) const;
  /// That of its most important file.
  [[nodiscard]] Role highest_role() const;

  template <typename Test>
  [[nodiscard]] bool any_line(Test test) const {
    return std::any_of(edits.begin(), edits.end(), [&](const FileEdit& edit) {
      return std::any_of(edit.lines.begin(), edit.lines.end(), test);
    });
  }
};

/// What `git log --first-parent` lists, oldest first. Entries are known by their places in it.
class Log {
public:
  /// The first-parent line of `last`, as far as none of `known` has it. It reads no file. What a merge brings
  /// from `other_line`, that of another branch, does not count as the merge's own.
  Log(const git::Repository& repo, const git::Oid& last, const git::Oids& known,
      const git::Oids& other_line = {});

  std::vector<LogEntry> entries;
  git::Oid tip;

  /// The entry that is or merged the commit with this id, which may be abbreviated.
  [[nodiscard]] std::optional<size_t> find_commit(const std::string& id) const;
  /// The same, or the merge that brought the commit from the other line.
  [[nodiscard]] std::optional<size_t> find_ancestor(const git::Oid& id) const;
  [[nodiscard]] std::optional<size_t> find_pull(long number) const;
  [[nodiscard]] std::optional<size_t> find(const Reference& reference) const;
  /// The same, or all the entries of a pull request or a stack that has several.
  [[nodiscard]] std::vector<size_t> find_all(const Reference& reference) const;
  /// The entries that a text names by commit id, `#123` or a pull request's URL.
  [[nodiscard]] std::set<size_t> named_in(std::string_view text) const;
  [[nodiscard]] std::set<size_t> all() const;
  [[nodiscard]] size_t count_lines() const;
  /// Records that an entry is a pull request's, although its subject does not say so.
  void assign_pull(size_t at, long number);
  /// The entries whose subjects have this number.
  [[nodiscard]] std::vector<size_t> claimants_of(long number) const;
  /// Leaves the number to those of them that are `owners`. What was committed before `opened_at` may still
  /// name the others by it.
  void settle_number(long number, const std::set<size_t>& owners, int64_t opened_at);
  /// Takes the number in an entry's subject for a part of its title.
  void drop_number(size_t at);
  /// Replaces the merge of a stack of pull requests by its commits, so that each layer is judged on its own.
  void unfold(const git::Objects& objects, const git::Oid& merge);

  /// Finds what reverts and lands again what, from messages and from whatever lines have been read.
  void link_reverts();
  /// Finds what says that it fixes what. Messages may name the log's own `repository`. If entries have got
  /// numbers since, it first links the reverts that name those.
  void link_fixes(const std::string& repository);
  [[nodiscard]] size_t first_copy(size_t at) const { return entries[at].repeats.value_or(at); }
  [[nodiscard]] const std::vector<size_t>& relands_of(size_t at) const {
    return entries[first_copy(at)].relanded_by;
  }
  /// These entries, and all that revert, fix or land again one of them, or the other way round.
  [[nodiscard]] std::set<size_t> with_related(std::set<size_t> changes) const;

private:
  void add(LogEntry entry);
  /// What a reference means in the message of the entry `from`.
  [[nodiscard]] std::optional<size_t> find_before(const Reference& reference, size_t from) const;

  std::map<std::string, size_t> by_commit_;
  std::map<git::Oid, size_t> from_other_line_;
  std::map<long, size_t> by_pull_;
  std::multimap<long, size_t> by_subject_number_;
  std::map<long, int64_t> opened_at_;
  bool has_linked_fixes_ = false;
  bool has_new_numbers_ = false;
};

}  // namespace backhaul::history
