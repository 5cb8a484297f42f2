#include "workspace/work_folder.hpp"

#include <set>

#include "git/work_folder.hpp"

namespace backhaul::workspace {

WorkFolder::WorkFolder(const git::Repository& repo, fs::path path, fs::path index, Strings settings)
    : repo_(repo), path_(std::move(path)), index_(std::move(index)), settings_(std::move(settings)) {}

git::Call WorkFolder::here(const Strings& args) const {
  git::Call call{.env = {{"GIT_INDEX_FILE", index_}}, .work_tree = path_, .may_prompt = true};
  for (const char* setting :
       {"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
        "core.untrackedCache=false", "core.ignoreStat=false", "core.trustctime=true",
        "core.checkStat=default", "core.safecrlf=false", "submodule.recurse=false", "checkout.workers=0"}) {
    append(call.args, {"-c", setting});
  }
  append(call.args, settings_);
  append(call.args, args);
  return call;
}

void WorkFolder::check_out(const git::Oid& commit) const {
  repo_.run(here({"read-tree", "--reset", "-u", commit.hex()}));
}

Strings WorkFolder::list(const Strings& arguments) const {
  git::Call call = here({"ls-files", "-z"});
  call.env["GIT_LITERAL_PATHSPECS"] = "0";
  append(call.args, arguments);
  return split(repo_.run(call), '\0');
}

Strings WorkFolder::edited() const {
  return git::edited_files(repo_, here({}));
}

Strings WorkFolder::written(const Strings& forced, const Globs& outputs) const {
  Strings paths = edited();
  for (auto& path : list({"--others", "--exclude-standard"})) {
    if (path.ends_with('/')) path.pop_back();  // Another repository, which becomes a submodule.
    paths.push_back(path);
  }
  if (!outputs.empty()) {
    for (const auto& path : list({"--others", "--exclude-per-directory=.gitignore"})) {
      if (any_matches(outputs, path) && !path.ends_with('/')) paths.push_back(path);
    }
  }
  if (!forced.empty()) {
    const Strings listed = list();
    const std::set<std::string> tracked(listed.begin(), listed.end());
    std::copy_if(forced.begin(), forced.end(), std::back_inserter(paths),
                 [&](const std::string& path) { return !tracked.contains(path); });
  }
  return paths;
}

git::Oid WorkFolder::store(const Strings& paths) const {
  return git::stage_files(repo_, here({}), paths);
}

}  // namespace backhaul::workspace
