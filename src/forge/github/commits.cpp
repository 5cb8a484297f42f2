#include <fmt/format.h>

#include <set>

#include "forge/github/github.hpp"
#include "http/json.hpp"

namespace backhaul::forge {
namespace {

/// GitHub times out on larger requests.
constexpr size_t max_tree_entries = 100;

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    size_t bits = 0;
    for (size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < group.size() ? static_cast<uint8_t>(group[i]) : 0U);
    for (size_t i = 0; i < 4; ++i) text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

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
  // GitHub signs only if the request names no author and no committer.
  const Json commit = create(
      "commits", {{"message", wanted.message}, {"tree", tree}, {"parents", Strings{wanted.parent.hex()}}});
  return {git::Oid(http::field(commit, "/sha")), http::field(commit, "/verification/verified", false)};
}

}  // namespace backhaul::forge
