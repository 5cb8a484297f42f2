#include "workspace/write_watch.hpp"

#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <set>
#include <utility>

namespace backhaul::workspace {

int64_t change_time(const fs::path& file) {
  struct stat status {};
  if (lstat(file.c_str(), &status) != 0 || S_ISDIR(status.st_mode)) return 0;
  return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec;
}

WriteWatch::WriteWatch(fs::path root, const Strings& files)
    : root_(std::move(root)), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  std::set<fs::path> folders;
  for (const auto& file : files) {
    for (fs::path path = file; !path.empty() && !paths_.contains(path); path = path.parent_path()) {
      paths_[path].change_time = change_time(root_ / path);
      folders.insert(path.parent_path());
    }
  }
  for (const auto& folder : folders) {
    const int watch = inotify_add_watch(events_.get(), (root_ / folder).c_str(),
                                        IN_MODIFY | IN_OPEN | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE);
    folders_[watch] = folder;
    if (watch < 0) saw_everything_ = false;
  }
}

void WriteWatch::read_events() {
  alignas(inotify_event) std::array<char, 65536> buffer;
  for (ssize_t size = 0; (size = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(next);
      const char* name = next + sizeof(inotify_event);
      next = name + event->len;
      const auto is = [&](uint32_t kinds) { return (event->mask & kinds) != 0; };
      if (is(IN_Q_OVERFLOW)) saw_everything_ = false;
      const auto found = event->len == 0 ? paths_.end() : paths_.find(folders_[event->wd] / name);
      if (found == paths_.end()) continue;
      Writes& writes = found->second;
      if (is(IN_DELETE | IN_MOVED_FROM)) writes.count += 2;
      if (is(IN_MOVED_TO) || (is(IN_MODIFY) && !writes.is_under_way)) ++writes.count;
      // Whoever opens a file between two parts of one write sees something else too.
      writes.is_under_way = is(IN_MODIFY);
    }
  }
}

Strings WriteWatch::finish() {
  read_events();
  Strings changed;
  for (const auto& [path, writes] : paths_) {
    if (writes.count > 1 || (!saw_everything_ && change_time(root_ / path) != writes.change_time))
      changed.push_back(path);
  }
  return changed;
}

}  // namespace backhaul::workspace
