#include "history/history.hpp"

#include "git/range.hpp"

namespace backhaul::history {
namespace {

std::string name_in(const std::string& author) {
  return std::string(trim(std::string_view(author).substr(0, author.find('<'))));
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
      if (landing.merged.empty()) {
        author = inner.author;
        landing.merged_subject = inner.subject();
      }
      landing.merged.push_back(id);
      landing.message += "\n" + inner.message;
      append(pending, inner.parents);
    }
    landing.author = name_in(author);
    add(std::move(landing));
  }
}

void History::add(Landing landing) {
  for (const auto& id : landing.merged) by_commit_.emplace(id.hex(), landings.size());
  by_commit_.emplace(landing.id().hex(), landings.size());
  if (landing.stack) by_commit_[landing.stack->hex()] = landings.size();
  if (landing.change.pr) by_pull_[*landing.change.pr] = landings.size();
  landings.push_back(std::move(landing));
}

void History::unfold(const git::Objects& objects, const git::Oid& merge) {
  by_commit_.clear();
  by_pull_.clear();
  for (auto& landing : std::exchange(landings, {})) {
    if (landing.id() != merge) {
      add(std::move(landing));
      continue;
    }
    for (auto id = landing.merged.rbegin(); id != landing.merged.rend(); ++id) {
      const git::Commit commit = objects.commit(*id);
      if (commit.parents.size() > 1) continue;
      add({.change = change_of_commit(commit),
           .message = commit.message,
           .author = name_in(commit.author),
           .stack = merge});
    }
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

std::optional<size_t> History::find(const Reference& reference) const {
  return reference.pull ? find_pull(*reference.pull) : find_commit(reference.commit);
}

std::vector<size_t> History::find_all(const Reference& reference) const {
  const auto last = find(reference);
  if (!last) return {};
  const auto is_named = [&](const Landing& landing) {
    return reference.pull ? landing.change.pr == reference.pull
                          : landing.stack && landing.stack->hex().starts_with(reference.commit);
  };
  // They stand together.
  std::vector<size_t> found{*last};
  while (found[0] > 0 && is_named(landings[found[0] - 1])) found.insert(found.begin(), found[0] - 1);
  return found;
}

std::set<size_t> History::named_in(std::string_view text) const {
  std::set<size_t> named;
  for (const auto& reference : references_in(text)) {
    if (const auto landing = find(reference)) named.insert(*landing);
  }
  return named;
}

void History::assign_pull(size_t landing, long number) {
  landings[landing].change.pr = number;
  by_pull_[number] = landing;
}

}  // namespace backhaul::history
