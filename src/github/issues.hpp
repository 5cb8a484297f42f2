#pragma once

#include "github/client.hpp"

/// Labels and milestones, which GitHub keeps with issues.
namespace backhaul::github {

/// A pull request as the list of issues shows it.
struct ListedPull {
  long number = 0;
  bool open = false;
  int64_t merged_at = 0;  ///< In seconds; 0 unless it is merged.
  long comments = 0;
};

Strings list_labels(Client& client);
/// Makes a label unless it exists.
void ensure_label(Client& client, const std::string& name, const std::string& description);
std::vector<ListedPull> pulls_with_label(Client& client, const std::string& label);
/// Throws a usage error if no milestone has this title.
std::vector<ListedPull> pulls_in_milestone(Client& client, const std::string& title);

}  // namespace backhaul::github
