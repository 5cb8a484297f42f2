#include "concerns/concerns.hpp"

#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {
namespace {

/// Past this, more of one kind tell a reviewer nothing new.
constexpr size_t most_of_a_kind = 10;

void add_concerns(Concerns& concerns, const Concerns& found) {
  const size_t limit = concerns.size() + most_of_a_kind;
  for (const auto& concern : found) {
    if (concerns.size() < limit) add_once(concerns, concern);
  }
}

std::string describe_missing(const pick::Context& context, const MissingName& missing) {
  const std::string& target = context.branch.name;
  if (missing.is_file) {
    return fmt::format("{} now refers to `{}`, which is {} on {} and does not exist on {}", missing.used_in,
                       missing.name, missing.defined_in, context.source, target);
  }
  if (missing.defined_in == missing.used_in) {
    return fmt::format("{} now uses `{}`, which that file defines or imports on {} but not on {}",
                       missing.used_in, missing.name, context.source, target);
  }
  return fmt::format("{} now uses `{}`, which {} has in {} and {} does not", missing.used_in, missing.name,
                     context.source, missing.defined_in, target);
}

}  // namespace

Findings find_concerns(const pick::Context& context, const git::Oids& commits,
                       const pick::Composition& composition) {
  const Picked picked(context, commits, composition);
  Findings findings;
  for (const auto check : {check_wrong_file, check_wrong_function, check_duplicate, check_dropped_by_rule,
                           check_dropped_by_driver, check_wrong_version, check_released_section}) {
    add_concerns(findings.concerns, check(picked));
  }
  findings.missing = check_missing_file(picked);
  append(findings.missing, check_missing_name(picked));
  Concerns about_names;
  std::set<std::string> named;
  for (const auto& missing : findings.missing) {
    if (named.insert(missing.name).second)
      about_names.push_back({ConcernKind::missing_name, missing.used_in, describe_missing(context, missing)});
  }
  add_concerns(findings.concerns, about_names);
  return findings;
}

Concerns find_dropped(const pick::Context& context, const git::Oids& commits,
                      const pick::Composition& composition) {
  const Picked picked(context, commits, composition);
  Concerns concerns;
  for (const auto check : {check_dropped_by_rule, check_dropped_by_driver})
    add_concerns(concerns, check(picked));
  return concerns;
}

}  // namespace backhaul::concerns
