#include "policy/sections.hpp"

namespace backhaul::policy {

const std::vector<Section>& sections() {
  // clang-format off
  static const std::vector<Section> all{
      {"policy", "at the top level",
       {"schema", "source", "downstream_repo", "label_pattern", "label_branch",
        "signoff", "verified_commits", "support_window", "branches", "generate", "format",
        "api", "verify", "sandbox", "pull_request", "resolve", "repair", "toolkits", "components"}},
      {"branch", "under a branch in `branches`",
       {"state", "labels", "ctk", "env", "paths", "keep_lines", "matrix", "exclude", "lines", "generate",
        "format", "api", "verify"}},
      {"pin", "under a branch's `ctk`", {"file", "key"}},
      {"path_rule", "in an entry of a branch's `paths`", {"match", "rule", "to"}},
      {"kept_lines", "in an entry of a branch's `keep_lines`", {"match", "pattern"}},
      {"matrix_entry", "in an entry of a branch's `matrix`", {"name", "runner", "ctk", "python", "env"}},
      {"exclusion", "in an entry of a branch's `exclude`", {"change", "reason"}},
      {"generate", "in a `generate` step",
       {"name", "run", "inputs", "outputs", "env", "gpu", "toolkit", "timeout"}},
      {"format", "in a `format` step", {"name", "run", "env", "toolkit", "timeout"}},
      {"verify", "in a `verify` step",
       {"name", "run", "env", "gpu", "toolkit", "timeout", "workflow", "with", "check", "comment", "tests",
        "before"}},
      {"sandbox", "under `sandbox`", {"read", "network"}},
      {"api_rule", "in an entry of `api`", {"match", "symbol"}},
      {"pull_request", "under `pull_request`",
       {"branch", "title", "body", "draft", "auto_merge", "fork", "labels", "assignees", "reviewers",
        "team_reviewers", "copy_labels", "copy_assignees", "copy_reviewers", "copy_past_reviewers",
        "copy_milestone", "assign_author", "request_author", "review_label", "allow_api_removal_label",
        "on_conflict", "on_failure", "require"}},
      {"resolve", "under `resolve`", {"reuse", "infer", "command", "timeout", "dependents"}},
      {"repair", "under `repair`", {"command", "secrets", "attempts", "timeout", "protect", "send_to_runners"}},
      {"toolkits", "under `toolkits`", {"roots", "install", "packages"}},
      {"component", "under a component in `components`", {"tag", "files", "pins", "paths", "notes"}},
      {"notes", "under a component's `notes`", {"groups", "omit", "file"}},
      {"version_file", "in an entry of a component's `files` or `pins`", {"path", "pattern", "count", "optional"}},
  };
  // clang-format on
  return all;
}

}  // namespace backhaul::policy
