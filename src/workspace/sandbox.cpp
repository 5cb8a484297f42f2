#include "workspace/sandbox.hpp"

#include <fmt/format.h>

#include "util/paths.hpp"

namespace backhaul::workspace {
namespace {

using MountKind = Mount::Kind;

/// Where a program's files are. /var and /run are left out for their sockets, such as Docker's.
const Strings system_folders{"/usr",   "/bin", "/sbin", "/lib", "/lib32",
                             "/lib64", "/etc", "/opt",  "/sys", "/nix/store"};

fs::path plain(const fs::path& path) {
  return (path / "").lexically_normal().parent_path();
}

void add_gpus(Mounts& mounts, const Environment& environment) {
  for (const auto& device : entries_of("/dev")) {
    const std::string name = device.filename();
    if (name.starts_with("nvidia") || name == "dri" || name == "dxg")
      mounts.push_back({MountKind::device, device});
  }
  for (const auto& folder : folders_in(environment, "LD_LIBRARY_PATH")) {
    if (folder.starts_with('/') && path_exists(fs::path(folder) / "libcuda.so.1"))
      mounts.push_back({MountKind::read, plain(folder)});
  }
}

fs::path full_path(const std::string& listed, const Environment& environment) {
  return plain(listed.starts_with('~') ? lookup(environment, "HOME").value_or("") + listed.substr(1)
                                       : listed);
}

/// Empty folders to lay over those of the `hidden` ones that lie inside what `mount` shows.
Mounts covers_for(const Mount& mount, const std::vector<fs::path>& hidden) {
  const fs::path shown = real_path(mount.source);
  Mounts covers;
  for (const auto& folder : hidden) {
    if (folder != shown && is_within(folder, shown) && path_exists(folder))
      covers.push_back({MountKind::empty, mount.target / folder.lexically_relative(shown)});
  }
  return covers;
}

void copy_without(const fs::path& from, const fs::path& to, const std::vector<fs::path>& left_out,
                  const Environment& environment) {
  const auto is_inside = [&](const fs::path& folder) { return folder != from && is_within(folder, from); };
  if (!fs::is_directory(from) || std::ranges::none_of(left_out, is_inside)) {
    // Build tools go by the files' times, which `fs::copy` loses.
    const Exit exit = run_process({.argv = {"/bin/cp", "-a", from, to}, .environment = environment});
    if (exit.ok()) return;
    throw Error(ErrorKind::system,
                fmt::format("cannot copy {} for a repair: {}", from.string(), first_line(exit.err)),
                "List only small folders of your own under `sandbox.write`, or pass --no-repair.");
  }
  fs::create_directory(to);
  for (const auto& entry : entries_of(from)) {
    if (!has(left_out, entry)) copy_without(entry, to / entry.filename(), left_out, environment);
  }
}

/// What the policy lets a command write.
Mounts writable(const Strings& listed, const Environment& environment, const fs::path& scratch,
                std::vector<fs::path> hidden, Writes writes) {
  // Other runs trust what is in these.
  hidden.push_back(real_path(scratch));
  if (const fs::path caches = cache_home(environment); !caches.empty()) hidden.push_back(real_path(caches));
  Mounts mounts;
  for (size_t i = 0; i < listed.size(); ++i) {
    Mount mount{MountKind::write, full_path(listed[i], environment)};
    std::error_code ignored;  // bubblewrap says what it cannot find.
    fs::create_directories(mount.source, ignored);
    if (writes == Writes::kept) {
      append(mounts, covers_for(mount, hidden));
    } else {
      mount = {MountKind::write, mount.target, scratch / fmt::format("copy-{}", i), true};
      if (!path_exists(mount.source))
        copy_without(real_path(mount.target), mount.source, hidden, environment);
    }
    mounts.push_back(mount);
  }
  return mounts;
}

/// In the order in which they are made. bubblewrap cannot mount on a link, so a target that lies where the
/// machine's own files show is replaced by its real path.
Mounts in_order(const View& view) {
  const auto depth = [](const Mount& mount) {
    return std::distance(mount.target.begin(), mount.target.end());
  };
  const auto by_depth = [&](const Mount& a, const Mount& b) { return depth(a) < depth(b); };
  Mounts mounts = view.mounts;
  std::stable_sort(mounts.begin(), mounts.end(), by_depth);
  for (auto mount = mounts.begin(); mount != mounts.end(); ++mount) {
    const auto below =
        std::find_if(std::make_reverse_iterator(mount), mounts.rend(), [&](const Mount& other) {
          return other.target != mount->target && is_within(mount->target, other.target);
        });
    if (below == mounts.rend() ? view.confined : !below->shows_own_place()) continue;
    const fs::path real = real_path(mount->target);
    // The folder below may itself be shown under the name of a link.
    const bool stays_inside = below != mounts.rend() && is_within(real, real_path(below->target));
    mount->target =
        stays_inside ? plain(below->target / real.lexically_relative(real_path(below->target))) : real;
  }
  std::stable_sort(mounts.begin(), mounts.end(), by_depth);
  return mounts;
}

Strings arguments_for(const Mount& mount) {
  switch (mount.kind) {
    case MountKind::read:
      return {"--ro-bind-try", mount.source, mount.target};
    case MountKind::write:
      return {"--bind", mount.source, mount.target};
    case MountKind::device:
      return {"--dev-bind", mount.source, mount.target};
    case MountKind::empty:
      break;
  }
  return {"--tmpfs", mount.target};
}

std::string remedy_for(const std::string& complaint) {
  if (trim(read_if_present("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")) == "1") {
    return "AppArmor keeps bubblewrap from using user namespaces. Allow them with `sudo sysctl -w "
           "kernel.apparmor_restrict_unprivileged_userns=0`, or give bwrap a profile with `userns`.";
  }
  if (contains(complaint, "Can't") && !contains(complaint, "proc"))
    return "Check the paths under `sandbox.read` and `sandbox.write`.";
  return "bubblewrap needs user namespaces. On Ubuntu, AppArmor restricts them until you run `sudo sysctl -w "
         "kernel.apparmor_restrict_unprivileged_userns=0`; a Docker container needs --privileged.";
}

}  // namespace

View sandbox_view(const policy::Sandbox& options, const Environment& environment, const fs::path& scratch,
                  const std::vector<fs::path>& hidden, Writes writes) {
  View view{.confined = true, .network = options.network};
  Mounts& mounts = view.mounts;
  for (const auto& folder : system_folders) mounts.push_back({MountKind::read, folder});
  // It is often a link into /run.
  std::error_code error;
  if (const fs::path resolver = fs::canonical("/etc/resolv.conf", error);
      !error && !is_within(resolver, "/etc"))
    mounts.push_back({MountKind::read, resolver});
  add_gpus(mounts, environment);

  const std::string home = lookup(environment, "HOME").value_or("");
  std::vector<fs::path> fresh;
  for (const auto& folder : Strings{"/tmp", "/var/tmp", home, lookup(environment, "TMPDIR").value_or("")}) {
    if (!folder.starts_with('/') || plain(folder) == "/" || has(fresh, plain(folder))) continue;
    const fs::path source = scratch / std::to_string(fresh.size());
    fs::create_directories(source);
    mounts.push_back({MountKind::write, fresh.emplace_back(plain(folder)), source});
  }
  for (const auto& path : options.read) mounts.push_back({MountKind::read, full_path(path, environment)});

  std::vector<fs::path> to_cover = hidden;
  std::erase_if(to_cover, [&](const fs::path& folder) { return has(fresh, folder); });
  Mounts covers;
  for (const auto& mount : mounts) {
    if (mount.kind == MountKind::read) append(covers, covers_for(mount, to_cover));
  }
  mounts.insert(mounts.begin(), covers.begin(), covers.end());
  append(mounts, writable(options.write, environment, scratch, to_cover, writes));
  return view;
}

Command inside(const View& view, Command command, const Environment& user) {
  Strings argv{find_program("bwrap", user).value_or("bwrap"), "--die-with-parent"};
  if (view.confined) {
    append(argv, {"--unshare-all", "--cap-drop", "ALL"});
    if (view.network) argv.emplace_back("--share-net");
    append(argv, {"--proc", "/proc", "--dev", "/dev"});
  } else {
    append(argv, {"--dev-bind", "/", "/"});
  }
  for (const auto& mount : in_order(view)) append(argv, arguments_for(mount));
  append(argv, {"--chdir", command.directory.empty() ? "/" : command.directory, "--"});
  command.argv.insert(command.argv.begin(), argv.begin(), argv.end());
  return command;
}

std::optional<Error> why_unavailable(const View& view, const Environment& user) {
  if (!find_program("bwrap", user)) {
    return Error(ErrorKind::system, "bubblewrap (bwrap) is not installed",
                 "Install the package bubblewrap, with apt or from conda-forge.");
  }
  const Exit exit = run_process(inside(view, {.argv = {"/bin/sh", "-c", ":"}, .environment = user}, user));
  if (exit.ok()) return std::nullopt;
  return Error(ErrorKind::system, fmt::format("bubblewrap does not work here: {}", trim(exit.err)),
               remedy_for(exit.err));
}

}  // namespace backhaul::workspace
