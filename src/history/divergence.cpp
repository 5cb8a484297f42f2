#include "history/divergence.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "util/interrupt.hpp"

namespace backhaul::history {
namespace {

Hash hash_of_names(const Landing& landing) {
  Hash sum = 0;
  for (const auto& edit : landing.edits) sum += hash_of(edit.name);
  return sum;
}

bool edits_any(const Landing& landing, const std::set<std::string>& names) {
  return std::any_of(landing.edits.begin(), landing.edits.end(),
                     [&](const FileEdit& edit) { return names.contains(edit.name); });
}

/// A plain cherry-pick keeps the subject `Title (#2)`, whose number is then not the backport's.
void drop_copied_numbers(History& branch, const History& source) {
  for (auto& landing : branch.landings) {
    const auto original = landing.change.pr ? source.find_pull(*landing.change.pr) : std::nullopt;
    if (original && !source.find_commit(landing.id().hex()) &&
        !has(origins_in(source.landings[*original].message), landing.id()))
      landing.change.pr.reset();
  }
}

}  // namespace

Divergence::Divergence(const Comparison& comparison, History source_history, History branch_history)
    : source(std::move(source_history)),
      branch(std::move(branch_history)),
      comparison_(comparison),
      names_(comparison),
      reader_(comparison.repo, comparison.branch) {
  drop_copied_numbers(branch, source);
  list_files(source, true);
  list_files(branch, false);
  source.link_reverts();
  link_fixes();
}

void Divergence::list_files(History& history, bool is_source) {
  const git::Objects& objects = comparison_.repo.objects();
  for (auto& landing : history.landings) {
    throw_if_interrupted();
    const git::Commit commit = objects.commit(landing.id());
    // A merge that brings no commit of its own only carries the other branch's work across.
    if (commit.parents.size() > 1 && landing.merged.empty()) continue;
    if (!commit.parents.empty() && !objects.has(commit.parents[0])) continue;
    std::vector<git::FileChange> files;
    for (auto& file : objects.diff(objects.parent_tree(commit), commit.tree)) {
      auto place = comparison_.place_of(file.path);
      landing.skipped = landing.skipped || !place;
      if (place && is_source) file.path = std::move(*place);
      if (place) files.push_back(std::move(file));
    }
    names_.add_candidate(commit, is_source, files);
    landing.edits.reserve(files.size());
    for (auto& file : files)
      landing.edits.push_back({file.path, file.path, std::move(file.before), std::move(file.after)});
    landing.is_read = landing.edits.empty();
  }
}

void Divergence::link_fixes() {
  fixes_.assign(source.landings.size(), {});
  for (size_t at = 0; at < fixes_.size(); ++at) {
    const Landing& landing = source.landings[at];
    for (const auto& reference : history::fixed_by(landing.message)) {
      if (!reference.is_in(comparison_.repository) || (reference.pull && reference.pull == landing.change.pr))
        continue;
      const auto earlier = source.find(reference);
      // The revert of a fix quotes its title.
      const auto fixed_it = [&](size_t reverted) { return has(fixes_[reverted].earlier, *earlier); };
      if (earlier && *earlier < at &&
          std::none_of(landing.all_reverted.begin(), landing.all_reverted.end(), fixed_it))
        add_once(fixes_[at].earlier, *earlier);
      // A number that is not in this history is most likely an issue's.
      if (!earlier && !reference.pull && !parse_number(reference.commit))
        fixes_[at].older = reference.commit.substr(0, 9);
    }
  }
}

std::set<size_t> Divergence::with_related(std::set<size_t> changes) const {
  for (size_t count = 0; std::exchange(count, changes.size()) != changes.size();) {
    for (size_t at = 0; at < source.landings.size(); ++at) {
      const Landing& landing = source.landings[at];
      const auto link = [&](size_t earlier) {
        if (changes.contains(at) || changes.contains(earlier)) changes.insert({at, earlier});
      };
      for (const size_t earlier : landing.undone()) link(earlier);
      for (const size_t earlier : fixed_by(at)) link(earlier);
      if (landing.relands) link(*landing.relands);
    }
  }
  return changes;
}

std::set<std::string> Divergence::files_of(const std::set<size_t>& changes) const {
  std::set<std::string> names;
  for (const size_t at : changes) {
    for (const auto& edit : source.landings[at].edits) names.insert(edit.name);
  }
  return names;
}

void Divergence::name_files() {
  for (History* history : {&source, &branch}) {
    for (auto& landing : history->landings) names_.apply(landing);
  }
}

void Divergence::read_for_all(const std::set<size_t>& requested) {
  // Which versions are needed shows only bit by bit, and one request for all is far quicker than many.
  std::vector<FileEdit*> all;
  for (History* history : {&source, &branch}) {
    for (auto& landing : history->landings) {
      for (auto& edit : landing.edits) all.push_back(&edit);
    }
  }
  prefetch(all);
  names_.follow_all();
  name_files();
  std::set<size_t> changes = requested;
  for (size_t at = 0; at < source.landings.size(); ++at) {
    const Landing& landing = source.landings[at];
    if (!landing.undone().empty() || landing.reverts_older || !fixed_by(at).empty()) changes.insert(at);
  }
  std::set<std::string> names = files_of(with_related(changes));
  for (const auto& landing : branch.landings) {
    for (const auto& edit : landing.edits) names.insert(edit.name);
  }
  read_files(names);
}

void Divergence::read_for(const std::set<size_t>& changes) {
  // Lines show more reverts, and each of those may bring files of its own.
  for (std::set<size_t> done, wanted = with_related(changes); wanted != done; wanted = with_related(wanted)) {
    done = wanted;
    names_.follow(files_of(done));
    name_files();
    read_files(files_of(done));
    // One of the changes may land again an earlier one that was reverted.
    const std::set<std::string> own_files = files_of(changes);
    for (size_t at = 0; at < *changes.rbegin(); ++at) {
      if (source.landings[at].reverted_by && edits_any(source.landings[at], own_files)) wanted.insert(at);
    }
  }
}

void Divergence::read_files(const std::set<std::string>& names) {
  std::vector<FileEdit*> edits;
  for (History* history : {&source, &branch}) {
    // Only all their lines can tell whether one of two landings with the same files reverts the other.
    std::unordered_map<Hash, size_t> alike;
    for (const auto& landing : history->landings) ++alike[hash_of_names(landing)];
    for (auto& landing : history->landings) {
      const bool reads_all = alike[hash_of_names(landing)] > 1 && edits_any(landing, names);
      for (auto& edit : landing.edits) {
        if (!edit.is_read && (reads_all || names.contains(edit.name))) edits.push_back(&edit);
      }
    }
  }
  read(edits);
  for (History* history : {&source, &branch}) {
    for (auto& landing : history->landings) measure(landing);
    history->link_reverts();
  }
}

void Divergence::read_rest(Landing& landing) {
  if (landing.is_read) return;
  std::vector<FileEdit*> edits;
  for (auto& edit : landing.edits) {
    if (!edit.is_read) edits.push_back(&edit);
  }
  read(edits);
  measure(landing);
}

void Divergence::read(const std::vector<FileEdit*>& edits) {
  prefetch(edits);
  reader_.read(edits);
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

Strings Divergence::warnings() const {
  const auto& paths = reader_.unreadable();
  if (paths.empty()) return {};
  return {fmt::format("this clone lacks versions of {}, so changes to them match only if identical",
                      summarise({paths.begin(), paths.end()}))};
}

}  // namespace backhaul::history
