#include "report/rule_meanings.hpp"

namespace backhaul::report {
namespace {

std::string meaning_of_text_rule(textmerge::Rule rule) {
  switch (rule) {
    case textmerge::Rule::neighbours:
      return "the branches edit lines next to each other";
    case textmerge::Rule::words:
      return "the branches edit different words of one line";
    case textmerge::Rule::both_insert:
      return "both branches add lines at the same place";
    case textmerge::Rule::same_edit:
      return "both branches make the same edit";
    case textmerge::Rule::both_remove:
      return "the branches remove some of the same lines";
    case textmerge::Rule::white_space:
      return "the branches differ in spacing or wrapping";
    case textmerge::Rule::indentation:
      return "the branches differ in indentation";
    case textmerge::Rule::realigned:
      return "the line ends or byte order mark differ, or git paired the lines badly";
    case textmerge::Rule::missing_context:
      return "the new lines are next to a block that this branch lacks";
    case textmerge::Rule::older_form:
      return "the change removes lines that this branch has in an older form";
    case textmerge::Rule::by_key:
      return "the file was merged key by key";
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
      return "the file stays as this branch has it";
    case Rule::add_lines:
      return "only the added lines are taken";
    case Rule::existing:
      return "only edits to code that this branch has are taken";
    case Rule::keep_lines:
      return "some lines stay as this branch has them";
    case Rule::newer_backport:
    case Rule::other_backport:
      return "taken from a backport to another branch";
    case Rule::as_text:
      return "merged as text, although the file has `merge=binary`";
    case Rule::resolver:
      return "settled by the policy's `resolve.command`";
    case Rule::sync:
    case Rule::move:
    case Rule::already_picked:
    case Rule::rerere:
    case Rule::moved_file:
    case Rule::moved_folder:
    case Rule::older_form:
    case Rule::manual:
    case Rule::repair:
      break;
  }
  return "";
}

}  // namespace backhaul::report
