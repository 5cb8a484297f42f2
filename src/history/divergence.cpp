#include "history/divergence.hpp"

#include <unordered_map>

#include "git/range.hpp"
#include "history/numbers.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

Hash hash_of_names(const LogEntry& entry) {
  Hash sum = 0;
  for (const auto& edit : entry.edits) sum += hash_of(edit.name);
  return sum;
}

bool edits_any(const LogEntry& entry, const std::set<std::string>& names) {
  return std::any_of(entry.edits.begin(), entry.edits.end(),
                     [&](const FileEdit& edit) { return names.contains(edit.name); });
}

Log read_log(const Comparison& comparison, const git::Oid& last, const git::Oid& other,
             const git::Oids& known) {
  for (const auto& tip : comparison.origin.is_online() ? git::Oids{last, other} : git::Oids())
    git::fetch_range(comparison.repo, comparison.origin, tip, known);
  return {comparison.repo, last, known, first_parent_line(comparison.repo, other, known)};
}

}  // namespace

git::Oids first_parent_line(const git::Repository& repo, const git::Oid& last, const git::Oids& known) {
  git::Call walk{{"rev-list", "--first-parent", "--reverse", last.hex()}};
  for (const auto& id : known) walk.args.push_back("^" + id.hex());
  return repo.run_for_ids(walk);
}

git::Oids find_cut(const git::Repository& repo, git::Origin& origin, const git::Oid& source,
                   const git::Oid& branch) {
  if (!origin.connect({source, branch})) return {};
  // Each line in turn goes back to the first commit that the other has.
  git::Oids ends{source, branch};
  for (size_t side = 0; ends[0] != ends[1]; side = 1 - side) {
    git::Oids other{ends[1 - side]};
    if (origin.is_online()) git::fetch_range(repo, origin, ends[side], other);
    const git::Oids line = first_parent_line(repo, ends[side], other);
    if (line.empty()) continue;
    const git::Oids before = repo.objects().commit(line[0]).first_parent();
    if (before.empty() || !repo.objects().has(before[0])) return other;
    ends[side] = before[0];
  }
  return {ends[0]};
}

Divergence::Divergence(const Comparison& comparison, const git::Oid& source_end, const git::Oids& known,
                       const git::Oids& stacks)
    : source(read_log(comparison, source_end, comparison.base, known)),
      branch(read_log(comparison, comparison.base, source_end, known)),
      names(comparison),
      source_tip(comparison.repo.objects(), names, comparison.repo.objects().tree_of(source_end)),
      branch_tip(comparison.repo.objects(), names, comparison.repo.objects().tree_of(comparison.base)),
      comparison_(comparison),
      reader_(comparison.repo, comparison.branch) {
  for (const auto& merge : stacks) source.unfold(comparison.repo.objects(), merge);
  drop_copied_numbers(branch, source);
  guess_shared_numbers(source);
  list_files(source, true);
  list_files(branch, false);
  source.link_reverts();
}

void Divergence::list_files(Log& log, bool is_source) {
  const git::Objects& objects = comparison_.repo.objects();
  for (auto& entry : log.entries) {
    throw_if_interrupted();
    const git::Commit commit = objects.commit(entry.id());
    if (!commit.parents.empty() && !objects.has(commit.parents[0])) {
      is_cut_off_ = true;
      continue;
    }
    std::vector<git::FileChange> files;
    for (auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
      auto place = comparison_.place_of(file.path);
      entry.skipped = entry.skipped || !place;
      if (place && is_source) file.path = std::move(*place);
      if (place) files.push_back(std::move(file));
    }
    names.add_candidate(commit, is_source, files);
    entry.edits.reserve(files.size());
    for (auto& file : files)
      entry.edits.push_back({file.path, file.path, std::move(file.before), std::move(file.after)});
    names.apply(entry);
    entry.is_read = entry.edits.empty();
    // The reason for an exclusion names changes, and fixes none.
    if (entry.edits.size() == 1 &&
        std::count(policy::policy_paths.begin(), policy::policy_paths.end(), entry.edits[0].path) > 0)
      entry.message = first_line(entry.message);
  }
}

std::set<std::string> Divergence::files_of(const std::set<size_t>& changes) const {
  std::set<std::string> files;
  for (const size_t at : changes) {
    for (const auto& edit : source.entries[at].edits) files.insert(edit.name);
  }
  return files;
}

void Divergence::name_files() {
  for (Log* log : {&source, &branch}) {
    for (auto& entry : log->entries) names.apply(entry);
  }
}

