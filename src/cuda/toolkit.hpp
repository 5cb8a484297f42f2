#pragma once

#include <optional>
#include <string>
#include <vector>

#include "policy/policy.hpp"
#include "util/environment.hpp"
#include "util/files.hpp"
#include "util/progress.hpp"

namespace backhaul::cuda {

/// A CUDA Toolkit on this machine, in NVIDIA's layout or in a conda environment.
struct Toolkit {
  fs::path root;
  /// As its own files state it: a release such as `12.9.1`, or just `12.9` if they name no update.
  std::string version;
};

/// Whether a toolkit whose files state `stated` can be the one pinned: neither contradicts the other.
bool may_be(const std::string& stated, const std::string& pin);

struct Search {
  std::optional<Toolkit> toolkit;
  std::string why_not;  ///< Without a toolkit: what was found instead, and the next step.
};

/// The toolkit for a pin such as `12.9` or `12.9.1`, never one whose files state another version. With
/// `options.install`, a missing one is installed from conda-forge; a failed install is a system error.
Search find_toolkit(const std::string& version, const policy::ToolkitOptions& options,
                    const Environment& environment, Progress& progress);

}  // namespace backhaul::cuda
