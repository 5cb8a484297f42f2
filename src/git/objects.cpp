#include "git/objects.hpp"

#include <fmt/format.h>

#include "git/libgit2.hpp"
#include "git/repository.hpp"
#include "util/interrupt.hpp"

namespace backhaul::git {
namespace {

git_oid to_raw(const Oid& id) {
  git_oid raw;
  check(git_oid_fromstr(&raw, id.hex().c_str()), "read an object id");
  return raw;
}

Oid from_raw(const git_oid* raw) {
  return Oid(git_oid_tostr_s(raw));
}

Entry to_entry(const git_tree_entry* entry) {
  return {static_cast<uint32_t>(git_tree_entry_filemode(entry)), from_raw(git_tree_entry_id(entry))};
}

bool is_same(const git_tree_entry* left, const git_tree_entry* right) {
  return git_oid_equal(git_tree_entry_id(left), git_tree_entry_id(right)) != 0 &&
         git_tree_entry_filemode(left) == git_tree_entry_filemode(right);
}

}  // namespace

struct Objects::Store {
  const Repository& repo;
  Handle<git_odb, git_odb_free> odb;
  Handle<git_repository, git_repository_free> wrapper;

  [[nodiscard]] bool has(const Oid& id) const {
    const git_oid raw = to_raw(id);
    return git_odb_exists(odb.get(), &raw) == 1;
  }

  void fetch_missing(const Oids& ids) const {
    std::string missing;
    for (const auto& id : ids) {
      if (!has(id)) missing += id.hex() + "\n";
    }
    const auto remote = missing.empty() ? std::nullopt : repo.promisor();
    if (!remote) return;
    repo.run({.args = {"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
                       "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin",
                       "--", *remote},
              .input = missing,
              .may_prompt = true});
  }

  template <auto Free, typename T>
  Handle<T, Free> lookup(int (*function)(T**, git_repository*, const git_oid*), const Oid& id) const {
    const git_oid raw = to_raw(id);
    T* found = nullptr;
    if (function(&found, wrapper.get(), &raw) == 0) return Handle<T, Free>(found);
    fetch_missing({id});
    return acquire<Free>("read " + id.hex(), function, wrapper.get(), &raw);
  }

  [[nodiscard]] auto tree(const Oid& id) const { return lookup<git_tree_free>(git_tree_lookup, id); }

  /// Walks both folders in git's order, in which a file and a folder of one name are two entries. Nearly all
  /// entries are equal, so they are compared as libgit2 holds them.
  void compare_folders(const FileChange& pair, std::vector<FileChange>& changes) const {
    const auto open = [&](const std::optional<Entry>& entry) {
      return entry && entry->is_tree() ? tree(entry->id) : nullptr;
    };
    const auto before = open(pair.before);
    const auto after = open(pair.after);
    const std::string prefix = pair.path.empty() ? "" : pair.path + "/";
    for (size_t old_at = 0, new_at = 0;;) {
      const git_tree_entry* old_entry = before ? git_tree_entry_byindex(before.get(), old_at) : nullptr;
      const git_tree_entry* new_entry = after ? git_tree_entry_byindex(after.get(), new_at) : nullptr;
      if (old_entry == nullptr && new_entry == nullptr) return;
      const int order = old_entry == nullptr   ? 1
                        : new_entry == nullptr ? -1
                                               : git_tree_entry_cmp(old_entry, new_entry);
      if (order <= 0) ++old_at;
      if (order >= 0) ++new_at;
      if (order == 0 && is_same(old_entry, new_entry)) continue;
      FileChange change{prefix + git_tree_entry_name(order <= 0 ? old_entry : new_entry)};
      if (order <= 0) change.before = to_entry(old_entry);
      if (order >= 0) change.after = to_entry(new_entry);
      compare(std::move(change), changes);
    }
  }

  void compare(FileChange pair, std::vector<FileChange>& changes) const {
    if ((pair.before && pair.before->is_tree()) || (pair.after && pair.after->is_tree())) {
      compare_folders(pair, changes);
    } else if (pair.before || pair.after) {
      changes.push_back(std::move(pair));
    }
  }

