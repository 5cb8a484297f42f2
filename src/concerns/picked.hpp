#pragma once

#include <optional>
#include <string>
#include <vector>

#include "concerns/language.hpp"
#include "git/line_diff.hpp"
#include "pick/compose.hpp"

namespace backhaul::concerns {

/// One file of one commit: what the source did to it, beside what the backport did.
struct PickedFile {
  git::Oid commit;  ///< On the source.
  std::string source_path;
  std::string path;                  ///< On the target.
  bool renamed = false;              ///< Whether git's rename detection chose `path`.
  std::optional<git::Entry> base;    ///< On the source, before the commit.
  std::optional<git::Entry> source;  ///< On the source, after it.
  std::optional<git::Entry> target;  ///< On the target, before the pick.
  std::optional<git::Entry> result;  ///< On the target, after it.

  [[nodiscard]] bool landed() const { return result != target; }
  /// Whether the edit was merged into a file that the two branches have in different forms.
  [[nodiscard]] bool was_merged() const {
    return landed() && base && source && target && result && target != base;
  }
};

/// What every check is given: a finished composition, file by file.
class Picked {
public:
  Picked(const pick::Context& picked_in, const git::Oids& commits, const Composition& composed);

  /// Empty for a file that is absent, binary or very large.
  [[nodiscard]] std::string text(const std::optional<git::Entry>& entry) const;
  /// The files that differ between the source after the last commit (`before`) and the backport (`after`).
  [[nodiscard]] const std::vector<git::FileChange>& differences() const;
  /// The tree of the last commit on the source.
  [[nodiscard]] const git::Oid& source_tree() const { return source_tree_; }
  /// Every file of the target before the backport.
  [[nodiscard]] const std::map<std::string, git::Entry>& target_files() const;

  const pick::Context& context;
  const git::Objects& objects;
  const Composition& composition;
  std::vector<PickedFile> files;

private:
  void add_commit(const git::Commit& commit, const git::Oid& onto, const git::Oid& result);

  git::Oid source_tree_;
  std::set<std::string> moved_;  ///< The source's paths that a `move` rule covers.
  mutable std::optional<std::vector<git::FileChange>> differences_;
  mutable std::optional<std::map<std::string, git::Entry>> target_files_;
};

/// The numbers of the lines of `after` that `before` lacks, counted from 0.
std::vector<size_t> added_lines(std::string_view before, std::string_view after);

}  // namespace backhaul::concerns
