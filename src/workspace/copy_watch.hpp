#pragma once

#include <chrono>
#include <optional>

#include "util/files.hpp"
#include "util/text.hpp"

namespace backhaul::workspace {

/// A Python package or module of the checkout.
struct Importable {
  fs::path root;  ///< The folder that it is imported from, such as `src`.
  fs::path file;  ///< From there: `name/__init__.py` or `name.py`.
};

/// Those of the Python projects that hold these files of a checkout, or with no files, of the one at its top.
std::vector<Importable> importables_of(const fs::path& checkout, const Strings& files);

/// Notices that a command imports an installed copy of one of the checkout's packages, and never the package
/// itself. Where the copy came from cannot be told, and a copy that is merely installed does no harm.
class CopyWatch {
public:
  /// Copies that were put into `folders` after `since` are the steps' own work.
  CopyWatch(const std::vector<Importable>& packages, const std::vector<fs::path>& folders,
            std::chrono::system_clock::time_point since);

  /// After the command: why it proves nothing, if so.
  [[nodiscard]] std::optional<std::string> doubt() const;

private:
  struct Copy {
    fs::path path;
    Importable original;
    std::vector<int> watches;
    std::vector<int> watches_of_original;
  };

  [[nodiscard]] std::vector<int> watch(const fs::path& source) const;

  Descriptor events_;
  std::vector<Copy> copies_;
};

}  // namespace backhaul::workspace