void Divergence::read_for_all(const std::set<size_t>& requested) {
  // Which versions are needed shows only bit by bit, and one request for all is far quicker than many.
  std::vector<FileEdit*> all;
  for (Log* log : {&source, &branch}) {
    for (auto& entry : log->entries) {
      for (auto& edit : entry.edits) all.push_back(&edit);
    }
  }
  prefetch(all);
  source.link_fixes(comparison_.repository);
  names.follow_all();
  name_files();
  std::set<size_t> changes = requested;
  for (size_t at = 0; at < source.entries.size(); ++at) {
    const LogEntry& entry = source.entries[at];
    if (!entry.undone().empty() || entry.reverts_older || entry.may_revert_older || !entry.fixes.empty())
      changes.insert(at);
  }
  std::set<std::string> files = files_of(source.with_related(changes));
  for (const auto& entry : branch.entries) {
    for (const auto& edit : entry.edits) files.insert(edit.name);
  }
  read_files(files);
  index_lines();
}

void Divergence::read_for(const std::set<size_t>& changes) {
  source.link_fixes(comparison_.repository);
  // Lines show more reverts, and each of those may bring files of its own.
  for (std::set<size_t> done, wanted = source.with_related(changes); wanted != done;
       wanted = source.with_related(wanted)) {
    done = wanted;
    names.follow(files_of(done));
    name_files();
    read_files(files_of(done));
    // One of the changes may land again an earlier one that was reverted.
    const std::set<std::string> own_files = files_of(changes);
    for (size_t at = 0; at < *changes.rbegin(); ++at) {
      if (source.entries[at].reverted_by && edits_any(source.entries[at], own_files)) wanted.insert(at);
    }
  }
  index_lines();
}

void Divergence::read_files(const std::set<std::string>& files) {
  std::vector<FileEdit*> edits;
  for (Log* log : {&source, &branch}) {
    // Only all their lines can tell whether one of two entries with the same files reverts the other.
    std::unordered_map<Hash, size_t> alike;
    for (const auto& entry : log->entries) ++alike[hash_of_names(entry)];
    for (auto& entry : log->entries) {
      const bool reads_all = alike[hash_of_names(entry)] > 1 && edits_any(entry, files);
      for (auto& edit : entry.edits) {
        if (!edit.is_read && (reads_all || files.contains(edit.name))) edits.push_back(&edit);
      }
    }
  }
  prefetch(edits);
  reader_.read(edits);
  for (Log* log : {&source, &branch}) {
    for (auto& entry : log->entries) measure(entry);
    log->link_reverts();
  }
}

void Divergence::read_rest(LogEntry& entry) {
  if (entry.is_read) return;
  std::vector<FileEdit*> edits;
  for (auto& edit : entry.edits) {
    if (!edit.is_read) edits.push_back(&edit);
  }
  prefetch(edits);
  reader_.read(edits);
  measure(entry);
}

void Divergence::index_lines() {
  for (const auto& [log, index] : {std::pair(&source, &source_lines), std::pair(&branch, &branch_lines)}) {
    *index = {};
    index->reserve(log->count_lines());
    for (size_t at = 0; at < log->entries.size(); ++at) {
      const LogEntry& entry = log->entries[at];
      if (log == &source && (entry.reverted_by || entry.repeats)) continue;
      for (const auto& edit : entry.edits) {
        for (const auto& line : edit.lines) index->add(line.key, at);
      }
    }
    index->seal();
  }
}

size_t Divergence::made(Hash key, const std::vector<size_t>& commits) const {
  size_t times = 0;
  for (const auto& posting : branch_lines.find(key))
    times += has(commits, posting.change) ? posting.count : 0;
  return times;
}

size_t Divergence::count_shared(const LogEntry& change, const std::vector<size_t>& commits) const {
  size_t shared = 0;
  for (const auto& edit : change.edits) {
    for (const auto run : distinct(edit.lines)) shared += made(run[0].key, commits) > 0 ? 1 : 0;
  }
  return shared;
}

std::optional<size_t> Divergence::superseder(Hash key, size_t change) const {
  const auto undoers = source_lines.find(opposite(key));
  if (undoers.empty() || undoers.back().change <= change) return std::nullopt;
  return undoers.back().change;
}

void Divergence::prefetch(const std::vector<FileEdit*>& edits) const {
  if (!comparison_.origin.is_online() || !comparison_.repo.promisor()) return;
  const git::Objects& objects = comparison_.repo.objects();
  std::set<git::Oid> blobs;
  std::set<std::string> paths;
  const auto add = [&](const std::optional<git::Entry>& entry) {
    if (entry && entry->is_blob()) blobs.insert(entry->id);
  };
  for (const FileEdit* edit : edits) {
    add(edit->before);
    add(edit->after);
    paths.insert({edit->path, edit->name});
  }
  for (const git::Oid& tree : {objects.tree_of(source.tip), objects.tree_of(branch.tip)}) {
    for (const auto& path : paths) add(objects.leaf(tree, path));
  }
  objects.prefetch(git::Oids(blobs.begin(), blobs.end()));
}

}  // namespace backhaul::history
