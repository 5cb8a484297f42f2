#include "history/file_roles.hpp"

#include "util/pattern.hpp"

namespace backhaul::history {

Role role_of(const std::string& path) {
  static const std::string notes =
      R"((?i)(?:^|[/._-])(?:change(?:s|logs?|sets?)|news(?:fragments)?|release[-_]?notes|whats[-_]?new|unreleased|)"
      R"(fragments))";
  static const Pattern changelog(notes + R"((?:\.(?:md|rst|txt|adoc))?$)");
  // Fragments are prose, or are named like `123.bugfix`.
  static const Pattern fragment(
      notes + R"((?:\.d)?/(?:.*/)?(?:[^/.]+|[^/]+\.(?:md|rst|txt|adoc|ya?ml)|(?:\d+|\+[^/]+)\.[^/]+)$)");
  static const Pattern supporting(
      R"((?i)(?:^|/)(?:tests?|testing|testdata|spec|__tests__|docs?)/|(?:^|/)tests?(?:_[^/]*|\.\w+)$|)"
      R"([._-](?:tests?|spec)\.\w+$|\.(?:md|rst|adoc)$)");
  if (changelog.matches(path) || fragment.matches(path)) return Role::release_note;
  return supporting.matches(path) ? Role::supporting : Role::code;
}

}  // namespace backhaul::history