  Oid write(std::string_view bytes, git_object_t type) const {
    git_oid raw;
    check(git_odb_write(&raw, odb.get(), bytes.empty() ? "" : bytes.data(), bytes.size(), type),
          "write an object");
    return from_raw(&raw);
  }

  [[nodiscard]] Oid edit(const Oid& id, const Edits& edits, const std::string& prefix) const {
    const auto original = tree(id);
    const auto builder =
        acquire<git_treebuilder_free>("edit a tree", git_treebuilder_new, wrapper.get(), original.get());
    const auto current = [&](const std::string& name) {
      const git_tree_entry* entry = git_treebuilder_get(builder.get(), name.c_str());
      return entry != nullptr ? std::optional(to_entry(entry)) : std::nullopt;
    };
    const auto put = [&](const std::string& name, const std::optional<Entry>& entry, bool is_tree) {
      const auto old_entry = current(name);
      if (old_entry && old_entry->is_tree() != is_tree) {
        if (!entry) return;
        throw Error(ErrorKind::refused, fmt::format("{}{} would be both a file and a folder", prefix, name),
                    "Make this change by hand, or adjust the path rule that covers it.");
      }
      if (entry) {
        const git_oid raw = to_raw(entry->id);
        check(git_treebuilder_insert(nullptr, builder.get(), name.c_str(), &raw,
                                     static_cast<git_filemode_t>(entry->mode)),
              "add " + prefix + name);
      } else if (old_entry) {
        check(git_treebuilder_remove(builder.get(), name.c_str()), "remove " + prefix + name);
      }
    };
    // Files go, then folders change, then files come: each makes room for the next.
    std::map<std::string, Edits> nested;
    for (const auto& [path, entry] : edits) {
      const size_t slash = path.find('/');
      if (slash != std::string::npos) nested[path.substr(0, slash)][path.substr(slash + 1)] = entry;
      if (slash == std::string::npos && !entry) put(path, std::nullopt, false);
    }
    for (const auto& [name, inner] : nested) {
      const auto old_entry = current(name);
      const Oid edited =
          edit(old_entry && old_entry->is_tree() ? old_entry->id : empty_tree(), inner, prefix + name + "/");
      put(name, edited == empty_tree() ? std::nullopt : std::optional(Entry{Entry::tree_mode, edited}), true);
    }
    for (const auto& [path, entry] : edits) {
      if (entry && !contains(path, "/")) put(path, entry, false);
    }
    git_oid raw;
    check(git_treebuilder_write(&raw, builder.get()), "write a tree");
    return from_raw(&raw);
  }
};

std::string Commit::subject() const {
  return std::string(first_line(trim(message)));
}

Objects::Objects(const Repository& repo) {
  start_libgit2();
  auto odb = acquire<git_odb_free>("open the object database", git_odb_open, repo.objects_dir().c_str());
  auto wrapper = acquire<git_repository_free>("open the object database", git_repository_wrap_odb, odb.get());
  store_ = std::make_unique<Store>(Store{repo, std::move(odb), std::move(wrapper)});
}

std::future<void> Objects::warm_up() {
  return std::async(std::launch::async, start_libgit2);
}

Objects::~Objects() = default;

bool Objects::has(const Oid& id) const {
  return store_->has(id);
}

void Objects::prefetch(const Oids& ids) const {
  store_->fetch_missing(ids);
}

void Objects::prefetch(const std::vector<FileChange>& changes) const {
  Oids blobs;
  for (const auto& change : changes) {
    for (const auto& side : {change.before, change.after}) {
      if (side && side->is_blob()) blobs.push_back(side->id);
    }
  }
  prefetch(blobs);
}

Commit Objects::commit(const Oid& id) const {
  const auto handle = store_->lookup<git_commit_free>(git_commit_lookup, id);
  Commit commit{.id = id,
                .tree = from_raw(git_commit_tree_id(handle.get())),
                .author_time = git_commit_author(handle.get())->when.time,
                .commit_time = git_commit_time(handle.get()),
                .message = git_commit_message_raw(handle.get())};
  for (const auto line : split_lines(git_commit_raw_header(handle.get()))) {
    if (line.starts_with("parent ")) commit.parents.emplace_back(trim(line.substr(7)));
    if (line.starts_with("gpgsig ")) commit.is_signed = true;
    if (line.starts_with("author ")) commit.author = trim(line.substr(7));
  }
  if (git_commit_message_encoding(handle.get()) != nullptr) {
    const std::string recoded =
        store_->repo.run({{"log", "-1", "--date=raw", "--format=format:%an <%ae> %ad%n%B", id.hex()}});
    commit.author = first_line(recoded);
    commit.message = recoded.substr(commit.author.size() + 1);
  }
  return commit;
}

Oid Objects::tree_of(const Oid& commit) const {
  return from_raw(git_commit_tree_id(store_->lookup<git_commit_free>(git_commit_lookup, commit).get()));
}

Oid Objects::parent_tree(const Commit& commit) const {
  if (commit.parents.empty()) return empty_tree();
  if (!has(commit.parents[0])) {
    throw Error(ErrorKind::git, fmt::format("this shallow clone lacks the parent of {}", commit.id.brief()),
                "Run without --local, which fetches it, or run `git fetch --deepen=1` first.");
  }
  return tree_of(commit.parents[0]);
}

std::string Objects::blob(const Oid& id) const {
  throw_if_interrupted();
  const auto handle = store_->lookup<git_blob_free>(git_blob_lookup, id);
  return {static_cast<const char*>(git_blob_rawcontent(handle.get())),
          static_cast<size_t>(git_blob_rawsize(handle.get()))};
}

std::string Objects::content(const std::optional<Entry>& entry) const {
  return entry && entry->is_blob() ? blob(entry->id) : "";
}

std::optional<Entry> Objects::entry(const Oid& tree, std::string_view path) const {
  throw_if_interrupted();
  Entry found{Entry::tree_mode, tree};
  for (const auto& name : split(path, '/')) {
    if (!found.is_tree()) return std::nullopt;
    const auto folder = store_->tree(found.id);
    const git_tree_entry* child = git_tree_entry_byname(folder.get(), name.c_str());
    if (child == nullptr) return std::nullopt;
    found = to_entry(child);
  }
  return found;
}

std::optional<Entry> Objects::leaf(const Oid& tree, std::string_view path) const {
  const auto found = entry(tree, path);
  return found && !found->is_tree() ? found : std::nullopt;
}

std::vector<FileChange> Objects::diff(const Oid& before, const Oid& after) const {
  std::vector<FileChange> changes;
  store_->compare({"", Entry{Entry::tree_mode, before}, Entry{Entry::tree_mode, after}}, changes);
  std::sort(changes.begin(), changes.end(), [](const auto& a, const auto& b) { return a.path < b.path; });
  return changes;
}

Strings Objects::changed_paths(const Oid& before, const Oid& after) const {
  Strings paths;
  for (auto& change : diff(before, after)) paths.push_back(std::move(change.path));
  return paths;
}

std::map<std::string, Entry> Objects::files(const Oid& tree, const std::string& path) const {
  std::vector<FileChange> changes;
  store_->compare({path, std::nullopt, entry(tree, path)}, changes);
  std::map<std::string, Entry> found;
  for (auto& change : changes) found.emplace(std::move(change.path), *change.after);
  return found;
}

Oid Objects::write_blob(std::string_view content) {
  return store_->write(content, GIT_OBJECT_BLOB);
}

Oid Objects::edit_tree(const Oid& tree, const Edits& edits) {
  return edits.empty() ? tree : store_->edit(tree, edits, "");
}

Oid Objects::write_carrier(const Oid& tree, const Oids& parents, std::string_view label) {
  std::string text = fmt::format("tree {}\n", tree.hex());
  for (const auto& parent : parents) text += fmt::format("parent {}\n", parent.hex());
  constexpr std::string_view nobody = "backhaul <backhaul@invalid> 1700000000 +0000";
  return store_->write(text + fmt::format("author {0}\ncommitter {0}\n\n{1}\n", nobody, label),
                       GIT_OBJECT_COMMIT);
}

}  // namespace backhaul::git
