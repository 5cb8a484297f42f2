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

void add_importables(const fs::path& root, std::vector<fs::path>& found) {
  for (const auto& entry : entries_of(root)) {
    const fs::path name = entry.filename();
    if (is_of_any_project(name)) continue;
    if (name.extension() == ".py") {
      found.push_back(name);
    } else if (path_exists(entry / "__init__.py")) {
      found.push_back(name / "__init__.py");
    } else {
      // It may be a namespace, as `cuda` is for `cuda.bindings`.
      for (const auto& inner : entries_of(entry)) {
        if (path_exists(inner / "__init__.py")) found.push_back(name / inner.filename() / "__init__.py");
      }
    }
  }
}

}  // namespace

std::vector<fs::path> importables_of(const fs::path& checkout, const Strings& files) {
  std::set<fs::path> seen;
  std::vector<fs::path> found;
  for (const auto& file : files.empty() ? Strings{"."} : files) {
    for (fs::path folder = fs::path(file).parent_path(); seen.insert(folder).second;
         folder = folder.parent_path()) {
      if (!is_project(checkout / folder)) continue;
      for (const char* root : {"", "src", "lib", "python"}) add_importables(checkout / folder / root, found);
      break;
    }
  }
  return found;
}

CopyWatch::CopyWatch(const std::vector<fs::path>& packages, const std::vector<fs::path>& folders,
                     std::chrono::system_clock::time_point since) {
  for (const auto& package : packages) {
    for (const auto& folder : folders) {
      const fs::path copy = folder / package;
      const std::chrono::nanoseconds installed(change_time(copy));
      if (installed.count() == 0 || installed > since.time_since_epoch()) continue;
      if (!events_.is_open()) events_ = Descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
      watch(copy);
    }
  }
}

/// Python opens the source only if it has not compiled it before.
void CopyWatch::watch(const fs::path& source) {
  std::vector<fs::path> files{source};
  for (const auto& compiled : entries_of(source.parent_path() / "__pycache__")) {
    if (compiled.filename().native().starts_with(source.stem().native() + ".")) files.push_back(compiled);
  }
  for (const auto& file : files)
    copies_.emplace(inotify_add_watch(events_.get(), file.c_str(), IN_OPEN | IN_ONESHOT), source);
}

std::optional<std::string> CopyWatch::doubt() const {
  // One that could not be watched counts as used.
  auto used = copies_.find(-1);
  for (inotify_event event{}; events_.is_open() && read(events_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) used = copies_.find(event.wd);
  }
  if (used == copies_.end()) return std::nullopt;
  return fmt::format(
      "it imported {}, which is not the checkout's; have the step install the checkout or put it first on "
      "PYTHONPATH, or use an environment without that copy",
      used->second.string());
}

}  // namespace backhaul::workspace
