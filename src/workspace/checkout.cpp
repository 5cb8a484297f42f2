#include "workspace/checkout.hpp"

#include <fmt/format.h>

#include "git/fetch.hpp"
#include "git/lfs.hpp"
#include "util/paths.hpp"
#include "util/pattern.hpp"

namespace backhaul::workspace {
namespace {

/// How many commits go along to another machine.
constexpr int exported_commits = 2000;

/// Whether a command has left `folder` a folder, with no link on the way that would lead our writes
/// elsewhere.
bool is_real_folder(const fs::path& folder) {
  std::error_code error;
  return fs::canonical(folder, error) == folder && fs::is_directory(folder);
}

bool is_lfs_pointer(const fs::path& file) {
  constexpr size_t longest_pointer = 1024;
  return read_if_present(file, longest_pointer).starts_with("version https://git-lfs");
}

/// Shows the part's commit to the git commands that run inside it.
void set_head(const git::WorkFolder& files, const git::Oid& commit) {
  const fs::path git_dir = files.path() / ".git";
  if (!is_real_folder(git_dir)) return;
  const fs::path head = files.index().string() + ".head";
  write_file(head, commit.hex() + "\n");
  for (const auto& [from, name] : {std::pair(files.index(), "index"), {head, "HEAD"}}) {
    remove_tree(git_dir / name);
    fs::copy_file(from, git_dir / name);
  }
}

}  // namespace

Checkout::Checkout(const git::Repository& repo, const git::Oid& commit, const fs::path& place,
                   const Upstream& upstream)
    : repo_(repo), place_(fs::canonical(place)), inputs_(repo, commit, place_ / "fetched", upstream) {
  start_afresh(commit);
}

void Checkout::start_afresh(const git::Oid& commit) {
  repo_.progress().tick("checking out the result");
  parts_.clear();
  missing_submodule_.reset();
  // Tools look for their settings and packages in the folders above a project, too.
  for (const auto& left : entries_of(place_)) {
    if (left.filename() == "fetched") continue;
    remove_tree(left);
    if (!path_exists(left)) continue;
    throw Error(ErrorKind::system, fmt::format("cannot delete all that a step left in {}", left.string()),
                "Delete that folder. A step that uses sudo or a container must not leave files of root's.");
  }
  for (const auto& folder : {path(), side(), reports(), borrowed()}) fs::create_directory(folder);
  int count = 0;
  for (const auto& folder : inputs_.object_folders())
    fs::create_directory_symlink(folder, borrowed() / std::to_string(count++));
  add_part(repo_, path(), commit, inputs_.url(), repo_.common_dir());
  repo_.progress().tick("");
}

void Checkout::add_part(const git::Repository& source, const fs::path& folder, const git::Oid& commit,
                        const std::string& url, const fs::path& git_dir) {
  // The clone's settings describe the clone's file system. `git init` wrote down where this one differs.
  Strings settings{"-c", "core.symlinks=true",
                   "-c", "core.ignoreCase=false",
                   "-c", "include.path=" + inputs_.file_system_settings().string()};
  append(settings, git::lfs_settings(source));
  append(settings, {"-c", "lfs.skipDownloadErrors=true"});  // `what_is_missing` finds such files.
  if (!parts_.empty()) append(settings, {"-c", "remote.origin.url=" + url});
  const fs::path index = place_ / fmt::format("index-{}", parts_.size());
  const Part& part = parts_.emplace_back(Part{{source, folder, index, settings}, commit});
  part.files.check_out(commit);
  create_repository(part, url);
  add_submodules(source, part, git_dir);
}

void Checkout::create_repository(const Part& part, const std::string& url) const {
  const fs::path git_dir = part.files.path() / ".git";
  fs::create_directories(git_dir / "refs");
  std::string config = fmt::format(
      "[core]\nrepositoryformatversion = 0\n"
      "[remote \"origin\"]\nurl = \"{}\"\nfetch = +refs/heads/*:refs/remotes/origin/*\n",
      replace_all(replace_all(url, "\\", "\\\\"), "\"", "\\\""));
  // Without its filter, git would take the files in LFS for modified.
  if (find_program("git-lfs", repo_.environment()))
    config += "[filter \"lfs\"]\nprocess = git-lfs filter-process\n";
  write_file(git_dir / "config", config);
  std::string alternates;
  for (const auto& link : fs::directory_iterator(borrowed())) alternates += link.path().string() + "\n";
  write_file(git_dir / "objects/info/alternates", alternates);
  set_head(part.files, part.commit);

  const bool is_submodule = &part != &parts_.front();
  const std::set<git::Oid> boundary = is_submodule ? std::set{part.commit} : inputs_.boundary();
  if (!boundary.empty()) write_file(git_dir / "shallow", shallow_file_text(boundary));
  if (is_submodule) return;
  std::string refs;
  for (const auto& [name, tag] : inputs_.tags())
    refs += fmt::format("{} refs/tags/{}\n", tag.object.hex(), name);
  write_file(git_dir / "packed-refs", refs);
}

void Checkout::add_submodules(const git::Repository& source, const Part& parent, const fs::path& git_dir) {
  const git::Oid tree = source.objects().tree_of(parent.commit);
  if (!source.objects().leaf(tree, ".gitmodules")) return;
  // git works out the relative URLs, and passes over names that would lead out of the repository.
  const git::Repository own(parent.files.path(), git::without_repository(repo_.environment()),
                            repo_.progress());
  static const Pattern declared(R"((?s)^submodule\.(.+)\.path\n(.+)$)");
  const Exit settings = own.attempt({{"config", "--file=.gitmodules", "--list", "-z"}});
  if (!settings.ok()) missing_submodule_ = fmt::format(".gitmodules is invalid: {}", trim(settings.err));
  for (const auto& setting : split(settings.out, '\0')) {
    const auto found = declared.find(setting);
    if (!found) continue;
    const std::string name((*found)[1]);
    const std::string where((*found)[2]);
    const auto entry = source.objects().leaf(tree, where);
    if (!entry || entry->mode != git::Entry::submodule_mode) continue;
    const auto configured = [&](const char* key) {
      return std::string(
          trim(own.attempt({{"config", "--local", fmt::format("submodule.{}.{}", name, key)}}).out));
    };
    const fs::path folder = parent.files.path() / where;
    const fs::path in_checkout = folder.lexically_relative(path());
    const fs::path kept = git_dir / "modules" / name;
    try {
      own.run({{"submodule", "init", "--", where}});
      if (configured("update") == "none" || !is_real_folder(folder) || !fs::is_empty(folder)) continue;
      const std::string url = configured("url");
      add_part(inputs_.find_submodule(entry->id, {kept, repo_.top() / in_checkout / ".git"}, url), folder,
               entry->id, url, kept);
    } catch (const Error& error) {
      missing_submodule_ = fmt::format("the submodule {} is not checked out for the steps: {}",
                                       in_checkout.string(), first_line(error.what()));
    }
  }
}

Strings Checkout::tracked() const {
  return from_top([](const git::WorkFolder& files) { return files.list(); });
}

Strings Checkout::edited() const {
  return from_top([](const git::WorkFolder& files) {
    return is_real_folder(files.path()) ? files.edited() : Strings{"."};
  });
}

Strings Checkout::from_top(const std::function<Strings(const git::WorkFolder&)>& list) const {
  Strings paths;
  for (const auto& part : parts_) {
    const fs::path prefix = part.files.path().lexically_relative(path());
    for (const auto& name : list(part.files)) paths.push_back((prefix / name).lexically_normal());
  }
  return paths;
}

std::optional<std::string> Checkout::what_is_missing() const {
  if (missing_submodule_) return missing_submodule_;
  Strings pointers =
      from_top([](const git::WorkFolder& files) { return files.list({":(attr:filter=lfs)"}); });
  std::erase_if(pointers, [&](const std::string& name) { return !is_lfs_pointer(path() / name); });
  if (pointers.empty()) return inputs_.missing_history();
  return fmt::format("the content of {} could not be fetched from Git LFS{}", summarise(pointers),
                     find_program("git-lfs", repo_.environment()) ? "" : ": git-lfs is not installed");
}

bool Checkout::has_other_submodules(const git::Oid& commit) const {
  const git::Objects& objects = repo_.objects();
  const auto changes = objects.diff(objects.tree_of(parts_.front().commit), objects.tree_of(commit));
  return std::any_of(changes.begin(), changes.end(), [](const git::FileChange& change) {
    const auto is_submodule = [](const auto& entry) {
      return entry && entry->mode == git::Entry::submodule_mode;
    };
    return change.path == ".gitmodules" || is_submodule(change.before) || is_submodule(change.after);
  });
}

void Checkout::reset(const git::Oid& commit) {
  const auto is_intact = [](const Part& part) { return is_real_folder(part.files.path()); };
  if (!std::all_of(parts_.begin(), parts_.end(), is_intact) || has_other_submodules(commit))
    return start_afresh(commit);
  parts_.front().commit = commit;
  for (const auto& part : parts_) {
    part.files.check_out(part.commit);
    set_head(part.files, part.commit);
  }
}

void Checkout::export_inputs(const fs::path& folder) {
  const git::Repository own(path(), git::without_repository(repo_.environment()), repo_.progress());
  std::string manifest = fmt::format("url {}\n", inputs_.url());
  if (inputs_.missing_history()) manifest += "incomplete\n";
  const auto list_commits = [&](const Strings& flags) {
    git::Call call{{"rev-list", fmt::format("--max-count={}", exported_commits), "--stdin"}, "HEAD\n"};
    append(call.args, flags);
    for (const auto& id : exported_) call.input += fmt::format("^{}\n", id.hex());
    return own.run(call);
  };
  std::string objects = list_commits({"--objects", "--filter=blob:none", "--missing=allow-any"});
  const Strings lines = split(list_commits({"--parents"}), '\n');
  std::set<git::Oid> commits;
  for (const auto& line : lines) commits.emplace(line.substr(0, line.find(' ')));
  for (const auto& line : lines) {
    const Strings ids = split(line, ' ');
    const auto is_left_out = [&](const std::string& id) {
      return !commits.contains(git::Oid(id)) && !exported_.contains(git::Oid(id));
    };
    if (inputs_.boundary().contains(git::Oid(ids[0])) || std::any_of(ids.begin(), ids.end(), is_left_out))
      manifest += fmt::format("shallow {}\n", ids[0]);
  }
  for (const auto& [name, tag] : inputs_.tags()) {
    if (!commits.contains(tag.commit)) continue;
    manifest += fmt::format("tag {} {}\n", tag.object.hex(), name);
    objects += tag.object.hex() + "\n";
  }
  exported_.merge(commits);
  for (auto part = std::next(parts_.begin()); part != parts_.end(); ++part) {
    if (!exported_submodules_.insert(part->commit).second) continue;
    const git::Repository inner(part->files.path(), git::without_repository(repo_.environment()),
                                repo_.progress());
    objects += inner.run({{"rev-list", "--objects", "HEAD"}});
  }
  const fs::path name = folder / parts_.front().commit.hex();
  write_file(name.string() + ".pack", own.run({{"pack-objects", "--stdout", "--quiet"}, objects}));
  write_file(name.string() + ".txt", manifest);
}

void import_build_inputs(const git::Repository& repo, const fs::path& folder, const git::Repository* clone) {
  std::set<git::Oid> boundary;
  std::map<std::string, git::Oid> tags;
  for (const auto& file : fs::directory_iterator(folder)) {
    if (file.path().extension() == ".pack") repo.run({{"index-pack", "--stdin"}, read_file(file.path())});
    if (file.path().extension() != ".txt") continue;
    for (const auto& line : split(read_file(file.path()), '\n')) {
      const Strings words = split(line, ' ');
      if (words.size() == 2 && words[0] == "shallow") boundary.emplace(words[1]);
      if (words.size() == 3 && words[0] == "tag") tags[words[2]] = git::Oid(words[1]);
      if (line == "incomplete") repo.run({{"config", incomplete_history_setting, "true"}});
      if (line.starts_with("url ")) repo.run({{"config", "--", "remote.origin.url", line.substr(4)}});
    }
  }
  std::string lent;
  for (const auto& [name, tag] : clone != nullptr ? git::local_tags(*clone) : git::Tags()) {
    if (repo.objects().has(tag.commit) && tags.emplace(name, tag.object).second)
      lent += tag.object.hex() + "\n";
  }
  if (!lent.empty())
    repo.run({{"index-pack", "--stdin"}, clone->run({{"pack-objects", "--stdout", "--quiet"}, lent})});
  if (!boundary.empty()) write_file(repo.common_dir() / "shallow", shallow_file_text(boundary));
  git::Call update{{"update-ref", "--stdin"}};
  for (const auto& [name, id] : tags) update.input += fmt::format("create refs/tags/{} {}\n", name, id.hex());
  repo.run(update);
}

}  // namespace backhaul::workspace
