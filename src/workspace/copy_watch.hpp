#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "util/files.hpp"
#include "util/text.hpp"

namespace backhaul::workspace {

/// The packages and modules, as `name/__init__.py` or `name.py`, of the Python projects that hold these files
/// of a checkout. With no files, those of the project at its top.
std::vector<fs::path> importables_of(const fs::path& checkout, const Strings& files);

/// Notices that a command imports an installed copy of one of the checkout's packages. Where a copy came from
/// cannot be told, and one that is merely installed does no harm.
class CopyWatch {
public:
  /// Copies that were put into `folders` after `since` are the steps' own work.
  CopyWatch(const std::vector<fs::path>& packages, const std::vector<fs::path>& folders,
            std::chrono::system_clock::time_point since);

  /// After the command: why it proves nothing, if so.
  [[nodiscard]] std::optional<std::string> doubt() const;

private:
  void watch(const fs::path& source);

  Descriptor events_;
  std::map<int, fs::path> copies_;  ///< By the numbers of their watches.
};

}  // namespace backhaul::workspace
