#pragma once

#include "pick/attempt.hpp"

namespace backhaul::pick {

/// What the rest of the repository says about the conflicts of one commit. Nothing is read until asked for.
class Surroundings {
public:
  Surroundings(const Context& context, const git::Commit& commit, const git::Oid& onto);

  /// A file as it was at the merge base.
  std::optional<git::Entry> at_merge_base(const std::string& path);

  /// Those of `names`, used in `path`, that the source had before the change and the target has nowhere.
  /// Nothing if too many searches were made to find out.
  std::optional<Strings> missing_names(const std::string& path, const Strings& names);

  /// The one file where the target, unlike the source, keeps `code`, which the source has in `path`.
  std::optional<std::string> file_with_code(const std::string& path, std::string_view code);

  /// A namesake of `path` in which the target, unlike the source, has a line that the change replaces.
  std::optional<std::string> second_copy(const std::string& path, std::string_view before,
                                         std::string_view after);

private:
  /// Reading a whole tree takes up to a second, so a commit gets only a few such searches.
  bool may_search() { return searches_left_-- > 0; }
  /// The files that differ between the change's parent (`before`) and the target (`after`).
  const std::vector<git::FileChange>& differences();
  /// Those of `names` that are words of some file in `folder` of `tree`.
  [[nodiscard]] Strings names_in(const git::Oid& tree, const std::string& folder, const Strings& names) const;

  const Context& context_;
  const git::Objects& objects_;
  git::Oid commit_;
  git::Sides sides_;
  int searches_left_ = 6;
  std::optional<git::Oid> merge_base_tree_;
  std::optional<std::vector<git::FileChange>> differences_;
};

}  // namespace backhaul::pick
