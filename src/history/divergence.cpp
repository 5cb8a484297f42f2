#include <fmt/format.h>

#include <atomic>
#include <future>

#include "git/line_diff.hpp"
#include "git/range.hpp"
#include "history/history.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

/// Reads one file's changes in turn, so that what one leaves is still at hand as the next one's start.
class FileReader {
public:
  FileReader(const git::Objects& objects, const policy::Branch& branch, std::set<std::string>& unreadable)
      : objects_(objects), branch_(branch), unreadable_(unreadable) {}

  std::vector<FileEdit> edits_of(const std::string& name, std::vector<git::FileChange> files) {
    if (files.size() == 2 && !files[0].after) std::swap(files[0], files[1]);
    std::string moved_from;
    if (files.size() == 2 && !files[0].before && !files[1].after) {
      if (files[0].after == files[1].before) moved_from = files[1].path;
      files[0].before = files[1].before;
      files.pop_back();
    }
    std::vector<FileEdit> edits;
    edits.reserve(files.size());
    for (const auto& file : files)
      edits.push_back({file.path, name, file.after, !file.before, lines_of(file, hash_of(name)), moved_from});
    return edits;
  }

private:
  /// Absent if the file has no lines to compare.
  std::optional<std::string> text_of(const std::optional<git::Entry>& entry, const std::string& path) {
    if (!entry) return "";
    if (!entry->is_blob()) return std::nullopt;
    if (!objects_.has(entry->id)) {
      unreadable_.insert(path);
      return std::nullopt;
    }
    std::string text = objects_.blob(entry->id);
    return git::is_binary(text) ? std::nullopt : std::optional(std::move(text));
  }

  Lines lines_of(const git::FileChange& file, Hash name) {
    const auto before =
        file.before && file.before == last_entry_ ? std::move(last_text_) : text_of(file.before, file.path);
    last_entry_ = file.after;
    const auto& after = last_text_ = text_of(file.after, file.path);
    std::vector<Pattern> ignored;
    for (const auto& kept : branch_.keep_lines) {
      if (kept.match.matches(file.path)) ignored.push_back(kept.pattern);
    }
    const bool is_text = before && after;
    if (is_text && *before != *after) return lines_changed(name, *before, *after, ignored);
    Lines tokens;
    for (const bool added : {false, true}) {
      const auto& entry = added ? file.after : file.before;
      if (!entry) continue;
      // A pure rename has the same mode on both sides, and its new path is what it changes.
      const bool renamed = added && file.before == file.after;
      tokens.push_back(token_line(name,
                                  fmt::format("{} {}", entry->mode,
                                              renamed   ? file.path
                                              : is_text ? ""
                                                        : entry->id.hex()),
                                  added));
    }
    if (tokens.size() == 2 && tokens[1].key < tokens[0].key) std::swap(tokens[0], tokens[1]);
    return tokens;
  }

  const git::Objects& objects_;
  const policy::Branch& branch_;
  std::set<std::string>& unreadable_;
  std::optional<git::Entry> last_entry_;
  std::optional<std::string> last_text_;
};

void add_edit(Landing& landing, FileEdit edit) {
  landing.size += distinct(edit.lines).size();
  for (const auto& line : edit.lines) {
    landing.patch += hash_of("", line.key);
    const Hash place = hash_of("", (line.above | 1U) + (line.below | 1U));
    landing.balance += line.is_added() ? place : -place;
  }
  landing.edits.push_back(std::move(edit));
}

/// Reads the lines of both histories under one set of file names.
class EditReader {
public:
  EditReader(const git::Repository& repo, const policy::Branch& branch) : repo_(repo), branch_(branch) {}

  /// Notes the files that each landing changes. `move` rules apply to the source only.
  void list(History& history, bool is_source) {
    for (auto& landing : history.landings) {
      throw_if_interrupted();
      const git::Commit commit = repo_.objects().commit(landing.id());
      // A merge that brings no commit of its own only carries the other branch's work across.
      if (commit.parents.size() > 1 && landing.merged.empty()) continue;
      Pending pending{&landing, is_source};
      bool adds = false;
      bool deletes = false;
      for (auto& file : repo_.objects().diff(repo_.objects().parent_tree(commit), commit.tree)) {
        const policy::PathRule* rule = branch_.rule_for(file.path);
        if (rule != nullptr && rule->rule == policy::Rule::skip) {
          landing.skipped = true;
          continue;
        }
        adds = adds || !file.before;
        deletes = deletes || !file.after;
        pending.files.push_back(std::move(file));
      }
      if (adds && deletes)
        may_rename_[is_source ? 1 : 0] += fmt::format("{} {}\n", commit.id.hex(), commit.parents[0].hex());
      pending_.push_back(std::move(pending));
    }
  }

  void prefetch() const {
    std::vector<git::FileChange> all;
    for (const auto& pending : pending_) append(all, pending.files);
    repo_.objects().prefetch(all);
  }

