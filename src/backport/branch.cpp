#include "backport/branch.hpp"

#include <fmt/format.h>

#include "git/lfs.hpp"

namespace backhaul::backport {
namespace {

constexpr std::string_view own_reflog_entry = "backhaul: composed";

/// The messages from `base` to `tip`, if `tip` is a straight line of at most `limit` commits on `base`.
std::optional<Strings> messages_since(const git::Objects& objects, const git::Oid& base, git::Oid tip,
                                      size_t limit) {
  Strings messages;
  while (tip != base) {
    if (messages.size() == limit || !objects.has(tip)) return std::nullopt;
    const git::Commit commit = objects.commit(tip);
    if (commit.parents.size() != 1) return std::nullopt;
    messages.push_back(commit.message);
    tip = commit.parents[0];
  }
  return messages;
}

/// Whether two commits differ only in when and by whom they were committed.
bool has_same_content(const git::Objects& objects, const git::Oid& base, const git::Oid& ours,
                      const git::Oid& theirs) {
  if (objects.commit(ours).is_signed && !objects.commit(theirs).is_signed) return false;
  const auto messages = messages_since(objects, base, ours, SIZE_MAX);
  return objects.tree_of(ours) == objects.tree_of(theirs) && messages &&
         messages == messages_since(objects, base, theirs, messages->size());
}

}  // namespace

std::string storable_name(const std::string& name, const std::map<std::string, git::Oid>& taken) {
  std::string usable = name;
  for (size_t slash = name.find('/'); slash != std::string::npos; slash = name.find('/', slash + 1)) {
    if (taken.contains(name.substr(0, slash))) usable = replace_all(name, "/", "-");
  }
  const auto below = taken.lower_bound(usable + "/");
  return below != taken.end() && below->first.starts_with(usable + "/") ? usable + "-backport" : usable;
}

git::Oid keep_locally(const git::Repository& repo, const std::string& branch, const git::Oid& base,
                      const git::Oid& head, Author author, const git::Oids& replaceable) {
  const std::string ref = "refs/heads/" + branch;
  const auto move_from = [&](const git::Oid& old) {
    const std::string reason(author == Author::backhaul ? own_reflog_entry : "backhaul: resolved by hand");
    return git::Call{{"update-ref", "--create-reflog", "-m", reason, ref, head.hex(), old.hex()}};
  };
  if (repo.attempt(move_from({})).ok()) return head;
  const auto existing = repo.resolve(ref);
  if (existing && has_same_content(repo.objects(), base, head, *existing)) return *existing;
  if (existing) {
    const bool ours =
        has(replaceable, *existing) ||
        trim(repo.run({{"log", "--walk-reflogs", "-1", "--format=%gs", ref, "--"}})) == own_reflog_entry;
    const bool checked_out = !trim(repo.run({{"for-each-ref", "--format=%(worktreepath)", ref}})).empty();
    if (!ours || checked_out) {
      throw Error(ErrorKind::refused,
                  fmt::format("the local branch {} {}, so it is left alone", branch,
                              ours ? "is checked out" : "holds a person's work"),
                  fmt::format("Rename or delete it and run again. The new result is commit {}.", head.hex()));
    }
  }
  repo.run(move_from(existing.value_or(git::Oid())));
  return head;
}

git::Oid push_branch(const git::Repository& repo, git::Origin& destination, const Push& push) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto existing = destination.tip(push.branch);
    if (existing == push.head) return push.head;
    if (existing) {
      const auto length =
          messages_since(repo.objects(), push.base, push.head, SIZE_MAX).value_or(Strings()).size();
      destination.fetch({*existing}, static_cast<int>(length) + 1);
      if (has_same_content(repo.objects(), push.base, push.head, *existing)) return *existing;
      if (!push.may_replace(*existing)) {
        throw Error(
            ErrorKind::refused,
            fmt::format("the branch {} on {} holds commits that backhaul did not make, so it is left alone",
                        push.branch, destination.remote()),
            "Open a pull request from it yourself, or delete or rename it and run again.");
      }
    }
    git::upload_lfs_objects(repo, destination.remote(), push.base, push.head);
    if (destination.push(push.branch, push.head, existing)) return push.head;
  }
  throw Error(
      ErrorKind::git,
      fmt::format("something else keeps pushing to the branch {} on {}", push.branch, destination.remote()),
      "Run again when the other runs have ended.");
}

}  // namespace backhaul::backport
