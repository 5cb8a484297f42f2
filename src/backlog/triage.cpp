#include "backlog/triage.hpp"

#include "util/branch_name.hpp"
#include "util/pattern.hpp"

namespace backhaul::backlog {
namespace {

fs::path put_off_file(const git::Repository& repo, const std::string& branch) {
  return repo.common_dir() / "backhaul/triage" / branch_as_file_name(branch);
}

bool looks_like_fix_for(const git::Objects& objects, const Change& change, const git::Oid& tip) {
  static const Pattern wording(
      R"((?i)\b(?:fix(?:e[sd])?|bug(?:fix)?|regression|crash|leak|overflow|race|deadlock|CVE-\d+)\b)");
  if (!wording.matches(change.title)) return false;
  const git::Commit commit = objects.commit(change.commits.back());
  auto edits = objects.diff(objects.parent_tree(commit), commit.tree);
  std::erase_if(edits, [](const git::FileChange& edit) { return !edit.before; });
  return !edits.empty() && std::all_of(edits.begin(), edits.end(), [&](const git::FileChange& edit) {
    return objects.leaf(objects.tree_of(tip), edit.path).has_value();
  });
}

}  // namespace

std::vector<Decision> decisions_for(git::Clone& clone, const history::BranchStatus& status, bool unlabelled) {
  std::vector<Decision> decisions;
  for (const auto& one : status.changes) {
    const bool is_owed = one.blocks() && one.state != history::State::open && !one.open_exclusion;
    if (!is_owed && !(unlabelled && one.state == history::State::not_requested && !one.left_out &&
                      (one.suggested || looks_like_fix_for(clone.objects(), one.change, status.tip))))
      continue;
    // A rebased pull request comes once for each of its commits.
    if (!decisions.empty() && one.change.pr && decisions.back().change.pr == one.change.pr) continue;
    decisions.push_back({one.change, one.author,
                         one.state == history::State::partial ? "only in part on the branch: " + one.evidence
                         : is_owed || one.suggested
                             ? one.evidence
                             : "nobody asked for it, but it looks like a fix to code that the branch has"});
  }
  const fs::path file = put_off_file(clone.repo(), status.name);
  const Strings later = fs::exists(file) ? split(read_file(file), '\n') : Strings();
  std::stable_partition(decisions.begin(), decisions.end(),
                        [&](const Decision& one) { return !has(later, one.change.reference()); });
  return decisions;
}

void put_off(const git::Repository& repo, const std::string& branch, const Change& change) {
  const fs::path file = put_off_file(repo, branch);
  fs::create_directories(file.parent_path());
  append_file(file, change.reference() + "\n");
}

}  // namespace backhaul::backlog
