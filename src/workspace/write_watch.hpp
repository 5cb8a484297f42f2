#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "util/files.hpp"
#include "util/text.hpp"

namespace backhaul::workspace {

/// In nanoseconds. Unlike the time of the last write, a command cannot set this back. It is 0 for a folder,
/// and for what is not there.
int64_t change_time(const fs::path& file);

/// Notices that a command changes files and then puts them back, which comparing them afterwards cannot.
///
/// A file that is written once and ends as it began, as when a build makes it again, never held anything
/// else. One that is written twice, opened while it is being written, deleted or moved away may have.
class WriteWatch {
public:
  /// `files` are paths from `root`.
  WriteWatch(fs::path root, const Strings& files);

  /// To be called often while the command runs, since the kernel keeps only so many events.
  void read_events();
  /// The files and folders that may have been different for a while. If the kernel could not report all that
  /// happened, those are all the files that were touched.
  Strings finish();

private:
  struct Writes {
    int64_t change_time = 0;  ///< Before the command.
    int count = 0;
    bool is_under_way = false;
  };

  fs::path root_;
  Descriptor events_;
  std::map<int, fs::path> folders_;  ///< By the number of their watch.
  std::map<std::string, Writes> paths_;
  bool saw_everything_ = true;
};

}  // namespace backhaul::workspace
