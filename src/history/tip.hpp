#pragma once

#include "history/renames.hpp"

namespace backhaul::history {

/// The files of one tree, for asking whether they read as a change would leave them.
class Tip {
public:
  Tip(const git::Objects& objects, const FileNames& names, git::Oid tree)
      : objects_(objects), names_(names), tree_(std::move(tree)) {}

  /// The edited file, under whichever of its names this tree has.
  [[nodiscard]] std::optional<git::Entry> file(const FileEdit& edit) const;
  /// Absent if that is not text, or the clone lacks it. A file that is not there is empty.
  [[nodiscard]] std::optional<std::string> text(const FileEdit& edit) const;
  /// Whether an added line stands there beside the same neighbour, or a removed one is nowhere in the file.
  bool agrees(const FileEdit& edit, const Line& line);
  /// Whether a line that the edit removes still stands between the same neighbours.
  bool keeps_any_removed(const FileEdit& edit);
  /// Whether it has the code that a change edits: most of the lines that it removes, or else its files.
  bool has_code_of(const LogEntry& change);

private:
  /// Null for a file that is not text.
  const Lines* lines_of(const FileEdit& edit);

  const git::Objects& objects_;
  const FileNames& names_;
  git::Oid tree_;
  std::map<std::string, std::optional<Lines>> lines_;  ///< By path, for the files that were asked about last.
  size_t cached_lines_ = 0;
};

}  // namespace backhaul::history
