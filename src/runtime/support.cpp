#include "runtime/support.hpp"

#include <algorithm>
#include <set>

#include "runtime/manifest.hpp"
#include "util/files.hpp"

namespace backhaul::runtime {
namespace {

bool is_no_package(const std::string& path) {
  static const Pattern folder(
      R"((?i)(?:^|/)(?:tests?|testing|testdata|_*fixtures?_*|examples?|samples?|docs?|_?vendor(?:ed)?|)"
      R"(third[-_]?party|node_modules|\.[^/]+)/)");
  return folder.matches(path);
}

std::set<fs::path> folders_of(const Strings& files) {
  std::set<fs::path> folders;
  for (const auto& file : files) folders.insert(fs::path(file).parent_path());
  return folders;
}

/// What one tree says of one runtime.
class Declarations {
public:
  Declarations(const git::Objects& objects, const git::Oid& tree, const Runtime& runtime, Missing missing)
      : objects_(objects), tree_(tree), runtime_(runtime), missing_(missing) {}

  /// For the package that holds `folder`.
  std::optional<Series> oldest_at(const fs::path& folder) {
    if (const auto known = known_.find(folder); known != known_.end()) return known->second;
    auto oldest = is_no_package(folder / "") ? std::nullopt : declared_in(folder);
    if (!oldest && !folder.empty()) oldest = oldest_at(folder.parent_path());
    return known_[folder] = oldest;
  }

  std::optional<Series> oldest_among(const Strings& files) {
    std::optional<Series> oldest;
    for (const auto& folder : folders_of(files)) {
      if (const auto one = oldest_at(folder)) oldest = std::min(oldest.value_or(*one), *one);
    }
    return oldest;
  }

  [[nodiscard]] bool is_complete() const { return is_complete_; }

private:
  std::optional<Series> declared_in(const fs::path& folder) {
    for (const auto& manifest : runtime_.manifests) {
      const auto entry = objects_.leaf(tree_, (folder / manifest.file).string());
      if (!entry || !entry->is_file()) continue;
      if (missing_ == Missing::skip && !objects_.has(entry->id)) {
        is_complete_ = false;
      } else if (auto oldest = oldest_allowed(runtime_, manifest, objects_.content(entry))) {
        return oldest;
      }
    }
    return std::nullopt;
  }

  const git::Objects& objects_;
  git::Oid tree_;
  const Runtime& runtime_;
  Missing missing_;
  std::map<fs::path, std::optional<Series>> known_;
  bool is_complete_ = true;
};

}  // namespace

Packages all_packages(const git::Objects& objects, const git::Oid& tree) {
  Strings names;
  for (const auto& runtime : runtimes()) {
    for (const auto& manifest : runtime.manifests) names.push_back(manifest.file);
  }
  Packages packages{tree};
  git::Oids blobs;
  for (const auto& [path, entry] : objects.files(tree)) {
    if (!entry.is_file() || !has(names, fs::path(path).filename().string()) || is_no_package(path)) continue;
    packages.files.push_back(path);
    blobs.push_back(entry.id);
  }
  objects.prefetch(blobs);
  return packages;
}

Releases older_than_source(const git::Objects& objects, const Packages& target, const Packages& source,
                           Missing missing) {
  Releases older;
  const auto folders = folders_of(target.files);
  for (const auto& runtime : runtimes()) {
    Declarations line(objects, target.tree, runtime, missing);
    Declarations newer(objects, source.tree, runtime, missing);
    std::set<Series> dropped;
    for (const auto& folder : folders) {
      const auto ours = line.oldest_at(folder);
      if (!ours) continue;
      auto theirs = newer.oldest_at(folder);
      // The package may have moved.
      if (!theirs) theirs = newer.oldest_among(source.files);
      if (theirs && *ours < *theirs) dropped.insert(*ours);
    }
    if (!line.is_complete() || !newer.is_complete()) continue;
    for (const auto& series : dropped) older.push_back(release_of(runtime, series));
  }
  return older;
}

Strings not_tested(const Releases& releases, const StepResults& steps) {
  Strings untested;
  for (const auto& release : releases) {
    const auto is_any_version = [&](const std::string& one) {
      return one.starts_with(release.runtime->name);
    };
    const bool has_cases = std::ranges::any_of(steps, [&](const StepResult& step) {
      return step.counts && std::ranges::any_of(step.runtimes, is_any_version);
    });
    // Of a step that ran several versions, nothing says which one ran its tests.
    const auto tests_it = [&](const StepResult& step) {
      return step.kind == StepKind::verify && step.status == StepStatus::passed &&
             (step.counts || !has_cases) && std::ranges::any_of(step.runtimes, is_any_version) &&
             std::ranges::all_of(step.runtimes, [&](const std::string& one) {
               return !is_any_version(one) || release.includes(one);
             });
    };
    if (std::ranges::none_of(steps, tests_it)) add_once(untested, release.text());
  }
  return untested;
}

}  // namespace backhaul::runtime
