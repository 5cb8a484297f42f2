#pragma once

#include "history/comparison.hpp"
#include "history/log.hpp"
#include "policy/policy.hpp"

namespace backhaul::history {

/// Reads the lines of edits. This is most of the time that history takes, so long lists get two threads.
class EditReader {
public:
  EditReader(const git::Repository& repo, const policy::Branch& branch) : repo_(repo), branch_(branch) {}

  /// Oldest first. It fetches nothing: a version of a file that the clone lacks is compared by its id.
  void read(std::vector<FileEdit*> edits);
  /// The paths of such files.
  [[nodiscard]] const std::set<std::string>& unreadable() const { return unreadable_; }

private:
  const git::Repository& repo_;
  const policy::Branch& branch_;
  std::optional<git::Objects> second_;  ///< libgit2's handles are not shared between threads.
  std::set<std::string> unreadable_;
};

/// Sets an entry's size and patch ids from the edits that have been read.
void measure(LogEntry& entry);

/// The keys of the changed lines of at least this weight, whatever their files are called.
std::set<Hash> line_keys(const Comparison& comparison, std::vector<git::FileChange> files, Weight least);
std::set<Hash> line_keys(const Comparison& comparison, const git::Oids& commits, Weight least);

}  // namespace backhaul::history
