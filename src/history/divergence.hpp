#pragma once

#include "history/edit_reader.hpp"
#include "history/tip.hpp"

namespace backhaul::history {

/// The first-parent line of `last` as far as none of `known` has it, oldest first.
git::Oids first_parent_line(const git::Repository& repo, const git::Oid& last, const git::Oids& known);

/// The commit at which the first-parent lines of two branches part, if they ever meet. Merges between them do
/// not move it, since a merge may leave out what it brings into the history. It deepens a shallow clone.
git::Oids find_cut(const git::Repository& repo, git::Origin& origin, const git::Oid& source,
                   const git::Oid& branch);

/// A source and a release branch since some commit. It starts with the message and the list of files of every
/// entry. Lines cost far more, so they are read only for the files that can bear on a question.
class Divergence {
public:
  /// From `known` on, as far as the clone has that history or can get it. `stacks` are merges to unfold.
  Divergence(const Comparison& comparison, const git::Oid& source_end, const git::Oids& known,
             const git::Oids& stacks = {});
  Divergence(const Divergence&) = delete;
  Divergence& operator=(const Divergence&) = delete;

  Log source;
  Log branch;
  FileNames names;
  Tip source_tip;
  Tip branch_tip;
  LineIndex source_lines;  ///< Without reverted and repeated changes, so that a re-land has lines of its own.
  LineIndex branch_lines;

  /// Reads all that a verdict on any change rests on: the files that the branch has changed, and those of
  /// `requested` changes and of reverts and fixes.
  void read_for_all(const std::set<size_t>& requested);
  /// Reads all that a verdict on these changes of the source rests on.
  void read_for(const std::set<size_t>& changes);
  /// Reads the other files of an entry, which tell only how large it is and what of it is missing.
  void read_rest(LogEntry& entry);

  /// How often these commits of the branch change a line.
  [[nodiscard]] size_t made(Hash key, const std::vector<size_t>& commits) const;
  /// How many of a change's distinct lines they change too.
  [[nodiscard]] size_t count_shared(const LogEntry& change, const std::vector<size_t>& commits) const;
  /// The last change of the source after `change` that undoes a line.
  [[nodiscard]] std::optional<size_t> superseder(Hash key, size_t change) const;

  /// Whether a shallow clone lacks some of the commits.
  [[nodiscard]] bool is_cut_off() const { return is_cut_off_; }
  /// The files of which a partial clone lacks a version.
  [[nodiscard]] const std::set<std::string>& unreadable() const { return reader_.unreadable(); }

private:
  void list_files(Log& log, bool is_source);
  void name_files();
  /// Reads these files wherever they are edited, and links reverts by their lines.
  void read_files(const std::set<std::string>& files);
  void index_lines();
  void prefetch(const std::vector<FileEdit*>& edits) const;
  [[nodiscard]] std::set<std::string> files_of(const std::set<size_t>& changes) const;

  const Comparison& comparison_;
  EditReader reader_;
  bool is_cut_off_ = false;
};

}  // namespace backhaul::history
