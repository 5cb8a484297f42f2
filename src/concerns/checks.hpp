#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "concerns/concerns.hpp"
#include "pick/name_search.hpp"
#include "textmerge/merged_file.hpp"

/// The checks, and what they are given. docs/concerns.md says what each looks for.
namespace backhaul::concerns {

/// What the change did to one file on the source, beside what the whole backport did to it. If other commits
/// edited the file between two of the change's, there is one of these for each.
struct ReviewedFile {
  git::Oid commit;  ///< The first on the source that it stands for.
  std::string source_path;
  std::string path;                ///< On the target.
  std::optional<git::Entry> base;  ///< On the source, before the change.
  std::optional<git::Entry>
      source;  ///< On the source, after it. Equal to `base` if only the backport edits it.
  std::optional<git::Entry> target;
  std::optional<git::Entry> result;
  bool renamed = false;  ///< Whether git's rename detection chose `path`.

  [[nodiscard]] bool is_changed() const { return result != target; }
  /// Whether the result is neither branch's file, but was made of both.
  [[nodiscard]] bool was_merged() const {
    return is_changed() && source && target && result && result != source;
  }
  [[nodiscard]] const syntax::Language& language() const { return syntax::language_of(path); }
};

/// A finished backport, file by file.
class Reviewed {
public:
  Reviewed(const pick::Context& picked_in, const git::Oids& commits, const Composition& composed);

  /// Empty for a file that is absent, binary or very large.
  [[nodiscard]] std::string text(const std::optional<git::Entry>& entry) const;
  [[nodiscard]] std::shared_ptr<const textmerge::MergedFile> read(const ReviewedFile& file) const;

  const pick::Context& context;
  const git::Objects& objects;
  const Composition& composition;
  git::Oid source_tree;
  git::Oid target_tree;
  git::Oid result_tree;
  pick::NameSearch search;
  std::vector<ReviewedFile> files;

private:
  void add_commit(const git::Commit& commit, std::map<std::string, size_t>& latest);
  void follow_renames(std::set<std::string>& unexplained);

  std::set<std::string> moved_;  ///< The source's paths that a `move` rule covers.
  mutable bool is_fetched_ = false;
  mutable std::map<const ReviewedFile*, std::shared_ptr<const textmerge::MergedFile>> read_;
};

Concerns check_readable(const Reviewed& backport);
Concerns check_wrong_file(const Reviewed& backport);
Concerns check_wrong_function(const Reviewed& backport);
Concerns check_duplicate(const Reviewed& backport);
Concerns check_dropped(const Reviewed& backport);
Concerns check_component_versions(const Reviewed& backport);
Concerns check_stated_versions(const Reviewed& backport);
Concerns check_released_section(const Reviewed& backport);
/// These two also add to `missing`.
Concerns check_missing_file(const Reviewed& backport, std::vector<MissingName>& missing);
Concerns check_missing_name(const Reviewed& backport, std::vector<MissingName>& missing);

/// The pure decisions of those checks.

/// For each edit that is in another function than on the source: that function, and the source's.
std::vector<std::pair<syntax::Scope, syntax::Scope>> find_misplaced_edits(const textmerge::MergedFile& file);

/// How much an edit matters to the program, the least first.
enum class Substance { white_space, text, tests, code };
Substance substance_of(const std::string& path, const syntax::Code& before, const syntax::Code& after);

/// The version that a file states as its project's own. Empty if it states none, or several.
std::string stated_version(const std::string& path, const std::string& text);

}  // namespace backhaul::concerns
