#pragma once

#include "history/comparison.hpp"
#include "history/log.hpp"

namespace backhaul::history {

/// Gives a file one name, whatever it has been called on the source and on the branch.
class FileNames {
public:
  explicit FileNames(const Comparison& comparison) : comparison_(comparison) {}

  /// Notes a commit that adds some files and deletes others. Only such a commit can rename one.
  void add_candidate(const git::Commit& commit, bool is_source, const std::vector<git::FileChange>& files);
  /// Looks for the renames of these paths, and of whatever they were renamed from or to.
  void follow(const std::set<std::string>& paths);
  void follow_all();

  /// As far as its renames have been followed.
  [[nodiscard]] std::string name_of(const std::string& path) const;
  /// The other paths that a file with this name has had.
  [[nodiscard]] Strings paths_of(const std::string& name) const;
  /// Names an entry's edits, and makes one edit of a deletion and an addition that are a rename.
  void apply(LogEntry& entry) const;

private:
  struct Candidate {
    std::string commit_and_parent;
    bool is_source = false;
    std::vector<Hash> paths;  ///< Of the files that it adds or deletes.
  };

  /// Asks git about those that `is_wanted` accepts, and drops them. False if there is none.
  bool examine(const std::function<bool(const Candidate&)>& is_wanted);
  void add_rename(const std::string& from, const std::string& to);

  const Comparison& comparison_;
  std::vector<Candidate> candidates_;
  std::map<std::string, std::string> names_;  ///< By path, for files whose name is another of their paths.
  std::map<std::string, Strings> paths_;      ///< The reverse.
};

}  // namespace backhaul::history
