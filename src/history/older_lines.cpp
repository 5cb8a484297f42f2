#include "history/older_lines.hpp"

#include <fmt/format.h>

#include "git/range.hpp"
#include "history/exclusions.hpp"

namespace backhaul::history {

Strings oldest_first(const git::Repository& repo, git::Origin& origin, const std::string& source,
                     Strings branches) {
  if (branches.size() < 2) return branches;
  static const Pattern number(R"(\d+)");
  const git::Oid source_tip = origin.fetch_branch(source);
  std::map<std::string, std::pair<long, std::vector<long>>> ages;
  for (const auto& branch : branches) {
    const git::Oid tip = origin.fetch_branch(branch);
    if (origin.connect({source_tip, tip}) && origin.is_online())
      git::fetch_range(repo, origin, source_tip, {tip});
    auto& [cut, numbers] = ages[branch];
    cut = -std::ssize(git::first_parent_range(repo, tip, source_tip));
    for (const auto& found : number.find_all(branch)) numbers.push_back(parse_number(found[0]).value_or(0));
  }
  std::stable_sort(branches.begin(), branches.end(), [&](const std::string& left, const std::string& right) {
    return ages[left] < ages[right];
  });
  return branches;
}

void add_fixes_of(const BranchStatus& older, BranchHistory& history, bool is_online, BranchStatus& status) {
  const auto pick_command = [&](const std::string& change) {
    return fmt::format("backhaul pick {} --to {}{}", change, shell_quote(status.name),
                       is_online ? "" : " --local");
  };
  std::set<git::Oid> held;
  for (const auto& change : older.changes) {
    const bool is_held = change.state == State::backported || change.state == State::partial;
    if (is_held && !change.incidental && !change.backports.empty()) held.insert(change.change.commits.back());
  }
  for (auto& change : status.changes) {
    const Change& which = change.change;
    if (!held.contains(which.commits.back()) || change.left_out ||
        (change.state != State::not_requested && change.state != State::owed))
      continue;
    const std::string evidence = fmt::format("the older line {} has it", older.name);
    const bool says_more = change.requested || change.suggested || change.reverted_on_branch;
    change.evidence = says_more ? change.evidence + "; " + evidence : evidence;
    if (change.requested) continue;
    change.suggested = true;
    change.next = pick_command(which.bare_reference());
    change.alternative = exclude_command(which, status.name);
  }
  for (const auto& own : older.branch_only) {
    const ChangeStatus here = history.about(own.change, Look::quick).at(0);
    if (here.state != State::backported && !here.left_out)
      status.older_only.push_back({own.change, older.name, pick_command(own.change.commits.back().brief())});
  }
}

}  // namespace backhaul::history
