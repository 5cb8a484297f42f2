#pragma once

#include "util/process.hpp"

namespace backhaul::runtime {

/// A program that a process became.
struct Started {
  fs::path file;          ///< As that process sees it, after links and a script's `#!` line are followed.
  std::string identity;   ///< What `stat -c %i:%s:%Y` says of the file.
  std::string arguments;  ///< The first few, one a line. An interpreter's start with its script.

  bool operator<(const Started& other) const {
    return std::tie(file, identity, arguments) < std::tie(other.file, other.identity, other.arguments);
  }
};

struct Watched {
  Exit exit;
  /// A process that replaced itself with another program, as a version manager's shim does, is that other.
  std::vector<Started> programs;
};

/// Runs a command, and sees which of the programs that `is_wanted` it starts, at any depth.
///
/// The kernel reports each `execve` through seccomp. It does so only for root, or for a command that gives up
/// set-user-ID programs such as sudo, as one that `is_sandboxed` has. Otherwise the command's processes are
/// looked at every few milliseconds, which can miss a very brief one.
Watched run_watched(const Command& command, bool is_sandboxed,
                    const std::function<bool(const Started&)>& is_wanted);

}  // namespace backhaul::runtime
