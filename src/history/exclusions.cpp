#include "history/exclusions.hpp"

#include <fmt/format.h>

namespace backhaul::history {

std::optional<long> excluded_pull(const policy::Exclusion& exclusion) {
  // Seven digits or more abbreviate a commit.
  return exclusion.change.size() < 7 ? parse_number(exclusion.change) : std::nullopt;
}

const policy::Exclusion* find_exclusion(const policy::Branch& branch, std::optional<long> pull,
                                        const git::Oids& commits) {
  for (const auto& exclusion : branch.exclude) {
    if (const auto number = excluded_pull(exclusion)) {
      if (number == pull) return &exclusion;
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
