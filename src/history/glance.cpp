#include "history/glance.hpp"

#include "git/line_diff.hpp"
#include "history/lines.hpp"
#include "history/messages.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

/// The words by which another commit's message could name a change.
Strings names_of(const git::Objects& objects, const Change& change) {
  Strings names{plain_title(change.title)};
  std::optional<long> number = change.pr;
  for (const auto& id : change.commits) {
    const Change own = change_of_commit(objects.commit(id));
    append(names, {id.hex().substr(0, 7), plain_title(own.title)});
    if (!number) number = own.pr;
  }
  if (change.pull) names.push_back(change.pull->merge_commit.substr(0, 7));
  if (number) {
    for (const char* prefix : {"#", "gh-", "pr ", "request ", "/pull/", "/pulls/"})
      names.push_back(prefix + std::to_string(*number));
  }
  std::erase(names, "");
  return names;
}

bool names_any(const git::Commit& commit, const Strings& names) {
  const std::string message = lower(commit.message);
  return std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return contains(message, name); });
}

/// One file of a change, and what a tip has in its place.
struct FileAtTip {
  git::FileChange change;
  std::optional<git::Entry> at_tip;
};

/// Those of a change's files that the policy does not skip.
std::vector<FileAtTip> files_at(const Comparison& comparison, const Change& change, const git::Oid& tip,
                                bool is_branch) {
  const git::Objects& objects = comparison.repo.objects();
  const git::Oid tree = objects.tree_of(tip);
  std::vector<FileAtTip> files;
  for (const auto& id : change.commits) {
    const git::Commit commit = objects.commit(id);
    for (auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
      const auto place = comparison.place_of(file.path);
      if (!place) continue;
      auto at_tip = objects.leaf(tree, is_branch ? *place : file.path);
      files.push_back({std::move(file), std::move(at_tip)});
    }
  }
  return files;
}

struct Share {
  size_t all = 0;
  size_t made = 0;
};

/// Counts the lines that turn `from` into `to`, and those of them that a file which is `now` has made.
void count_made(const git::Objects& objects, const std::optional<git::Entry>& from,
                const std::optional<git::Entry>& to, const std::optional<git::Entry>& now, Share& share) {
  const std::string start = objects.content(from);
  const std::string end = objects.content(to);
  Lines wanted = git::is_binary(start) || git::is_binary(end) ? Lines() : lines_changed(0, start, end);
  // Any rewrite removes the same old lines, so added ones tell more.
  const bool adds =
      std::any_of(wanted.begin(), wanted.end(), [](const Line& line) { return line.is_added(); });
  std::erase_if(wanted, [&](const Line& line) { return line.is_added() != adds; });
  for (auto& line : wanted) line.key = adds ? line.key : opposite(line.key);
  const auto runs = distinct(wanted);
  const size_t size = std::max<size_t>(runs.size(), 1);
  share.all += size;
  if (now == to) share.made += size;
  if (now == to || !now || runs.empty()) return;
  const Lines at_start = lines_like(0, start, wanted);
  const Lines at_tip = lines_like(0, objects.content(now), wanted);
  for (const auto run : runs) {
    const size_t then = with_key(at_start, run[0].key).size();
    const size_t since = with_key(at_tip, run[0].key).size();
    share.made += (adds ? since > then : since < then) ? 1 : 0;
  }
}

/// Whether a tip has made a quarter of the edits to these files.
bool has_made_some(const git::Objects& objects, std::vector<FileAtTip> files) {
  std::erase_if(files, [](const FileAtTip& file) { return file.at_tip == file.change.before; });
  std::vector<git::FileChange> versions;
  for (const auto& file : files) append(versions, {file.change, {.after = file.at_tip}});
  objects.prefetch(versions);
  Share share;
  for (const auto& file : files)
    count_made(objects, file.change.before, file.change.after, file.at_tip, share);
  return share.made > 0 && share.made * 4 >= share.all;
}

}  // namespace

