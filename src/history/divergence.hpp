#pragma once

#include "history/edit_reader.hpp"
#include "history/renames.hpp"

namespace backhaul::history {

/// A source and a release branch since they parted. It starts with the message and the list of files of every
/// landing. Lines cost far more, so they are read only for the files that can bear on a question.
class Divergence {
public:
  /// Both histories are in the clone, as far as it could get them.
  Divergence(const Comparison& comparison, History source_history, History branch_history);
  Divergence(const Divergence&) = delete;
  Divergence& operator=(const Divergence&) = delete;

  History source;
  History branch;

  /// Reads all that a verdict on any change rests on: the files that the branch has changed, and those of
  /// `requested` changes and of reverts and fixes.
  void read_for_all(const std::set<size_t>& requested);
  /// Reads all that a verdict on these changes of the source rests on.
  void read_for(const std::set<size_t>& changes);
  /// Reads the other files of a landing, which tell only how large it is and what of it is missing.
  void read_rest(Landing& landing);

  /// These changes, and all that revert, fix or land again one of them, or the other way round.
  [[nodiscard]] std::set<size_t> with_related(std::set<size_t> changes) const;
  /// The earlier changes that one of the source says it fixes.
  [[nodiscard]] const std::vector<size_t>& fixed_by(size_t change) const { return fixes_[change].earlier; }
  /// How it names a change that it says it fixes and that is not in this history. Empty if it names none.
  [[nodiscard]] const std::string& older_fixed_by(size_t change) const { return fixes_[change].older; }
  /// Finds those again, after landings have been given pull requests.
  void link_fixes();

  [[nodiscard]] const FileNames& names() const { return names_; }
  [[nodiscard]] Strings warnings() const;

private:
  struct Fixes {
    std::vector<size_t> earlier;
    std::string older;
  };

  void list_files(History& history, bool is_source);
  void name_files();
  /// Reads these files wherever they are edited, and links reverts by their lines.
  void read_files(const std::set<std::string>& names);
  void read(const std::vector<FileEdit*>& edits);
  void prefetch(const std::vector<FileEdit*>& edits) const;
  [[nodiscard]] std::set<std::string> files_of(const std::set<size_t>& changes) const;

  const Comparison& comparison_;
  FileNames names_;
  EditReader reader_;
  std::vector<Fixes> fixes_;
};

}  // namespace backhaul::history