  void follow_renames() {
    for (const bool is_source : {true, false}) {
      git::Call call{.args = {"diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-status",
                              "--diff-filter=R", "-l1000", "-M"},
                     .input = may_rename_[is_source ? 1 : 0]};
      if (call.input.empty()) continue;
      Exit exit = repo_.attempt(call);
      if (!exit.ok()) {
        call.args.back() = "-M100%";  // Exact renames need no blob.
        exit = repo_.attempt(call);
      }
      const Strings fields = split(exit.out, '\0');
      for (size_t i = 0; i + 2 < fields.size(); i += 3) {
        const std::string from = name_of(placed(fields[i + 1], is_source));
        const std::string to = name_of(placed(fields[i + 2], is_source));
        if (from != to) earlier_name_[to] = from;
      }
    }
  }

  void read(Divergence& divergence) {
    std::map<std::string, std::vector<Pending>> by_name;
    for (auto& pending : std::exchange(pending_, {})) {
      for (auto& file : pending.files) {
        file.path = placed(file.path, pending.is_source);
        auto& changes = by_name[name_of(file.path)];
        if (changes.empty() || changes.back().landing != pending.landing)
          changes.push_back({pending.landing});
        changes.back().files.push_back(std::move(file));
      }
    }
    std::vector<File> files(std::make_move_iterator(by_name.begin()), std::make_move_iterator(by_name.end()));
    std::atomic<size_t> next = 0;
    // This is most of the time that `status` takes. libgit2's handles are not shared between threads.
    const git::Objects second(repo_);
    auto other = std::async(std::launch::async, [&] { return read_files(second, files, next, nullptr); });
    auto unreadable = read_files(repo_.objects(), files, next, &repo_.progress());
    unreadable.merge(other.get());
    for (auto& file : files) {
      for (auto& change : file.second) {
        for (auto& edit : change.edits) add_edit(*change.landing, std::move(edit));
      }
    }
    repo_.progress().tick("");
    for (const auto& rename : earlier_name_)
      divergence.paths_by_name[name_of(rename.first)].push_back(rename.first);
    if (!unreadable.empty()) {
      divergence.warnings.push_back(
          fmt::format("this clone lacks versions of {}, so changes to them match only if identical",
                      summarise({unreadable.begin(), unreadable.end()})));
    }
  }

private:
  struct Pending {
    Landing* landing = nullptr;
    bool is_source = false;
    std::vector<git::FileChange> files;
    std::vector<FileEdit> edits;
  };
  using File = std::pair<std::string, std::vector<Pending>>;

  [[nodiscard]] std::string placed(const std::string& path, bool is_source) const {
    const policy::PathRule* rule = is_source ? branch_.rule_for(path) : nullptr;
    return rule != nullptr && rule->rule == policy::Rule::move ? rule->moved(path) : path;
  }

  [[nodiscard]] std::string name_of(std::string path) const {
    for (auto found = earlier_name_.find(path); found != earlier_name_.end();
         found = earlier_name_.find(path))
      path = found->second;
    return path;
  }

  /// Takes files from `next` on until none is left, and returns the paths that could not be read.
  std::set<std::string> read_files(const git::Objects& objects, std::vector<File>& files,
                                   std::atomic<size_t>& next, Progress* progress) const {
    std::set<std::string> unreadable;
    size_t done = 0;
    for (size_t at = next++; at < files.size(); at = next++) {
      throw_if_interrupted();
      if (progress != nullptr && ++done % 100 == 0)
        progress->tick(fmt::format("reading file {} of {}", at + 1, files.size()));
      auto& [name, changes] = files[at];
      FileReader reader(objects, branch_, unreadable);
      for (auto& change : changes) change.edits = reader.edits_of(name, std::move(change.files));
    }
    return unreadable;
  }

  const git::Repository& repo_;
  const policy::Branch& branch_;
  std::vector<Pending> pending_;
  std::array<std::string, 2> may_rename_;  ///< Commits and their parents: the branch's, then the source's.
  std::map<std::string, std::string> earlier_name_;
};

}  // namespace

Divergence read_divergence(const git::Repository& repo, git::Origin& origin, const policy::Branch& branch,
                           const git::Oid& source_tip, const git::Oid& branch_tip) {
  if (!origin.connect({source_tip, branch_tip})) {
    throw Error(ErrorKind::git,
                fmt::format("this clone has no commit that {} shares with the source", branch.name),
                repo.is_shallow() ? "Run `git fetch --unshallow`, or run without --local."
                                  : "Check `source` in the policy: a release branch starts from it.");
  }
  git::fetch_range(repo, origin, source_tip, {branch_tip});
  History source(repo, source_tip, {branch_tip});
  // Counting from here, and not from the merge base, keeps the picks of a branch that was merged back.
  const git::Oids fork = source.landings.empty() ? git::Oids{source_tip}
                                                 : repo.objects().commit(source.landings[0].id()).parents;
  git::fetch_range(repo, origin, branch_tip, fork);
  Divergence divergence{std::move(source), History(repo, branch_tip, fork)};
  EditReader reader(repo, branch);
  reader.list(divergence.source, true);
  reader.list(divergence.branch, false);
  if (origin.is_online() && repo.promisor()) reader.prefetch();
  reader.follow_renames();
  reader.read(divergence);
  divergence.source.link_reverts();
  divergence.branch.link_reverts();
  return divergence;
}

}  // namespace backhaul::history
