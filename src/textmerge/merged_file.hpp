#pragma once

#include <optional>
#include <string>
#include <vector>

#include "git/line_diff.hpp"
#include "syntax/code.hpp"
#include "textmerge/lines.hpp"

/// What can be wrong with one file of a backport, however it was merged. Inference rejects a result for it,
/// and the review of a finished backport makes it a concern.
namespace backhaul::textmerge {

/// What the source did to a file, beside what the backport did.
struct MergedFile {
  MergedFile(std::string_view path, const Versions& versions, std::string_view merged);

  const Language& language;
  Code base;    ///< On the source, before the change.
  Code source;  ///< On the source, after it.
  Code target;
  Code result;
  std::vector<git::Hunk> hunks;  ///< From `target` to `result`.
  std::vector<size_t> added;     ///< The lines of `result` in those.
  std::vector<size_t> removed;   ///< The lines of `target` in those.
};

/// A definition, a key or a block of lines that both branches added, so that the result has it twice. The
/// answer reads on from "the file has".
std::optional<std::string> find_duplicate(const MergedFile& file);

/// A name that the result uses where nothing in the file gives it a meaning, although something did on the
/// branch that the using line comes from.
struct UnboundName {
  std::string name;
  Scope scope;              ///< Where that branch gives it a meaning. Empty for the whole file.
  bool is_removed = false;  ///< Whether the use is the target's, and the backport took the meaning away.
  bool is_import = false;
};

std::vector<UnboundName> find_unbound_names(const MergedFile& file);

/// The names that the new lines of a file rely on other files for.
NameSet find_foreign_names(const MergedFile& file);

}  // namespace backhaul::textmerge
