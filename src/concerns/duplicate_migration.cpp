#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {

Concerns check_duplicate_migration(const Picked& picked) {
  static const Pattern numbered(R"(^((?:.*/)?[^/]*migrat[^/]*/(?:.*/)?V?\d+[_-])[^/]*$)");
  Concerns concerns;
  for (const auto& file : picked.files) {
    const auto found = file.result && !file.target ? numbered.find(file.path) : std::nullopt;
    if (!found) continue;
    for (const auto& other : picked.differences()) {
      if (other.before || !other.path.starts_with((*found)[1]) || other.path == file.path) continue;
      concerns.push_back({ConcernKind::duplicate, file.path,
                          fmt::format("{} has the same number as {}, which only {} has", file.path,
                                      other.path, picked.context.branch.name)});
    }
  }
  return concerns;
}

}  // namespace backhaul::concerns
