#include "report/rule_meanings.hpp"

namespace backhaul::report {
namespace {

std::string meaning_of_text_rule(textmerge::Rule rule) {
  switch (rule) {
    case textmerge::Rule::neighbours:
      return "the change edits lines next to ones that differ on this branch";
    case textmerge::Rule::words:
      return "the change edits a line in which other words differ on this branch";
    case textmerge::Rule::both_insert:
      return "the change adds lines where this branch has added its own, and both were kept";
    case textmerge::Rule::same_edit:
      return "this branch has a part of the edit already";
    case textmerge::Rule::both_remove:
      return "some of the lines that the change removes are gone from this branch already";
    case textmerge::Rule::white_space:
      return "the edited lines are spaced or wrapped differently on this branch";
    case textmerge::Rule::indentation:
      return "the edited lines are indented differently on this branch";
    case textmerge::Rule::realigned:
      return "the edits do not overlap, but different line endings or repeated lines made git think so";
    case textmerge::Rule::missing_context:
      return "the new lines are next to code that this branch does not have";
    case textmerge::Rule::older_form:
      return "the change removes lines of which this branch has an older version";
    case textmerge::Rule::by_key:
      return "the change and this branch set different keys, so the file was merged key by key";
  }
  return "";
}

}  // namespace

std::string meaning_of(const Resolution& resolution) {
  switch (resolution.rule) {
    case Rule::text_merge: {
      Strings meanings;
      for (const auto rule : resolution.text_rules) meanings.push_back(meaning_of_text_rule(rule));
      return join(meanings, "; ");
    }
    case Rule::skip:
      return "the policy keeps this file as the branch has it";
    case Rule::sync:
      return "the policy copies this file from the source branch";
    case Rule::move:
      return "the policy gives this file another path on the branch";
    case Rule::add_lines:
      return "the policy takes only the lines that are added to this file";
    case Rule::existing:
      return "the policy takes only the edits to code that the branch has";
    case Rule::keep_lines:
      return "the policy keeps some lines as the branch has them";
    case Rule::already_picked:
      return "the branch has this commit already";
    case Rule::rerere:
      return "git had a record of this conflict";
    case Rule::newer_backport:
    case Rule::other_backport:
      return "the conflict was settled by copying a backport to another branch";
    case Rule::as_text:
      return "it was merged line by line, although it has `merge=binary`";
    case Rule::moved_file:
      return "the edited code is in another file on this branch";
    case Rule::moved_folder:
      return "the file went into a folder that was renamed";
    case Rule::older_form:
      return "the change deletes a file of which this branch has an older version";
    case Rule::resolver:
      return "the policy's `resolve.command` settled it";
    case Rule::manual:
      return "a person edited it";
    case Rule::repair:
      return "an agent edited it";
  }
  return "";
}

}  // namespace backhaul::report
