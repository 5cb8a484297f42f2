#pragma once

#include "pick/attempt.hpp"
#include "pick/name_search.hpp"

namespace backhaul::pick {

/// What the rest of the repository says about the conflicts of one commit. Nothing is read until asked for.
class Surroundings {
public:
  Surroundings(const Context& context, const git::Commit& commit, const git::Oid& onto);

  /// A file as it was at the merge base.
  std::optional<git::Entry> at_merge_base(const std::string& path);

  /// Why the target does not supply `names` to the file at `path` as the source did, if it does not.
  std::optional<std::string> check_names(const std::string& path, const syntax::NameSet& names);

  /// The one file where the target, unlike the source, keeps `code`, which the source has in `path`.
  std::optional<std::string> file_with_code(const std::string& path, std::string_view code);

  /// A namesake of `path` in which the target, unlike the source, has a line that the change replaces.
  std::optional<std::string> second_copy(const std::string& path, std::string_view before,
                                         std::string_view after);

private:
  /// Reading a whole tree takes up to a second, so a commit gets only a few such searches.
  bool may_search() { return searches_left_-- > 0; }

  const Context& context_;
  const git::Objects& objects_;
  git::Oid commit_;
  git::Sides sides_;
  NameSearch search_;
  int searches_left_ = 6;
  std::optional<git::Oid> merge_base_tree_;
};

}  // namespace backhaul::pick
