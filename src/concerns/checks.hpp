#pragma once

#include "concerns/concerns.hpp"
#include "concerns/picked.hpp"

/// The checks, each in a file of its own name. docs/concerns.md says what each looks for.
namespace backhaul::concerns {

Concerns check_wrong_function(const Picked& picked);
Concerns check_wrong_file(const Picked& picked);
Concerns check_duplicate(const Picked& picked);
Concerns check_duplicate_by_union(const Picked& picked);
Concerns check_duplicate_migration(const Picked& picked);
Concerns check_dropped_by_rule(const Picked& picked);
Concerns check_dropped_by_driver(const Picked& picked);
Concerns check_wrong_version(const Picked& picked);
Concerns check_released_section(const Picked& picked);
Concerns check_removed_name(const Picked& picked);

std::vector<MissingName> check_missing_local(const Picked& picked);
std::vector<MissingName> check_missing_export(const Picked& picked);
std::vector<MissingName> check_missing_name(const Picked& picked);
std::vector<MissingName> check_missing_file(const Picked& picked);

}  // namespace backhaul::concerns
