#include "pick/newer_backport.hpp"

#include <fmt/format.h>

#include "pick/file_texts.hpp"
#include "pick/path_rules.hpp"
#include "pick/presence.hpp"

namespace backhaul::pick {
namespace {

/// A branch's name as its version and the text around that. `1.x` and `1.2.x` have the same frame.
struct NumberedName {
  explicit NumberedName(const std::string& name) {
    static const Pattern version(R"(\d+(?:[._-]\d+)*)");
    static const Pattern number(R"(\d+)");
    frame = version.replace(name, "*");
    for (const auto& found : number.find_all(name)) numbers.push_back(parse_number(found[0]).value_or(0));
  }

  std::string frame;
  std::vector<long> numbers;
};

/// The nearest first, since its code is most like the target's.
Strings newer_branches(const Context& context) {
  constexpr size_t most_asked = 4;
  const NumberedName target(context.branch.name);
  std::map<std::vector<long>, std::string> newer;
  for (const auto& branch : context.origin.branches()) {
    const NumberedName other(branch.first);
    if (other.frame == target.frame && other.numbers > target.numbers && branch.first != context.source)
      newer[other.numbers] = branch.first;
  }
  Strings names;
  for (const auto& branch : newer) {
    if (names.size() < most_asked) names.push_back(branch.second);
  }
  return names;
}

/// A squash of several backports would bring the others along.
bool picks_only(const git::Commit& backport, const git::Commit& commit) {
  git::Oids own = origins_in(commit.message);
  own.push_back(commit.id);
  const git::Oids cited = origins_in(backport.message);
  return backport.parents.size() == 1 &&
         std::all_of(cited.begin(), cited.end(), [&](const auto& id) { return has(own, id); });
}

/// Takes the files that conflict, and any other that the backport adapted, since they go together.
void take_adapted_files(git::Objects& objects, const git::Oid& onto, const git::Oid& theirs,
                        const std::string& detail, Attempt& attempt) {
  std::map<std::string, git::Conflict> files;
  for (const auto& conflict : attempt.conflicts) files[conflict.path] = conflict;
  for (const auto& change : objects.diff(onto, theirs)) {
    const auto ours = objects.leaf(attempt.tree, change.path);
    if (ours != change.after)
      files.try_emplace(change.path, git::Conflict{change.path, {}, change.before, change.before, ours});
  }
  for (const auto& [path, file] : files) {
    const auto result = objects.leaf(theirs, path);
    Resolution resolution{.path = path,
                          .rule = Rule::newer_backport,
                          .detail = detail,
                          .excerpts = compare_result(objects, file, result)};
    if (result == objects.leaf(onto, path)) resolution.dropped = {describe_loss(objects, file)};
    settle(objects, attempt, {{path, result}}, std::move(resolution));
  }
}

}  // namespace

void reuse_newer_backport(const Context& context, const git::Commit& commit, const git::Oid& onto,
                          Attempt& attempt) {
  if (attempt.conflicts.empty()) return;
  git::Objects& objects = context.repo.objects();
  for (const auto& name : newer_branches(context)) {
    const auto holder = find_holder(context, context.origin.fetch_branch(name), commit);
    if (!holder || *holder == commit.id) continue;
    const git::Commit backport = objects.commit(*holder);
    if (!picks_only(backport, commit) || !objects.has(backport.parents[0])) continue;
    const Attempt theirs = merge_by_rules(context, {objects.parent_tree(backport), onto, backport.tree});
    if (!theirs.conflicts.empty()) continue;
    for (const auto& ruled : theirs.resolutions) {
      const auto same = [&](const Resolution& known) {
        return known.path == ruled.path && known.rule == ruled.rule;
      };
      if (std::none_of(attempt.resolutions.begin(), attempt.resolutions.end(), same))
        attempt.resolutions.push_back(ruled);
    }
    take_adapted_files(objects, onto, theirs.tree, fmt::format("as in {} on {}", holder->brief(), name),
                       attempt);
    return;
  }
}

}  // namespace backhaul::pick
