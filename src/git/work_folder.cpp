#include "git/work_folder.hpp"

#include <set>

namespace backhaul::git {
namespace {

Call with_arguments(Call call, const Strings& args) {
  append(call.args, args);
  return call;
}

bool is_as_checked_out(const Repository& repo, const Call& here, const std::string& path, const Oid& blob) {
  const std::string on_disk = read_file(here.work_tree / path);
  const std::string committed = repo.objects().blob(blob);
  if (on_disk == committed) return true;
  return replace_all(on_disk, "\r", "") == replace_all(committed, "\r", "") &&
         on_disk == repo.run(with_arguments(here, {"cat-file", "--filters", "--path=" + path, blob.hex()}));
}

}  // namespace

Strings edited_files(const Repository& repo, const Call& here) {
  repo.run(with_arguments(here, {"update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"}));
  // Each file is `:MODE MODE ID ID STATUS`, then its path. One that is unmerged comes twice.
  const Strings fields =
      split(repo.run(with_arguments(here, {"diff-files", "-z", "--raw", "--ignore-submodules=dirty"})), '\0');
  Strings edited;
  for (size_t i = 0; i + 1 < fields.size(); i += 2) {
    const Strings about = split(fields[i].substr(1), ' ');
    const std::string& path = fields[i + 1];
    if (!edited.empty() && edited.back() == path) continue;
    const bool same_kind = about.at(4) == "M" && about[0] == about[1] && about[0].starts_with("100");
    if (!same_kind || !is_as_checked_out(repo, here, path, Oid(about[2]))) edited.push_back(path);
  }
  return edited;
}

Oid stage_files(const Repository& repo, const Call& here, const Strings& paths) {
  // A file that became a folder, or lies behind a new link, is only taken out.
  std::string gone;
  std::string present;
  for (const auto& path : paths) {
    const fs::path file = here.work_tree / path;
    const fs::file_status status = fs::symlink_status(file);
    const bool is_there =
        fs::exists(status) && (!fs::is_directory(status) || fs::exists(file / ".git")) &&
        fs::canonical(file.parent_path()) == (fs::canonical(here.work_tree) / path).parent_path();
    (is_there ? present : gone) += path + '\0';
  }
  for (const auto& [flag, list] : {std::pair("--force-remove", gone), {"--add", present}}) {
    if (list.empty()) continue;
    Call update = with_arguments(here, {"update-index", flag, "--replace", "-z", "--stdin"});
    update.input = list;
    repo.run(update);
  }
  return Oid(trim(repo.run(with_arguments(here, {"write-tree"}))));
}

WorkFolder::WorkFolder(const Repository& repo, fs::path path, fs::path index, Strings settings)
    : repo_(repo), path_(std::move(path)), index_(std::move(index)), settings_(std::move(settings)) {}

Call WorkFolder::here(const Strings& args) const {
  Call call{.env = {{"GIT_INDEX_FILE", index_}}, .work_tree = path_, .may_prompt = true};
  for (const char* setting :
       {"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
        "core.untrackedCache=false", "core.ignoreStat=false", "core.trustctime=true",
        "core.checkStat=default", "core.safecrlf=false", "submodule.recurse=false", "checkout.workers=0"}) {
    append(call.args, {"-c", setting});
  }
  append(call.args, settings_);
  return with_arguments(call, args);
}

void WorkFolder::check_out(const Oid& commit) const {
  repo_.run(here({"read-tree", "--reset", "-u", commit.hex()}));
}

Strings WorkFolder::list(const Strings& arguments) const {
  Call call = with_arguments(here({"ls-files", "-z"}), arguments);
  call.env["GIT_LITERAL_PATHSPECS"] = "0";
  return split(repo_.run(call), '\0');
}

Strings WorkFolder::edited() const {
  return edited_files(repo_, here({}));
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

Oid WorkFolder::store(const Strings& paths) const {
  return stage_files(repo_, here({}), paths);
}

}  // namespace backhaul::git
