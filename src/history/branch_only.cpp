#include "history/branch_only.hpp"

#include <fmt/format.h>

#include "git/line_diff.hpp"
#include "git/range.hpp"
#include "history/exclusions.hpp"

namespace backhaul::history {
namespace {

bool differs_by_design(const Comparison& comparison, const std::string& path) {
  const policy::Branch& rules = comparison.branch;
  bool differs = rules.ctk && rules.ctk->file == path;
  for (const auto& step : rules.steps.generate) differs = differs || any_matches(step.outputs, path);
  for (const auto& component : comparison.policy.components) {
    for (const auto& file : component.files) differs = differs || file.path == path;
  }
  return differs;
}

/// Whether an edit only says which release this is: a version file, a changelog, or a setting such as
/// `officialRelease = true` or `set(PROJECT_VERSION 1.4.1)`.
bool marks_a_release(const git::Objects& objects, const FileEdit& edit) {
  static const Pattern own_file(
      R"((?i)(?:^|/)(?:\.?version|changelog|changes|news|history|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?$)");
  static const Pattern setting(
      R"((?i)^[^=:]*?(?:release[ds]?|version|official|stable|snapshot|\b(?:is_?)?dev(?:el(?:opment)?)?|_(?:major|minor|patch))\w*["']?)"
      R"((?:\s*(?:[:?]?=|:|\?|>)\s*|\s+)(?:true|false|on|off|yes|no|["']{2}|["']?v?\d[\w.+-]*["']?|)"
      R"(["']-?(?:dev|pre|rc|alpha|beta|final|release|stable|snapshot)[\w.]*["'])(?:</\w+>)?[\s,;)]*$)");
  if (own_file.matches(edit.path)) return true;
  const auto is_there = [&](const std::optional<git::Entry>& entry) {
    return entry && objects.has(entry->id);
  };
  if (!is_there(edit.before) || !is_there(edit.after)) return false;
  const git::ChangedLines lines =
      git::changed_lines(objects.content(edit.before), objects.content(edit.after));
  const auto are_settings = [](const std::map<std::string, long>& some) {
    return !some.empty() && std::all_of(some.begin(), some.end(), [](const auto& line) {
      return trim(line.first).empty() || setting.matches(trim(line.first));
    });
  };
  return are_settings(lines.added) && are_settings(lines.removed);
}

bool prepares_a_release(const std::string& title) {
  static const Pattern words(
      R"(^(?:chore(?:\([^)]*\))?: *)?(?:(?:prepare |tag )?(?:for )?(?:release:? |version )?)"
      R"(v?\d+\.\d[\w.+-]*(?: release)?|bump (?:the )?version(?: to \S+)?)$)");
  return words.matches(plain_title(title));
}

/// The branch's landings that hold or revert a change of the source.
std::set<size_t> explained_landings(const Divergence& divergence, Matcher& matcher) {
  std::set<size_t> explained;
  for (size_t at = 0; at < divergence.source.landings.size(); ++at) {
    const Match& match = matcher.find(at);
    if (match.reverted_by) explained.insert(*match.reverted_by);
    for (const size_t holder : match.holders) {
      // A fix of its own that shares a line or two with a change is still a fix of its own.
      if (holder == match.holders[0] || match.link == Link::citation) explained.insert(holder);
    }
  }
  return explained;
}

}  // namespace

std::vector<BranchOnly> find_branch_only(const Comparison& comparison, const Divergence& divergence,
                                         Matcher& matcher) {
  const git::Oids unmerged = git::commits_between(comparison.repo, comparison.tip, {divergence.source.tip});
  const std::set<git::Oid> own(unmerged.begin(), unmerged.end());
  const std::set<size_t> explained = explained_landings(divergence, matcher);
  std::vector<BranchOnly> found;
  for (size_t at = 0; at < divergence.branch.landings.size(); ++at) {
    const Landing& landing = divergence.branch.landings[at];
    if (explained.contains(at) || landing.reverts || landing.reverted_by || !own.contains(landing.id()) ||
        landing.author.ends_with("[bot]") || prepares_a_release(landing.change.title))
      continue;
    git::Oids commits = landing.merged;
    commits.push_back(landing.id());
    // The decision may stand under either branch: the one that has the change, or the one that is not to get
    // it.
    if (find_exclusion(comparison.branch, landing.change.pr, commits) != nullptr ||
        find_exclusion(comparison.policy.branch(comparison.source), landing.change.pr, commits) != nullptr)
      continue;
    Strings paths;
    for (const FileEdit* edit : matcher.lacking_on_source(at)) {
      if (!differs_by_design(comparison, edit->path) && !marks_a_release(comparison.repo.objects(), *edit))
        paths.push_back(edit->path);
    }
    if (paths.empty()) continue;
    std::sort(paths.begin(), paths.end());
    found.push_back(
        {landing.change, paths,
         fmt::format("backhaul pick {} --to {}", landing.id().brief(), shell_quote(comparison.source)),
         exclude_command({.commits = {landing.id()}}, comparison.branch.name)});
  }
  return found;
}

}  // namespace backhaul::history
