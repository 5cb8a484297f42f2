#include "history/edit_reader.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>

#include "git/line_diff.hpp"
#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

/// Reads one file's edits in turn, so that what one leaves is still at hand as the next one's start.
class FileReader {
public:
  FileReader(const git::Objects& objects, const policy::Branch& branch, std::set<std::string>& unreadable)
      : objects_(objects), branch_(branch), unreadable_(unreadable) {}

  void read(FileEdit& edit) {
    edit.lines = lines_of(edit, hash_of(edit.name));
    edit.lines.shrink_to_fit();
    edit.is_read = true;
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

  Lines lines_of(const FileEdit& file, Hash name) {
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

using EditsByFile = std::vector<std::span<FileEdit* const>>;

/// Takes files from `next` on until none is left, and returns the paths that could not be read.
std::set<std::string> read_files(const git::Objects& objects, const policy::Branch& branch,
                                 const EditsByFile& files, std::atomic<size_t>& next, Progress* progress) {
  std::set<std::string> unreadable;
  size_t done = 0;
  for (size_t at = next++; at < files.size(); at = next++) {
    throw_if_interrupted();
    if (progress != nullptr && ++done % 100 == 0)
      progress->tick(fmt::format("reading file {} of {}", at + 1, files.size()));
    FileReader reader(objects, branch, unreadable);
    for (FileEdit* edit : files[at]) reader.read(*edit);
  }
  if (progress != nullptr && done >= 100) progress->tick("");
  return unreadable;
}

}  // namespace

void EditReader::read(std::vector<FileEdit*> edits) {
  std::stable_sort(edits.begin(), edits.end(),
                   [](const FileEdit* left, const FileEdit* right) { return left->name < right->name; });
  EditsByFile files;
  for (size_t start = 0, end = 0; start < edits.size(); start = end) {
    while (end < edits.size() && edits[end]->name == edits[start]->name) ++end;
    files.emplace_back(edits.data() + start, end - start);
  }
  std::atomic<size_t> next = 0;
  constexpr size_t worth_a_thread = 32;
  std::future<std::set<std::string>> other;
  if (edits.size() >= worth_a_thread) {
    if (!second_) second_.emplace(repo_);
    other =
        std::async(std::launch::async, [&] { return read_files(*second_, branch_, files, next, nullptr); });
  }
  unreadable_.merge(read_files(repo_.objects(), branch_, files, next, &repo_.progress()));
  if (other.valid()) unreadable_.merge(other.get());
}

std::set<Hash> line_keys(const Comparison& comparison, std::vector<git::FileChange> files, Weight least) {
  const git::Objects& objects = comparison.repo.objects();
  std::erase_if(files, [&](const git::FileChange& file) { return !comparison.place_of(file.path); });
  objects.prefetch(files);
  std::vector<Pattern> ignored;
  for (const auto& kept : comparison.branch.keep_lines) ignored.push_back(kept.pattern);
  std::set<Hash> keys;
  for (const auto& file : files) {
    const std::string before = objects.content(file.before);
    const std::string after = objects.content(file.after);
    if (git::is_binary(before) || git::is_binary(after)) continue;
    for (const auto& line : lines_changed(0, before, after, ignored)) {
      if (line.weight >= least) keys.insert(line.key);
    }
  }
  return keys;
}

std::set<Hash> line_keys(const Comparison& comparison, const git::Oids& commits, Weight least) {
  const git::Objects& objects = comparison.repo.objects();
  std::vector<git::FileChange> files;
  for (const auto& id : commits) {
    const git::Commit commit = objects.commit(id);
    append(files, objects.diff(objects.parent_tree(commit), commit.tree));
  }
  return line_keys(comparison, std::move(files), least);
}

void measure(LogEntry& entry) {
  entry.is_read = true;
  entry.size = entry.patch = entry.inverse_patch = entry.balance = 0;
  for (const auto& edit : entry.edits) {
    entry.is_read = entry.is_read && edit.is_read;
    const Line* previous = nullptr;
    for (const auto& line : edit.lines) {
      if (previous == nullptr || previous->key != line.key) ++entry.size;
      previous = &line;
      entry.patch += hash_of("", line.key);
      entry.inverse_patch += hash_of("", opposite(line.key));
      const Hash place = hash_of("", (line.above | 1U) + (line.below | 1U));
      entry.balance += line.is_added() ? place : -place;
    }
  }
}

}  // namespace backhaul::history
