#include "pick/presence.hpp"

#include <fmt/format.h>

#include "model/change.hpp"

namespace backhaul::pick {
namespace {

/// Whether `later` says that it reverts `earlier`: by its id or, as a squashed revert does, by its title.
bool says_it_reverts(const git::Commit& later, const git::Commit& earlier) {
  if (contains(later.message, "This reverts commit " + earlier.id.hex())) return true;
  if (!later.message.starts_with("Revert \"")) return false;
  const std::string title = change_of_commit(earlier).title;
  const std::string_view words = std::string_view(title).substr(0, title.find(" (#"));
  return !words.empty() && contains(first_line(later.message), words);
}

bool brought_in(const git::Repository& repo, const git::Oid& merge, const git::Oid& commit) {
  const git::Oid mainline = repo.objects().commit(merge).parents.at(0);
  return repo.is_ancestor(commit, merge) && !repo.is_ancestor(commit, mainline);
}

}  // namespace

std::string origin_line(const git::Oid& commit) {
  return fmt::format("(cherry picked from commit {})", commit.hex());
}

git::Oids origins_in(std::string_view message) {
  static const Pattern line(R"(\(cherry picked from commit ([0-9a-f]{40})\))");
  git::Oids origins;
  for (const auto& found : line.find_all(message)) origins.emplace_back(found[1]);
  return origins;
}

std::optional<git::Oid> find_holder(const Context& context, const git::Oid& tip, const git::Commit& commit) {
  if (context.repo.is_shallow()) context.origin.connect({tip, commit.id});
  // Nothing older than the commit can hold it; a day's grace covers wrong clocks.
  const int64_t since = std::max<int64_t>(std::min(commit.author_time, commit.commit_time) - 86400, 0);
  const std::string log = context.repo.run({{"log", "-z", "--topo-order", "--reverse", "--format=%H%P%n%B",
                                             fmt::format("--max-age={}", since), tip.hex(), "--"}});
  std::optional<git::Commit> holder;
  std::vector<git::Commit> merges;  // Those after the holder.
  for (const auto& record : split(log, '\0')) {
    const std::string_view ids = first_line(record);
    const git::Commit next{.id = git::Oid(ids.substr(0, 40)), .message = record.substr(ids.size() + 1)};
    const auto undoes_merge = [&](const git::Commit& merge) {
      return says_it_reverts(next, merge) && brought_in(context.repo, merge.id, holder->id);
    };
    const bool reverts =
        holder && contains(lower(next.message), "revert") &&
        (says_it_reverts(next, *holder) || std::any_of(merges.begin(), merges.end(), undoes_merge));
    if (reverts || contains(next.message, "This reverts commit " + commit.id.hex())) {
      holder.reset();
    } else if (next.id == commit.id || contains(next.message, origin_line(commit.id))) {
      holder = next;
      merges.clear();
    } else if (holder && contains(ids, " ")) {
      merges.push_back(next);
    }
  }
  return holder ? std::optional(holder->id) : std::nullopt;
}

bool history_has(const Context& context, const git::Commit& commit) {
  return find_holder(context, context.base, commit).has_value();
}

}  // namespace backhaul::pick
