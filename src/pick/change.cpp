#include "pick/change.hpp"

#include "util/pattern.hpp"

namespace backhaul::pick {

git::Oids commits_of(const Changes& changes) {
  git::Oids commits;
  for (const auto& change : changes) append(commits, change.commits);
  return commits;
}

std::optional<long> pr_in_subject(std::string_view subject) {
  static const Pattern merged(R"(^Merge pull request #(\d{1,9})\b)");
  static const Pattern squashed(R"(\(#(\d{1,9})\)\s*$)");
  auto found = merged.find(subject);
  if (!found) found = squashed.find(subject);
  return found ? parse_number((*found)[1]) : std::nullopt;
}

Change change_of_commit(const git::Commit& commit) {
  Change change{pr_in_subject(commit.subject()), {commit.id}, commit.subject()};
  if (change.pr && change.title.starts_with("Merge pull request #")) {
    // GitHub puts the pull request's title under the subject.
    const std::string_view title = first_line(trim(trim(commit.message).substr(change.title.size())));
    if (!title.empty()) change.title = title;
  } else if (change.pr) {
    change.title = trim(change.title.substr(0, change.title.rfind("(#")));
  }
  return change;
}

void sort_by_landing(const git::Repository& repo, git::Origin& origin, Changes& changes) {
  if (changes.size() < 2) return;
  git::Oids ends;
  for (const auto& change : changes) ends.push_back(change.commits.back());
  git::Call walk{{"rev-list", "--date-order", "--reverse", "--stdin"}};
  for (const auto& end : ends) walk.input += end.hex() + "\n";
  if (const auto base = origin.connect(ends)) walk.input += "^" + base->hex() + "\n";
  // The common ancestor is not listed, and so keeps position 0.
  std::map<git::Oid, size_t> position;
  for (const auto& commit : repo.run_for_ids(walk)) position.emplace(commit, position.size() + 1);
  std::stable_sort(changes.begin(), changes.end(), [&](const Change& a, const Change& b) {
    return position[a.commits.back()] < position[b.commits.back()];
  });
  std::set<git::Oid> seen;
  for (auto& change : changes)
    std::erase_if(change.commits, [&](const git::Oid& id) { return !seen.insert(id).second; });
  std::erase_if(changes, [](const Change& change) { return change.commits.empty(); });
}

}  // namespace backhaul::pick
