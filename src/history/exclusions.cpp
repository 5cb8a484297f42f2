#include "history/exclusions.hpp"

#include <fmt/format.h>

namespace backhaul::history {

const policy::Exclusion* find_exclusion(const policy::Branch& branch, std::optional<long> pull,
                                        const git::Oids& commits) {
  for (const auto& exclusion : branch.exclude) {
    // Seven digits or more abbreviate a commit.
    if (exclusion.change.size() < 7) {
      if (pull && parse_number(exclusion.change) == pull) return &exclusion;
      continue;
    }
    const std::string start = lower(exclusion.change);
    if (std::any_of(commits.begin(), commits.end(),
                    [&](const git::Oid& id) { return id.hex().starts_with(start); }))
      return &exclusion;
  }
  return nullptr;
}

std::string pick_command(const std::string& change, const std::string& branch, bool is_online) {
  return fmt::format("backhaul pick {} --to {}{}", change, shell_quote(branch), is_online ? "" : " --local");
}

std::string exclude_command(const Change& change, const std::string& branch) {
  return fmt::format("backhaul exclude {} --to {} --reason REASON", change.bare_reference(),
                     shell_quote(branch));
}

}  // namespace backhaul::history
