#pragma once

#include "forge/forge.hpp"
#include "model/result.hpp"
#include "publish/outbox.hpp"

namespace backhaul::publish {

/// What the status comment on a source pull request says of one target.
struct Section {
  std::string text;
  Status status = Status::skipped;
  bool links_backport = false;
  bool has_new_verdict = false;  ///< Steps ran in this run, even if on the commit that was open already.
};

enum class Others {
  none,  ///< The pull request is known to have no status comment.
  unknown,
  racing,  ///< Another run may be posting at this moment.
};

/// Keeps one comment on a source pull request, with a section for each target. Sections of other targets
/// stay, and so does a link to a backport if there is no news. Nothing is written if nothing changes.
void update_status_comment(forge::Forge& forge, Outbox& outbox, long number,
                           const std::map<std::string, Section>& updates, Others others);

/// Whether a comment's text is such a comment's.
bool is_status_comment(std::string_view body);

/// The status comments among `comments`, leaving out imitations by strangers.
std::vector<forge::Comment> status_comments(forge::Forge& forge, std::vector<forge::Comment> comments);

/// Each target's section in status comments. Of two for one target, the older counts.
std::map<std::string, Section> read_sections(const std::vector<forge::Comment>& comments);

}  // namespace backhaul::publish
