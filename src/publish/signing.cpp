#include "publish/signing.hpp"

#include <fmt/format.h>

#include <map>

#include "git/commit.hpp"
#include "request/destination.hpp"

namespace backhaul::publish {
namespace {

/// `Name <email>`, without the date.
std::string person_in(const std::string& identity) {
  return identity.substr(0, identity.rfind('>') + 1);
}

/// The forge makes the token's owner the author, so the real one is named in a trailer.
std::string crediting_author(const git::Commit& commit, const std::string& runner) {
  const std::string author = person_in(commit.author);
  const std::string trailer = "Co-authored-by: " + author;
  if (author == runner || contains(lower(commit.message), "\n" + lower(trailer))) return commit.message;
  return git::add_trailer(commit.message, trailer);
}

/// Absent if the forge leaves a commit unverified.
std::optional<git::Oid> copy_through_forge(git::Clone& clone, const policy::Policy& policy,
                                           forge::WritableForge& forge, const git::Oid& base,
                                           const git::Oid& head) {
  const git::Objects& objects = clone.objects();
  const std::string runner = person_in(clone.repo().attempt({{"var", "GIT_AUTHOR_IDENT"}}).out);
  std::map<git::Oid, git::Oid> copies;
  std::map<git::Oid, git::Commit> expected;
  // A person may have merged the target, or anything else, into a local backport.
  for (const auto& id :
       clone.repo().run_for_ids({{"rev-list", "--reverse", "--topo-order", head.hex(), "^" + base.hex()}})) {
    git::Commit commit = objects.commit(id);
    const git::Oid parent_tree = objects.parent_tree(commit);
    for (auto& parent : commit.parents) {
      if (copies.contains(parent)) parent = copies[parent];
    }
    const forge::SignedCommit copy =
        forge.sign_commit(objects, {request::push_repository(clone, policy, forge), commit.parents,
                                    parent_tree, commit.tree, crediting_author(commit, runner)});
    if (!copy.verified) return std::nullopt;
    copies[id] = copy.id;
    expected[copy.id] = commit;
  }
  // An id covers all that is in a commit, so what git fetches settles what the forge made.
  request::push_remote(clone, policy, &forge).fetch({copies.at(head)}, static_cast<int>(copies.size()) + 1);
  for (const auto& [id, commit] : expected) {
    if (objects.has(id) && objects.tree_of(id) == commit.tree && objects.commit(id).parents == commit.parents)
      continue;
    throw Error(
        ErrorKind::forge,
        fmt::format("the commit {} that {} signed has another tree or parent than the one that was tested",
                    id.brief(), forge.capabilities().name),
        "Nothing was published. Set `verified_commits: false` in the policy, and sign with commit.gpgsign.");
  }
  return copies.at(head);
}

/// Whether commits for `target` should be signed by the forge: the policy asks for that, or it leaves the
/// choice open, git has no key, and the target requires signatures.
bool wants_forge_signature(const git::Repository& repo, const policy::Policy& policy,
                           forge::WritableForge& forge, const std::string& target) {
  if (policy.verified_commits) return *policy.verified_commits;
  return !repo.config_flag("commit.gpgsign") && forge.requires_signatures(target);
}

}  // namespace

Signed sign_for_target(git::Clone& clone, const policy::Policy& policy, forge::WritableForge& forge,
                       const std::string& target, const git::Oid& base, const git::Oid& head) {
  const std::string& name = forge.capabilities().name;
  const auto without_forge = [&](const std::string& reason) {
    if (clone.repo().config_flag("commit.gpgsign")) return Signed{head};
    const std::string demand =
        policy.verified_commits.value_or(false) ? "the policy asks for" : target + " requires";
    return Signed{
        head,
        {fmt::format("{} signed commits, and these are not signed: {}. To sign them with a key of your own, "
                     "set commit.gpgsign",
                     demand, reason)}};
  };
  if (!wants_forge_signature(clone.repo(), policy, forge, target)) {
    const bool is_required = !clone.repo().config_flag("commit.gpgsign") && forge.requires_signatures(target);
    return is_required ? without_forge("the policy has `verified_commits: false`") : Signed{head};
  }
  if (!forge.capabilities().signs_commits) return without_forge(name + " does not sign commits for backhaul");
  if (forge.current_user())
    return without_forge(name + " signs for an App's token or GITHUB_TOKEN, but not for a personal token");
  try {
    const auto copy = copy_through_forge(clone, policy, forge, base, head);
    return copy ? Signed{*copy} : without_forge(name + " did not mark its copies as verified");
  } catch (const forge::Refusal& refusal) {
    return without_forge(refusal.what());
  }
}

}  // namespace backhaul::publish
