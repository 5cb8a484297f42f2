#pragma once

#include "git/oid.hpp"
#include "textmerge/rule.hpp"
#include "util/text.hpp"

namespace backhaul {

using textmerge::Excerpt;

/// What changed a file. docs/conflicts.md says what each means. Paused backports store these names.
enum class Rule {
  skip,
  sync,
  add_lines,
  existing,
  move,
  keep_lines,
  already_picked,
  rerere,
  newer_backport,
  other_backport,
  text_merge,  ///< Reports name its `text_rules` instead.
  as_text,
  moved_file,
  moved_folder,
  older_form,
  resolver,
  manual,
  repair,
};
inline constexpr Names<Rule, 18> rule_name{{"skip", "sync", "add-lines", "existing", "move", "keep-lines",
                                            "already-picked", "rerere", "newer-backport", "other-backport",
                                            "text-merge", "as-text", "moved-file", "moved-folder",
                                            "older-form", "resolver", "manual", "repair"}};

/// Something done to a file that plain `git cherry-pick` would not have done.
struct Resolution {
  std::string path;
  Rule rule = Rule::text_merge;
  bool needs_review = false;  ///< False where the policy decided, true where backhaul did.
  std::string detail;
  Strings dropped;  ///< The parts of the change that a path rule left out.
  std::vector<Excerpt> excerpts;
  std::vector<textmerge::Rule> text_rules;
  std::optional<git::Oid> commit;  ///< The source's commit that was being picked.

  /// The rule as reports name it, such as `skip` or `neighbours+words`.
  [[nodiscard]] std::string name() const {
    Strings names;
    for (const auto text_rule : text_rules) names.push_back(textmerge::rule_name(text_rule));
    return rule == Rule::text_merge ? join(names, "+") : rule_name(rule);
  }
};

}  // namespace backhaul
