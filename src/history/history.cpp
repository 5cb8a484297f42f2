#include "history/history.hpp"

#include <unordered_map>
#include "git/range.hpp"

namespace backhaul::history {
namespace {

/// A subject without the pull request numbers that landing it added.
std::string bare_subject(std::string_view subject) {
  static const Pattern numbers(R"((?: \(#\d+\))+$)");
  return numbers.replace(std::string(subject), "");
}

}  // namespace

History::History(const git::Repository& repo, const git::Oid& last, const git::Oids& known) : tip(last) {
  const git::Oids listed = git::commits_between(repo, last, known);
  std::set<git::Oid> unseen(listed.begin(), listed.end());
  std::vector<git::Commit> line;
  for (git::Oid id = tip; unseen.erase(id) > 0;) {
    line.push_back(repo.objects().commit(id));
    if (!line.back().parents.empty()) id = line.back().parents[0];
  }
  for (; !line.empty(); line.pop_back()) {
    const git::Commit& commit = line.back();
    Landing landing{.change = change_of_commit(commit), .message = commit.message};
    std::string author = commit.author;
    for (git::Oids pending = commit.parents; !pending.empty();) {
      const git::Oid id = pending.back();
      pending.pop_back();
      if (unseen.erase(id) == 0) continue;
      const git::Commit inner = repo.objects().commit(id);
      if (landing.merged.empty()) author = inner.author;
      landing.merged.push_back(id);
      landing.message += "\n" + inner.message;
      append(pending, inner.parents);
      by_commit_.emplace(id.hex(), landings.size());
    }
    landing.author = trim(author.substr(0, author.find('<')));
    by_commit_.emplace(commit.id.hex(), landings.size());
    if (landing.change.pr) by_pull_[*landing.change.pr] = landings.size();
    landings.push_back(std::move(landing));
  }
}

std::optional<size_t> History::find_commit(const std::string& id) const {
  const auto found = by_commit_.lower_bound(id);
  return found != by_commit_.end() && found->first.starts_with(id) ? std::optional(found->second)
                                                                   : std::nullopt;
}

std::optional<size_t> History::find_pull(long number) const {
  const auto found = by_pull_.find(number);
  return found == by_pull_.end() ? std::nullopt : std::optional(found->second);
}

std::set<size_t> History::named_in(std::string_view text) const {
  static const Pattern reference(R"((?:#|/pull/|\b[Gg][Hh]-)(\d{1,9})\b|\b([0-9a-f]{7,40})\b)");
  std::set<size_t> named;
  for (const auto& found : reference.find_all(text)) {
    const auto landing =
        found[1].empty() ? find_commit(std::string(found[2])) : find_pull(*parse_number(found[1]));
    if (landing) named.insert(*landing);
  }
  return named;
}

void History::assign_pull(size_t landing, long number) {
  landings[landing].change.pr = number;
  by_pull_[number] = landing;
}

void History::link_reverts() {
  static const Pattern by_id(R"((?m)^This reverts commit ([0-9a-f]{7,40})\b)");
  static const Pattern by_subject(R"re(^Revert "(.*)"$)re");
  std::map<std::string, size_t> subjects;
  std::unordered_map<Hash, size_t> patches;
  for (size_t at = 0; at < landings.size(); ++at) {
    Landing& landing = landings[at];
    const std::string subject = bare_subject(landing.change.title);
    // A squashed change may quote a revert among much else.
    const bool is_revert = contains(lower(subject), "revert") || landing.merged.size() == 1;
    for (const auto& found : by_id.find_all(landing.message)) {
      const std::string id(found[1]);
      // Reverting one commit of a merge leaves the rest of it standing.
      const auto earlier = find_commit(id);
      if (earlier && *earlier < at && is_revert &&
          (landings[*earlier].id().hex().starts_with(id) || landings[*earlier].merged.size() == 1))
        landing.reverts = earlier;
    }
    if (const auto quoted = by_subject.find(subject); quoted && !landing.reverts) {
      const auto earlier = subjects.find(bare_subject((*quoted)[1]));
      if (earlier != subjects.end()) landing.reverts = earlier->second;
    }
    if (landing.balance != 0) {
      const auto earlier = patches.find(-landing.balance);
      if (!landing.reverts && earlier != patches.end()) landing.reverts = earlier->second;
      patches[landing.balance] = at;
    }
    subjects[subject] = at;
  }
  for (size_t at = landings.size(); at-- > 0;) {
    if (landings[at].reverts && !landings[at].reverted_by) landings[*landings[at].reverts].reverted_by = at;
  }
}

}  // namespace backhaul::history
