#include "history/file_roles.hpp"

#include "syntax/language.hpp"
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
  if (changelog.matches(path) || fragment.matches(path)) return Role::release_note;
  return syntax::is_test_file(path) || syntax::is_documentation(path) ? Role::supporting : Role::code;
}

}  // namespace backhaul::history
