#include "workspace/build_inputs.hpp"

#include <fmt/format.h>

#include "util/pattern.hpp"

namespace backhaul::workspace {
namespace {

/// How many generations a shallow clone's history is extended by. A release branch has a tag within that.
constexpr int history_depth = 1000;

git::Call store_fetch(const Strings& flags, const std::string& source, const git::Oids& wanted) {
  git::Call call{.args = {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no",
                          "--no-auto-gc", "--stdin"},
                 .may_prompt = true};
  append(call.args, flags);
  append(call.args, {"--", source});
  for (const auto& id : wanted) call.input += id.hex() + "\n";
  return call;
}

bool is_local_path(const std::string& url) {
  return url.find(':') == std::string::npos || url.find('/') < url.find(':');
}

}  // namespace

BuildInputs::BuildInputs(const git::Repository& repo, const git::Oid& commit, fs::path folder,
                         Upstream upstream)
    : repo_(repo),
      folder_(std::move(folder)),
      upstream_(std::move(upstream)),
      fetch_url_(repo.top()),
      tags_(git::local_tags(repo)),
      boundary_(repo.shallow_boundary()) {
  git::Repository::create(folder_ / "modules", repo.environment());
  const bool has_remote = repo.remote_url(upstream_.remote).has_value();
  if (has_remote) fetch_url_ = trim(repo.run({{"ls-remote", "--get-url", "--", upstream_.remote}}));
  if (is_local_path(fetch_url_)) fetch_url_ = (repo.top() / fetch_url_).lexically_normal();
  static const Pattern password(R"(^(https?://)[^/]*@)");
  url_ = password.replace(fetch_url_, R"(\1)");
  if (repo.config_flag(incomplete_history_setting))
    missing_history_ = "the job that wrote the hand-off could not fetch the tags and history";
  if (!has_remote || !upstream_.online) return;
  try {
    fetch_history_and_tags(commit);
  } catch (const Error& error) {
    missing_history_ = fmt::format("the tags and history could not be fetched: {}", first_line(error.what()));
  }
}

std::vector<fs::path> BuildInputs::object_folders() const {
  std::vector<fs::path> folders{repo_.objects_dir(), folder_ / "modules/.git/objects"};
  if (history_) folders.push_back(history_->objects_dir());
  return folders;
}

void BuildInputs::open_store(std::optional<git::Repository>& store, const char* name) const {
  if (store) return;
  store.emplace(folder_ / name, git::without_repository(repo_.environment()), repo_.progress());
  // A header that is not tied to a URL is meant for the clone's own remote.
  static const Pattern network(R"(^(?:http|credential|url|protocol)\.|^core\.sshcommand$)");
  for (const auto& setting : split(repo_.run({{"config", "--local", "--includes", "--list", "-z"}}), '\0')) {
    const size_t end = setting.find('\n');
    const std::string key = setting.substr(0, end);
    if (network.matches(key) && (key != "http.extraheader" || &store == &history_))
      store->add_config(key, end == std::string::npos ? "true" : setting.substr(end + 1));
  }
}

void BuildInputs::fetch_into_history(const Strings& flags, const git::Oids& wanted) {
  if (!history_) {
    git::Repository::create(folder_ / "history", repo_.environment());
    open_store(history_, "history");
    history_->add_config("remote.origin.url", fetch_url_);
  }
  history_->run(store_fetch(flags, "origin", wanted));
}

void BuildInputs::fetch_history_and_tags(const git::Oid& commit) {
  const git::Tags listed =
      git::list_tags(repo_, git::Origin(repo_, upstream_.remote, git::Origin::Reach::online));
  if (listed.empty()) return;
  const auto is_there = [&](const git::Oid& id) {
    return repo_.objects().has(id) || (history_ && history_->objects().has(id));
  };
  git::Oids cut =
      repo_.is_shallow() ? repo_.run_for_ids({{"rev-list", "--max-parents=0", commit.hex()}}) : git::Oids();
  std::erase_if(cut, [&](const git::Oid& id) { return !boundary_.contains(id); });
  if (!cut.empty()) {
    repo_.progress().tick("fetching history for the steps");
    fetch_into_history({"--filter=blob:none", fmt::format("--depth={}", history_depth)}, cut);
    std::erase_if(boundary_, [&](const git::Oid& id) { return history_->objects().has(id); });
    boundary_.merge(history_->shallow_boundary());
  }
  git::Oids annotations;
  for (const auto& [name, tag] : listed) {
    if (is_there(tag.commit) && !is_there(tag.object)) annotations.push_back(tag.object);
  }
  if (!annotations.empty()) fetch_into_history({"--filter=tree:0", "--depth=1"}, annotations);
  for (const auto& [name, tag] : listed) {
    if (is_there(tag.commit)) tags_[name] = tag;
  }
}

const git::Repository& BuildInputs::find_submodule(const git::Oid& commit,
                                                   const std::vector<fs::path>& nearby,
                                                   const std::string& url) {
  if (repo_.objects().has(commit)) return repo_;
  open_store(modules_, "modules");
  if (modules_->objects().has(commit)) return *modules_;
  for (const auto& folder : nearby) {
    git::Call local = store_fetch({"--depth=1"}, folder, {commit});
    local.env["GIT_ALLOW_PROTOCOL"] = "file";
    if (fs::exists(folder) && modules_->attempt(local).ok()) return *modules_;
  }
  if (!upstream_.online && !is_local_path(url) && !url.starts_with("file://"))
    throw Error(ErrorKind::git, "this run is offline, and has no copy of it",
                "Run `git submodule update --init`.");
  git::Call remote = store_fetch({"--depth=1"}, url, {commit});
  remote.env["GIT_PROTOCOL_FROM_USER"] = "0";  // The URL comes from a file, so git is as wary as usual.
  repo_.progress().tick("fetching the submodule " + url);
  modules_->run(remote);
  return *modules_;
}

}  // namespace backhaul::workspace
