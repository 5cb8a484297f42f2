#include "workspace/copy_watch.hpp"

#include <fmt/format.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "util/paths.hpp"
#include "workspace/python_packages.hpp"
#include "workspace/write_watch.hpp"

namespace backhaul::workspace {
namespace {

bool is_project(const fs::path& folder) {
  return std::ranges::any_of(Strings{"pyproject.toml", "setup.py", "setup.cfg"},
                             [&](const std::string& name) { return path_exists(folder / name); });
}

void add_importables(const fs::path& root, std::vector<Importable>& found) {
  for (const auto& entry : entries_of(root)) {
    const fs::path name = entry.filename();
    if (is_of_any_project(name)) continue;
    if (name.extension() == ".py") {
      found.push_back({root, name});
    } else if (path_exists(entry / "__init__.py")) {
      found.push_back({root, name / "__init__.py"});
    } else {
      // It may be a namespace, as `cuda` is for `cuda.bindings`.
      for (const auto& inner : entries_of(entry)) {
        if (path_exists(inner / "__init__.py"))
          found.push_back({root, name / inner.filename() / "__init__.py"});
      }
    }
  }
}

}  // namespace

std::vector<Importable> importables_of(const fs::path& checkout, const Strings& files) {
  std::set<fs::path> seen;
  std::vector<Importable> found;
  for (const auto& file : files.empty() ? Strings{"."} : files) {
    for (fs::path folder = fs::path(file).parent_path(); seen.insert(folder).second;
         folder = folder.parent_path()) {
      if (!folder.empty() && !is_project(checkout / folder)) continue;
      for (const char* root : {"", "src", "lib", "python"})
        add_importables(plain_path(checkout / folder / root), found);
      break;
    }
  }
  return found;
}

CopyWatch::CopyWatch(const std::vector<Importable>& packages, const std::vector<fs::path>& folders,
                     std::chrono::system_clock::time_point since) {
  for (const auto& package : packages) {
    for (const auto& folder : folders) {
      const fs::path copy = folder / package.file;
      const std::chrono::nanoseconds installed(change_time(copy));
      if (installed.count() == 0 || installed > since.time_since_epoch()) continue;
      if (!events_.is_open()) events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
      copies_.push_back({copy, package, watch(copy), watch(package.root / package.file)});
    }
  }
}

/// Python opens the source only if it has not compiled it before.
std::vector<int> CopyWatch::watch(const fs::path& source) const {
  std::vector<fs::path> files{source};
  for (const auto& compiled : entries_of(source.parent_path() / "__pycache__")) {
    if (compiled.filename().native().starts_with(source.stem().native() + ".")) files.push_back(compiled);
  }
  std::vector<int> watches;
  for (const auto& file : files)
    watches.push_back(inotify_add_watch(events_.get(), file.c_str(), IN_OPEN | IN_ONESHOT));
  return watches;
}

std::optional<std::string> CopyWatch::doubt() const {
  std::set<int> opened;
  for (inotify_event event{}; events_.is_open() && read(events_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) opened.insert(event.wd);
  }
  const auto was_opened = [&](int watch) { return opened.contains(watch); };
  for (const auto& copy : copies_) {
    const bool may_be_used = has(copy.watches, -1) || std::ranges::any_of(copy.watches, was_opened);
    if (!may_be_used || std::ranges::any_of(copy.watches_of_original, was_opened)) continue;
    return fmt::format(
        "it imported {} and not the checkout's; have the step install the checkout or put it on PYTHONPATH, "
        "or "
        "use an environment without that copy",
        copy.path.string());
  }
  return std::nullopt;
}

}  // namespace backhaul::workspace