const git::Commit& Glance::commit(const git::Oid& id) {
  const auto known = commits_.find(id);
  return known != commits_.end() ? known->second
                                 : commits_.emplace(id, comparison_.repo.objects().commit(id)).first->second;
}

std::vector<const git::Commit*> Glance::newer_commits(const Change& change, const git::Oid& tip,
                                                      git::Oids& cut_off) {
  int64_t since = INT64_MAX;
  for (const auto& id : change.commits) since = std::min(since, commit(id).commit_time);
  const std::string merge = change.pull ? change.pull->merge_commit : "";
  std::vector<const git::Commit*> found;
  std::set<git::Oid> seen{tip};
  for (git::Oids pending{tip}; !pending.empty();) {
    throw_if_interrupted();
    const git::Commit& next = commit(pending.back());
    pending.pop_back();
    found.push_back(&next);
    if (next.commit_time < since || has(change.commits, next.id) || next.id.hex() == merge) continue;
    for (const auto& parent : next.parents) {
      if (!commits_.contains(parent) && !comparison_.repo.objects().has(parent)) {
        add_once(cut_off, next.id);
      } else if (seen.insert(parent).second) {
        pending.push_back(parent);
      }
    }
  }
  return found;
}

void Glance::fetch_newer(const Change& change, const git::Oids& tips) {
  if (!comparison_.origin.is_online()) return;
  for (long depth = 16; comparison_.repo.is_shallow() && depth <= INT32_MAX; depth *= 8) {
    git::Oids cut_off;
    for (const auto& tip : tips) newer_commits(change, tip, cut_off);
    if (cut_off.empty()) return;
    comparison_.origin.fetch(cut_off, static_cast<int>(depth));
  }
}

bool Glance::branch_may_have(const Change& change) {
  if (!on_branch_.contains(change.commits)) on_branch_.emplace(change.commits, look_at_branch(change));
  return on_branch_.at(change.commits);
}

bool Glance::look_at_branch(const Change& change) {
  const git::Objects& objects = comparison_.repo.objects();
  const auto is_a_pick = [&](const git::Oid& id) { return !origins_in(commit(id).message).empty(); };
  if (std::any_of(change.commits.begin(), change.commits.end(), is_a_pick)) return true;
  fetch_newer(change, {comparison_.tip});
  const Strings names = names_of(objects, change);
  git::Oids cut_off;
  for (const git::Commit* newer : newer_commits(change, comparison_.tip, cut_off)) {
    if (names_any(*newer, names)) return true;
  }
  return has_made_some(objects, files_at(comparison_, change, comparison_.tip, true));
}

bool Glance::source_may_revise(const Change& change, const git::Oid& source_tip) {
  if (!on_source_.contains(change.commits))
    on_source_.emplace(change.commits, look_at_source(change, source_tip));
  return on_source_.at(change.commits);
}

bool Glance::look_at_source(const Change& change, const git::Oid& source_tip) {
  const git::Objects& objects = comparison_.repo.objects();
  for (const auto& id : change.commits) {
    const git::Commit& own = commit(id);
    const std::string title = change_of_commit(own).title;
    if (!reverted_by(title, own.message, false).empty() || !relanded_by(title).empty() ||
        !partly_reverted_by(title, own.message).empty())
      return true;
  }
  fetch_newer(change, {source_tip});
  const Strings names = names_of(objects, change);
  git::Oids cut_off;
  bool has_later = false;
  for (const git::Commit* newer : newer_commits(change, source_tip, cut_off)) {
    if (has(change.commits, newer->id) || (change.pull && change.pull->merge_commit == newer->id.hex()))
      continue;
    if (names_any(*newer, names)) return true;
    has_later = true;
  }
  if (!has_later) return false;
  auto reverted = files_at(comparison_, change, source_tip, false);
  for (auto& file : reverted) std::swap(file.change.before, file.change.after);
  return has_made_some(objects, std::move(reverted));
}

}  // namespace backhaul::history
