#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {
namespace {

using syntax::Outline;
using syntax::Scope;

/// The scopes that an edit changes, each with a number that is the same wherever the same lines come and go.
/// No diff is used, because two diffs of one edit can place it differently.
std::map<Scope, size_t> edited_scopes(const Outline& before, const Outline& after) {
  struct Digest {
    size_t in_order = 0;
    size_t in_any_order = 0;
  };
  const auto digests = [](const Outline& outline) {
    std::map<const Scope*, Digest> found;
    for (const auto& line : outline.lines()) {
      if (!line.is_code) continue;
      const size_t hash = std::hash<std::string_view>()(line.text);
      Digest& digest = found[line.scope];
      digest = {digest.in_order * 31 + hash, digest.in_any_order + hash};
    }
    return found;
  };
  std::map<Scope, std::pair<Digest, Digest>> both;
  for (const auto& item : digests(before)) both[*item.first].first = item.second;
  for (const auto& item : digests(after)) both[*item.first].second = item.second;
  std::map<Scope, size_t> edited;
  for (const auto& [scope, digest] : both) {
    if (digest.first.in_order != digest.second.in_order)
      edited.emplace(scope, digest.second.in_any_order - digest.first.in_any_order);
  }
  return edited;
}

/// `scope` down to the first name in which it differs from `other`. Empty if it only encloses `other`.
Scope up_to_difference(const Scope& scope, const Scope& other) {
  const auto differs = std::mismatch(scope.begin(), scope.end(), other.begin(), other.end()).first;
  return differs == scope.end() ? Scope() : Scope(scope.begin(), std::next(differs));
}

}  // namespace

std::vector<std::pair<Scope, Scope>> find_misplaced_edits(const textmerge::MergedFile& file) {
  const auto meant = edited_scopes(file.base.outline(), file.source.outline());
  const auto made = edited_scopes(file.target.outline(), file.result.outline());
  std::map<size_t, Scope> missed;
  for (const auto& [scope, edit] : meant) {
    if (!made.contains(scope)) missed.emplace(edit, scope);
  }
  std::vector<std::pair<Scope, Scope>> misplaced;
  for (const auto& [scope, edit] : made) {
    const auto intended = missed.find(edit);
    if (meant.contains(scope) || intended == missed.end()) continue;
    // If neither branch has anything in the other's place, it is one function or list, renamed or moved.
    if (file.base.outline().count(scope) == 0 && file.target.outline().count(intended->second) == 0) continue;
    const Scope here = up_to_difference(scope, intended->second);
    const Scope there = up_to_difference(intended->second, scope);
    if (!here.empty() && !there.empty()) misplaced.emplace_back(here, there);
  }
  return misplaced;
}

Concerns check_wrong_function(const Reviewed& backport) {
  Concerns concerns;
  for (const auto& file : backport.files) {
    if (!file.was_merged() || file.language().kind == syntax::Kind::prose) continue;
    for (const auto& [here, there] : find_misplaced_edits(*backport.read(file))) {
      concerns.push_back({ConcernKind::wrong_function, file.path,
                          fmt::format("the change edits {} on {}, but here that edit landed in {}, in {}",
                                      syntax::quote_scope(there), backport.context.source,
                                      syntax::quote_scope(here), file.path)});
    }
  }
  return concerns;
}

}  // namespace backhaul::concerns
