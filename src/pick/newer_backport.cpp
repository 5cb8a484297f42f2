#include "pick/newer_backport.hpp"

#include <fmt/format.h>

#include "git/conflict_markers.hpp"
#include "git/range.hpp"
#include "model/change.hpp"
#include "pick/compose.hpp"
#include "pick/file_texts.hpp"
#include "pick/ladder.hpp"
#include "pick/path_rules.hpp"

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

/// A squash of several backports would bring the others along.
bool picks_only(const git::Commit& backport, const git::Commit& commit) {
  git::Oids own = origins_in(commit.message);
  own.push_back(commit.id);
  const git::Oids cited = origins_in(backport.message);
  return backport.parents.size() == 1 &&
         std::all_of(cited.begin(), cited.end(), [&](const auto& id) { return has(own, id); });
}

/// Takes the files that conflict, and any other that the backport adapted, since they go together.
void take_adapted_files(git::Objects& objects, const git::Oid& onto, const git::Oid& theirs, Rule rule,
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
    Resolution resolution{
        .path = path, .rule = rule, .detail = detail, .excerpts = compare_result(objects, file, result)};
    if (result == objects.leaf(onto, path)) resolution.dropped = {describe_loss(objects, file)};
    settle(objects, attempt, {{path, result}}, std::move(resolution));
  }
}

/// The commit that backports another, with the commits that correct it.
struct Donor {
  git::Commit first;
  git::Oid tree;  ///< After the last of them.
  bool repaired = false;
};

/// The latest cherry-pick of a commit on a branch, unless that has taken it back.
std::optional<Donor> find_merged(const Context& context, const std::string& branch,
                                 const git::Commit& commit) {
  const git::Objects& objects = context.repo.objects();
  git::Oid tip = context.origin.fetch_branch(branch);
  // The local branch may have commits that are not to be published.
  if (!context.origin.is_online())
    tip = context.repo.resolve(fmt::format("refs/remotes/{}/{}", context.origin.remote(), branch))
              .value_or(tip);
  if (!context.origin.connect({commit.id, tip})) return std::nullopt;
  if (context.origin.is_online()) git::fetch_range(context.repo, context.origin, tip, {commit.id});
  git::Call search{{"rev-list", "--fixed-strings", "--grep=" + origin_line(commit.id)}};
  // The backport of a merged branch cites that branch's commits, never the merge.
  if (commit.parents.size() == 2) search.args.push_back("--grep=" + origin_line(commit.parents[1]));
  append(search.args, {tip.hex(), "^" + commit.id.hex()});
  for (const auto& id : context.repo.run_for_ids(search)) {
    const git::Commit backport = objects.commit(id);
    if (!picks_only(backport, commit) || !objects.has(backport.parents[0])) continue;
    const git::Merge again =
        git::merge_trees(context.repo, {objects.parent_tree(backport), objects.tree_of(tip), backport.tree});
    if (again.conflicts.empty() && again.tree != objects.tree_of(tip)) break;
    return Donor{backport, backport.tree};
  }
  return std::nullopt;
}

/// On a backport's own branch, what follows a pick corrects it, up to the next pick or generator's commit.
std::optional<Donor> find_unmerged(const git::Objects& objects, const OtherBackport& other,
                                   const git::Commit& commit) {
  std::optional<Donor> donor;
  for (const auto& id : other.commits) {
    const git::Commit next = objects.commit(id);
    const git::Oids origins = origins_in(next.message);
    if (!donor) {
      if (has(origins, commit.id) && picks_only(next, commit)) donor = {next, next.tree, is_repair(next)};
      continue;
    }
    if (next.parents.size() != 1 || !origins.empty() || (is_own_work(next) && !is_repair(next))) break;
    donor->tree = next.tree;
    donor->repaired = donor->repaired || is_repair(next);
  }
  return donor;
}

/// What backhaul inferred there is nobody's decision, and has to pass this target's own checks.
bool was_automatic(Context context, const git::Commit& commit, const Donor& donor) {
  context.reuse = false;
  context.base = donor.first.parents[0];
  return apply_commit(context, commit, context.repo.objects().parent_tree(donor.first)).tree == donor.tree;
}

