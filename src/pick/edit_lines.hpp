#pragma once

#include "git/objects.hpp"
#include "util/text.hpp"

/// One file's edit as a list of lines, so that two edits can be compared.
namespace backhaul::pick {

struct EditLine {
  char sign = ' ';  ///< As in a diff. A remark on the whole file, such as its mode, counts as added.
  std::string text;
  long number = 0;          ///< The line at which its hunk starts, or 0 for a remark.
  size_t hunk = 0;          ///< Shared by the lines of one hunk, with its context.
  size_t run = 0;           ///< Which of the file's `runs` made it.
  bool is_matched = false;  ///< The other edit has it too, or another run takes it back.
};

using EditLines = std::vector<EditLine>;

/// What `runs` do to a file, one after the other. Whatever is not text of a size to read goes by its id.
EditLines edit_lines(const git::Objects& objects, const std::vector<git::FileChange>& runs);

/// The lines that only one of two edits has, with a little context, each place first as the original has it.
/// Empty if they add and remove the same lines.
std::string describe_difference(const std::string& original_path, EditLines original, const std::string& path,
                                EditLines backport);

}  // namespace backhaul::pick
