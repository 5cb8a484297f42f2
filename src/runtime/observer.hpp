#pragma once

#include "runtime/runtime.hpp"
#include "util/process.hpp"

namespace backhaul::runtime {

/// Finds what steps really run on, by watching the programs that they start and asking those their version.
class Observer {
public:
  /// Where a step runs.
  struct Place {
    Strings files;   ///< The project's. A runtime for which it has no source file is of no interest...
    Releases asked;  ///< ...unless the step's matrix entry asks for it.
    bool is_sandboxed = false;
    /// Gives the command that runs these arguments with the step's view of the machine and its variables.
    std::function<Command(const Strings&)> command_for;
  };

  struct Run {
    Exit exit;
    Strings runtimes;          ///< Such as `Python 3.9.18`.
    std::string mismatch;      ///< How that differs from what was asked for, if it does.
    bool ran_as_asked = true;  ///< False if another version ran in the place of one, and not just beside it.
  };

  Run run(const Command& command, const Place& place);

private:
  /// By the file and its identity. Absent for one that did not say.
  std::map<std::pair<fs::path, std::string>, std::optional<Release>> versions_;
};

}  // namespace backhaul::runtime
