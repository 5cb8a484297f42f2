#include "concerns/concerns.hpp"

#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "concerns/undone_by_sync.hpp"
#include "model/finding.hpp"

namespace backhaul::concerns {

void run_check(Concerns& concerns, std::string_view what, const std::function<Concerns()>& check) {
  // Past this, more of one kind tell a reviewer nothing new.
  constexpr long most_of_a_kind = 10;
  const auto answer = Finding<Concerns>::of(check);
  if (answer.is_not_checked()) {
    const std::string detail = fmt::format("it was not checked for {}: {}", what, answer.why_not_checked());
    return concerns.push_back({ConcernKind::not_checked, "", detail});
  }
  for (const auto& concern : answer.value()) {
    const auto is_alike = [&](const Concern& other) { return other.kind == concern.kind; };
    if (std::ranges::count_if(concerns, is_alike) < most_of_a_kind) add_once(concerns, concern);
  }
}

Findings find_concerns(const pick::Context& context, const git::Oids& commits,
                       const Composition& composition) {
  const Reviewed backport(context, commits, composition);
  Findings findings;
  const auto run = [&](std::string_view what, const auto& check, auto&... more) {
    run_check(findings.concerns, what, [&] { return check(backport, more...); });
  };
  run("parts that were left out", check_dropped);
  if (backport.result_tree == backport.target_tree) return findings;
  Strings synced;
  for (const auto& one : composition.resolutions) {
    const auto entry_in = [&](const git::Oid& tree) { return backport.objects.leaf(tree, one.path); };
    if (one.rule == Rule::sync && entry_in(backport.target_tree) != entry_in(backport.result_tree))
      add_once(synced, one.path);
  }
  append(findings.concerns,
         undone_by_sync(context.repo, context.origin, context.source, context.base, synced));
  run("files that are too large", check_readable);
  run("edits in the wrong file", check_wrong_file);
  run("edits in the wrong function", check_wrong_function);
  run("duplicates", check_duplicate);
  run("its components' versions", check_component_versions);
  run("a wrong version", check_stated_versions);
  run("entries under a released version", check_released_section);
  run("missing files", check_missing_file, findings.missing);
  run("missing names", check_missing_name, findings.missing);
  return findings;
}

Concerns find_dropped(const pick::Context& context, const git::Oids& commits,
                      const Composition& composition) {
  return check_dropped(Reviewed(context, commits, composition));
}

}  // namespace backhaul::concerns