bool had_same_conflicts(const git::Objects& objects, const Donor& donor, const Attempt& attempt) {
  return std::all_of(attempt.conflicts.begin(), attempt.conflicts.end(), [&](const git::Conflict& conflict) {
    return objects.leaf(objects.parent_tree(donor.first), conflict.path) == conflict.target;
  });
}

/// Settles the attempt's conflicts with the donor's change, if that applies.
bool take_from(const Context& context, const Donor& donor, const git::Oid& onto, Rule rule,
               const std::string& place, Attempt& attempt) {
  git::Objects& objects = context.repo.objects();
  const Attempt theirs = merge_by_rules(context, {objects.parent_tree(donor.first), onto, donor.tree});
  if (!theirs.conflicts.empty() || theirs.tree == onto) return false;
  for (const auto& change : objects.diff(onto, theirs.tree)) {
    const bool is_adapted = change.after != objects.leaf(attempt.tree, change.path) ||
                            std::any_of(attempt.conflicts.begin(), attempt.conflicts.end(),
                                        [&](const auto& conflict) { return conflict.path == change.path; });
    if (is_adapted && git::has_leftover_markers(change.path, objects.content(change.after),
                                                {objects.content(change.before)}))
      return false;
  }
  for (const auto& ruled : theirs.resolutions) {
    const auto same = [&](const Resolution& known) {
      return known.path == ruled.path && known.rule == ruled.rule;
    };
    if (std::none_of(attempt.resolutions.begin(), attempt.resolutions.end(), same))
      attempt.resolutions.push_back(ruled);
  }
  take_adapted_files(objects, onto, theirs.tree, rule,
                     fmt::format("as in {} {}", donor.first.id.brief(), place), attempt);
  return true;
}

}  // namespace

bool is_newer_branch(const std::string& name, const std::string& than) {
  const NumberedName one(name);
  const NumberedName other(than);
  return one.frame == other.frame && one.numbers > other.numbers;
}

std::vector<size_t> newest_first(const Strings& targets) {
  std::vector<size_t> order;
  for (size_t i = 0; i < targets.size(); ++i) {
    const auto older = [&](size_t placed) { return is_newer_branch(targets[i], targets[placed]); };
    order.insert(std::find_if(order.begin(), order.end(), older), i);
  }
  return order;
}

Strings newer_branches(const Context& context) {
  constexpr size_t most_asked = 4;
  Strings names;
  for (const auto& branch : context.origin.branches()) {
    if (is_newer_branch(branch.first, context.branch.name) && branch.first != context.source)
      names.push_back(branch.first);
  }
  std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) { return is_newer_branch(b, a); });
  names.resize(std::min(names.size(), most_asked));
  return names;
}

void reuse_newer_backport(const Context& context, const git::Commit& commit, const git::Oid& onto,
                          Attempt& attempt) {
  if (attempt.conflicts.empty()) return;
  for (const auto& name : newer_branches(context)) {
    const auto donor = find_merged(context, name, commit);
    if (donor && take_from(context, *donor, onto, Rule::newer_backport, "on " + name, attempt)) return;
  }
  if (!context.other_backports) return;
  const std::string& target = context.branch.name;
  for (const auto& other : context.other_backports()) {
    const auto found = find_unmerged(context.repo.objects(), other, commit);
    if (!found) continue;
    const Donor& donor = *found;
    // An adaptation to older code may do without something that this target has.
    if (is_newer_branch(target, other.target) && !had_same_conflicts(context.repo.objects(), donor, attempt))
      continue;
    if (was_automatic(context, commit, donor)) continue;
    // Until it is merged, an agent's work stays marked as that wherever it goes.
    const Rule rule = donor.repaired                          ? Rule::repair
                      : is_newer_branch(other.target, target) ? Rule::newer_backport
                                                              : Rule::other_backport;
    if (take_from(context, donor, onto, rule, fmt::format("for {} ({})", other.target, other.where), attempt))
      return;
  }
}

}  // namespace backhaul::pick
