#pragma once

#include "util/process.hpp"
#include "workspace/view.hpp"

namespace backhaul::workspace {

/// Finds, in what a command said, what it wanted and was not given. Each finding names the key of the policy
/// that allows it.
struct Refusals {
  View view;
  bool has_mounts = true;  ///< Otherwise a hidden file is there, and is refused with "Permission denied".
  std::string script;
  fs::path directory;
  Environment environment;
  Strings withheld;  ///< The names of the secrets that it did not get.

  /// What the sandbox refused, going by that text alone.
  [[nodiscard]] Strings named_in(std::string_view text) const;
  /// The secrets that it may have missed, going by that text and its script.
  [[nodiscard]] Strings secrets_missed_in(std::string_view text) const;
  /// Those of `withheld` that a text names.
  [[nodiscard]] Strings withheld_in(std::string_view text) const;
  /// For a command that failed: that, what its script names, and the secrets that it may have missed.
  [[nodiscard]] Strings explaining(std::string_view output) const;
};

/// Whether a shell command says that it does without a variable.
bool unsets(const std::string& script, const std::string& name);

}  // namespace backhaul::workspace
