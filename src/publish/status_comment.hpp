#pragma once

#include "github/comments.hpp"

namespace backhaul::publish {

/// What the status comment says of one target.
struct Section {
  std::string target;
  std::string text;
  bool yields_to_link = false;  ///< Leaves an earlier text that links a pull request as it is.
};

enum class Others {
  none,  ///< The pull request is known to have no status comment.
  unknown,
  racing,  ///< Another run may be posting at this moment.
};

/// Keeps one comment on a source pull request, with a section for each target. Sections of other
/// targets stay, and nothing is written if nothing changes.
void update_status_comment(github::Client& client, long number, const std::vector<Section>& sections,
                           Others others);

/// Whether a comment's text is such a comment's.
bool is_status_comment(std::string_view body);
/// The status comments of a pull request, oldest first, leaving out imitations by strangers.
std::vector<github::Comment> find_status_comments(github::Client& client, long number);
/// Each target's text in a status comment.
std::map<std::string, std::string> read_sections(std::string_view body);

}  // namespace backhaul::publish
