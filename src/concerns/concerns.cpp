#include "concerns/concerns.hpp"

#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "concerns/name_search.hpp"
#include "concerns/outline.hpp"

namespace backhaul::concerns {
namespace {

/// Past this, more of one kind tell a reviewer nothing new.
constexpr long most_of_a_kind = 10;

void add_concerns(Concerns& concerns, const Concerns& found) {
  for (const auto& concern : found) {
    const auto is_alike = [&](const Concern& other) { return other.kind == concern.kind; };
    if (std::count_if(concerns.begin(), concerns.end(), is_alike) < most_of_a_kind)
      add_once(concerns, concern);
  }
}

/// A later commit of the backport may have taken the use away again.
bool is_still_used(const Picked& picked, const MissingName& missing) {
  if (missing.is_file) return true;
  const git::Oid tree = picked.objects.tree_of(picked.composition.head);
  NamePaths unseen{{missing.name, ""}};
  strike_names_in(picked.text(picked.objects.leaf(tree, missing.used_in)), unseen);
  return unseen.empty();
}

std::vector<MissingName> find_missing(const Picked& picked) {
  std::vector<MissingName> missing;
  for (const auto check : {check_missing_file, check_missing_name, check_missing_export, check_missing_local})
    append(missing, check(picked));
  std::erase_if(missing, [&](const MissingName& one) { return !is_still_used(picked, one); });
  return missing;
}

std::string describe_missing(const pick::Context& context, const MissingName& missing) {
  const std::string& target = context.branch.name;
  if (missing.is_file) {
    return fmt::format("{} now refers to `{}`, which is {} on {} and does not exist on {}", missing.used_in,
                       missing.name, missing.defined_in, context.source, target);
  }
  if (!missing.scope.empty()) {
    return fmt::format("{} now uses `{}`, which {} defines on {} but not on {}", missing.used_in,
                       missing.name, quote_scope(missing.scope), context.source, target);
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
                       const Composition& composition) {
  const Picked picked(context, commits, composition);
  Findings findings;
  for (const auto check : {check_wrong_file, check_wrong_function, check_duplicate, check_duplicate_by_union,
                           check_duplicate_migration, check_dropped_by_rule, check_dropped_by_driver,
                           check_wrong_version, check_released_section, check_removed_name}) {
    add_concerns(findings.concerns, check(picked));
  }
  findings.missing = find_missing(picked);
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
                      const Composition& composition) {
  const Picked picked(context, commits, composition);
  Concerns concerns;
  for (const auto check : {check_dropped_by_rule, check_dropped_by_driver})
    add_concerns(concerns, check(picked));
  return concerns;
}

}  // namespace backhaul::concerns
