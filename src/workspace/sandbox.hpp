#pragma once

#include "policy/policy.hpp"
#include "util/error.hpp"
#include "util/process.hpp"

/// Running a command under bubblewrap.
namespace backhaul::workspace {

struct Mount {
  enum class Kind { read, write, device, empty };

  Kind kind;
  fs::path target;
  fs::path source = target;
  bool is_copy = false;  ///< The source was copied from the target's place.

  /// Whether a command finds there what the machine has there.
  [[nodiscard]] bool shows_own_place() const { return kind != Kind::empty && (source == target || is_copy); }
};

using Mounts = std::vector<Mount>;

/// What a command sees. A mount inside another lies on top of it; of two at one place, the later does.
struct View {
  bool confined = false;  ///< It sees only the mounts. Otherwise they are laid over the whole machine.
  bool network = true;
  Mounts mounts;
};

/// Where a command's writes go, in the folders that the policy lets it write.
enum class Writes { kept, to_copies };

/// The system, the GPUs and their driver, what the policy adds, and `scratch`'s subfolders as the home folder
/// and the temporary ones. The `hidden` folders stay out of sight even where they lie inside one of those.
/// Copies are made in `scratch` too, unless it has them already.
View sandbox_view(const policy::Sandbox& options, const Environment& environment, const fs::path& scratch,
                  const std::vector<fs::path>& hidden, Writes writes = Writes::kept);

/// `command` as it runs with that view. `user` is the environment in which bubblewrap is looked for.
Command inside(const View& view, Command command, const Environment& user);

/// Why bubblewrap cannot give that view on this machine, with the remedy as its hint.
std::optional<Error> why_unavailable(const View& view, const Environment& user);

}  // namespace backhaul::workspace
