#pragma once

#include "history/divergence.hpp"

namespace backhaul::history {

/// The files at the end of a history, for asking whether they already read as a change would leave them.
class Tip {
public:
  Tip(const git::Objects& objects, const Divergence& divergence, const git::Oid& commit)
      : objects_(objects), divergence_(divergence), tree_(objects.tree_of(commit)) {}

  /// The edited file, under whichever of its names this tip has.
  [[nodiscard]] std::optional<git::Entry> file(const FileEdit& edit) const;
  /// Whether an added line stands there beside the same neighbour, or a removed one is nowhere in the file.
  bool agrees(const FileEdit& edit, const Line& line);
  /// Whether an added line agrees, but in fewer places than the edit leaves it in. A fix often repeats a line
  /// that the function above has had all along.
  bool lacks_copies(const FileEdit& edit, const Line& line);
  /// Whether the edit only renames a file that still has its old name here.
  [[nodiscard]] bool is_unmoved(const FileEdit& edit) const;
  /// Whether a line that the edit removes still stands between the same neighbours.
  bool keeps_any_removed(const FileEdit& edit);
  /// Whether it has the code that a change edits: most of the lines that it removes, or else its files.
  bool has_code_of(const Landing& change);

private:
  /// Null for a file that is not text.
  const Lines* lines_of(const FileEdit& edit);
  [[nodiscard]] std::optional<std::string> text_of(const std::optional<git::Entry>& entry) const;

  const git::Objects& objects_;
  const Divergence& divergence_;
  git::Oid tree_;
  std::map<std::string, std::optional<Lines>> lines_;  ///< By path, for the files that were asked about last.
  size_t cached_lines_ = 0;
  const FileEdit* last_edit_ = nullptr;
  Lines last_result_;  ///< Every copy of its added lines, in the file as it leaves it.
};

}  // namespace backhaul::history
