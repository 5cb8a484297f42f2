#pragma once

#include <optional>

#include "util/text.hpp"

/// What commit messages say about other changes.
namespace backhaul::history {

/// A pull request or a commit that a text names.
struct Reference {
  std::string repository;  ///< OWNER/NAME, if the text gives one.
  std::optional<long> pull;
  std::string commit;     ///< An id, which may be abbreviated.
  std::string_view text;  ///< Where it stands in the text.

  /// Whether it names a change of `own`, and not of another repository.
  [[nodiscard]] bool is_in(const std::string& own) const {
    return repository.empty() || equal_ignoring_case(repository, own);
  }
};

/// Every commit id, `#123`, `owner/name#123`, `GH-123`, `PR 123`, and URL of a pull request or commit.
std::vector<Reference> references_in(std::string_view text);

/// A message without what backhaul wrote in it, as a squash copies from a description: that names changes for
/// many reasons. Its subject stays, and the lines that say what it picks or reverts.
std::string without_own_text(const std::string& message);

/// The changes that a message says it fixes or follows up.
std::vector<Reference> fixed_by(std::string_view message);
/// The issues and pull requests that a message closes with one of GitHub's keywords.
std::vector<Reference> closed_by(std::string_view message);

/// A title in lower case, without what merging and backporting add: `[1.x] Fix it (#1)` is `fix it`.
std::string plain_title(const std::string& title);

/// Whether the subject of a commit, or of one that it merges or squashes, is that of a backport.
bool lists_a_backport(std::string_view message);

/// How a message names what it reverts, or what it lands again.
struct Target {
  std::vector<Reference> references;
  std::string title;         ///< As `plain_title` gives it.
  std::optional<long> pull;  ///< The number that came with that title.
  /// Those that count only as far as the lines bear them out.
  std::vector<Reference> unsure;

  [[nodiscard]] bool empty() const { return references.empty() && title.empty() && unsure.empty(); }
};

/// Empty unless the change calls itself a revert. Without a title to that effect, it is `unsure` of a
/// sentence such as "Reverts #8 if it fails", and of all that a squash of several commits says.
Target reverted_by(const std::string& title, std::string_view message, bool is_squash);
/// Empty unless the change says that it reverts a part of another.
Target partly_reverted_by(const std::string& title, std::string_view message);
/// Empty unless the title says that the change lands another again.
Target relanded_by(const std::string& title);
/// Whether it says that it reverts anything, or a part of anything.
bool speaks_of_reverting(const std::string& title, std::string_view message);

}  // namespace backhaul::history
