#include <fmt/format.h>

#include <set>

#include "forge/github/github.hpp"
#include "http/json.hpp"
#include "util/base64.hpp"

namespace backhaul::forge {
namespace {

/// GitHub times out on larger requests.
constexpr size_t max_tree_entries = 100;

}  // namespace

/// An object is named by its content, so any of these requests may be repeated.
SignedCommit GitHub::sign_commit(const git::Objects& objects, const CommitToSign& wanted) {
  const auto create = [&](const char* kind, const Json& body) {
    Json made;
    client().send({"POST", fmt::format("/repos/{}/git/{}", wanted.repository, kind), http::dump(body),
                   [&](const Json& answer) {
                     static_cast<void>(answer.at("sha").get<std::string>());
                     made = answer;
                   }});
    return made;
  };
  auto changes = objects.diff(wanted.parent_tree, wanted.tree);
  objects.prefetch(changes);
  // A file may take the place of a folder, or a folder that of a file.
  std::stable_partition(changes.begin(), changes.end(), [](const auto& change) { return !change.after; });
  std::string tree = wanted.parent_tree.hex();
  std::set<git::Oid> sent;
  Json entries = Json::array();
  for (const auto& change : changes) {
    const git::Entry entry = change.after ? *change.after : change.before.value();
    if (change.after && entry.is_blob() && sent.insert(entry.id).second)
      create("blobs", {{"content", base64(objects.blob(entry.id))}, {"encoding", "base64"}});
    entries.push_back({{"path", change.path},
                       {"mode", fmt::format("{:06o}", entry.mode)},
                       {"type", entry.is_blob() ? "blob" : "commit"},
                       {"sha", change.after ? Json(entry.id.hex()) : Json()}});
    if (entries.size() == max_tree_entries || &change == &changes.back()) {
      tree = create("trees", {{"base_tree", tree}, {"tree", entries}}).at("sha");
      entries.clear();
    }
  }
  Strings parents;
  for (const auto& parent : wanted.parents) parents.push_back(parent.hex());
  // GitHub signs only if the request names no author and no committer.
  const Json commit = create("commits", {{"message", wanted.message}, {"tree", tree}, {"parents", parents}});
  return {git::Oid(http::field(commit, "/sha")), http::field(commit, "/verification/verified", false)};
}

}  // namespace backhaul::forge
