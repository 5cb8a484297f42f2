#include "workspace/isolation.hpp"

#include <fmt/format.h>

#include <set>

#include "cuda/search_paths.hpp"
#include "util/paths.hpp"
#include "workspace/credentials.hpp"
#include "workspace/python_packages.hpp"
#include "workspace/toolchains.hpp"

namespace backhaul::workspace {
namespace {

/// A clone that was made with --shared or --reference borrows objects in turn.
void add_alternates(Mounts& mounts, const fs::path& objects, int depth = 0) {
  if (depth > 5) return;
  for (const auto& line : split(read_if_present(objects / "info/alternates"), '\n')) {
    if (!line.starts_with('/')) continue;
    mounts.push_back({Mount::Kind::read, line});
    add_alternates(mounts, line, depth + 1);
  }
}

/// A mount cannot take one file away, so a folder that wheels share is put together again without it. conda's
/// has too many files for that: there, the library is made unreadable.
Mounts mounts_that_hide(const std::vector<cuda::Libraries>& hidden) {
  Mounts mounts;
  std::set<fs::path> paths;
  std::set<fs::path> shared;
  for (const auto& libraries : hidden) {
    if (!path_exists(libraries.path)) continue;
    paths.insert(libraries.path);
    if (fs::is_directory(libraries.path)) {
      mounts.push_back({Mount::Kind::empty, libraries.path});
    } else if (libraries.is_from_wheel) {
      shared.insert(libraries.path.parent_path());
    } else {
      mounts.push_back({Mount::Kind::unreadable, libraries.path});
    }
  }
  for (const auto& folder : shared) {
    mounts.push_back({Mount::Kind::empty, folder});
    for (const auto& entry : entries_of(folder)) {
      if (!paths.contains(entry) && !paths.contains(real_path(entry)))
        mounts.push_back({Mount::Kind::read, entry});
    }
  }
  return mounts;
}

}  // namespace

const Surroundings& Machine::surroundings(const Environment& variables, const cuda::Toolkit* toolkit,
                                          const Paths& untrusted) {
  Environment paths = variables;
  std::erase_if(paths, [](const auto& variable) { return variable.first.starts_with("BACKHAUL_"); });
  const auto [known, is_new] = surroundings_.try_emplace(paths);
  Surroundings& around = known->second;
  if (!is_new) return around;
  if (toolkit != nullptr) around.tools = {toolkit->root};
  append(around.tools, toolchains_of(paths, untrusted));
  around.hidden = credentials_near(around.tools, user_);
  return around;
}

Isolation::Isolation(StepContext context, Command command, std::string script)
    : context_(std::move(context)), command_(std::move(command)), script_(std::move(script)) {
  // A version manager looks for these above the project too, and prefers the branch's own.
  Paths version_files;
  for (const auto& file : context_.clone.version_files())
    write_file(version_files.emplace_back(context_.checkout.path().parent_path() / file.filename()),
               read_if_present(file));
  if (context_.sandbox) confine(*context_.sandbox, version_files);
  cover(inspect());
}

void Isolation::confine(const policy::Sandbox& options, const Paths& also_shown) {
  Machine& machine = context_.machine;
  const Checkout& checkout = context_.checkout;
  Surroundings around =
      machine.surroundings(command_.environment, context_.toolkit,
                           {checkout.path(), checkout.reports(), context_.cache, context_.scratch});
  append(around.hidden, context_.clone.private_folders());
  std::erase_if(around.tools, [&](const fs::path& tool) {
    return context_.clone.owner_of(tool) && (context_.toolkit == nullptr || tool != context_.toolkit->root);
  });
  append(around.tools, also_shown);
  view_ = sandbox_view(options, machine.user(), context_.scratch, around, context_.writes);
  append(view_.mounts, own_folders());
  for (const auto& path : context_.toolkit != nullptr ? cuda::distribution_files(*context_.toolkit) : Paths())
    view_.mounts.push_back({fs::is_directory(path) ? Mount::Kind::empty : Mount::Kind::unreadable, path});
  if (const auto error = machine.sandbox().why_unavailable(view_)) {
    throw Error(
        error->kind(), fmt::format("the steps need a sandbox, but {}", error->what()),
        error->hint() +
            " With `sandbox: false` in the policy, they run unconfined and can read whatever you can.");
  }
}

Mounts Isolation::own_folders() const {
  const Checkout& checkout = context_.checkout;
  Mounts mounts{{Mount::Kind::write, checkout.path()},
                {Mount::Kind::write, context_.cache},
                {Mount::Kind::write, checkout.reports()},
                {Mount::Kind::read, checkout.side()},
                {Mount::Kind::empty, checkout.borrowed()}};
  for (const auto& link : entries_of(checkout.borrowed())) {
    mounts.push_back({Mount::Kind::read, link, fs::canonical(link)});
    add_alternates(mounts, link);
  }
  return mounts;
}

Strings Isolation::find_package_folders() const {
  const Environment& environment = command_.environment;
  Strings folders = folders_in(environment, "PYTHONPATH");
  for (const auto& python : pythons_of(script_, environment, command_.directory)) {
    const std::string key = python + "\n" + lookup(environment, "PATH").value_or("");
    Strings& known = context_.machine.package_folders[key];
    if (known.empty()) {
      // A step may have written this Python, so it too runs in the sandbox.
      const Command query{.argv = package_folders_query(python),
                          .directory = context_.checkout.side(),
                          .environment = environment,
                          .timeout = std::chrono::minutes(1)};
      known = split(run_process(view_.confined ? inside_view(query) : query).out, '\n');
    }
    for (const auto& folder : known) add_once(folders, folder);
  }
  return folders;
}

Isolation::Findings Isolation::inspect() const {
  Findings found;
  if (context_.toolkit == nullptr && context_.clone.working_trees().empty()) return found;
  const auto is_shown = [&](const fs::path& folder) {
    return !view_.confined || std::ranges::any_of(view_.mounts, [&](const Mount& mount) {
      return mount.shows_own_place() && is_within(real_path(folder), real_path(mount.target));
    });
  };
  Strings folders = find_package_folders();
  for (const auto& [name, value] : command_.environment) {
    if (!is_search_path(name)) continue;
    for (const auto& folder : split(value, ':')) add_once(folders, folder);
  }
  for (const auto& name : folders) {
    const fs::path folder = (command_.directory / name).lexically_normal();
    // In the sandbox, a folder that is not shown is not there, or is another than ours of that name.
    if (!is_shown(folder)) continue;
    // Following its many links takes longer than a short step, and in the sandbox none can reach the clone.
    if (view_.confined && is_package_managers(folder)) continue;
    found.folders.push_back(folder);
    for (const auto& entry : entries_of(folder)) {
      if (entry.extension() == ".pth") append(found.folders, destinations_of(entry));
    }
    append(found.routes, context_.clone.routes_in(folder));
    if (context_.toolkit != nullptr)
      append(found.libraries, cuda::other_versions_in(folder, *context_.toolkit));
    if (const auto tools = context_.clone.tools_holding(folder)) add_once(found.tools, *tools);
  }
  std::erase_if(found.folders, [&](const fs::path& folder) { return context_.clone.owner_of(folder); });
  return found;
}

void Isolation::cover(const Findings& found) {
  Findings covered{.libraries = found.libraries};
  View view = view_;
  for (const auto& route : found.routes) {
    if (route.is_copy) continue;
    const auto is_same_tree = [&](const auto& other) { return other.working_tree == route.working_tree; };
    if (std::none_of(covered.routes.begin(), covered.routes.end(), is_same_tree))
      view.mounts.push_back({Mount::Kind::write, route.working_tree, context_.checkout.path()});
    covered.routes.push_back(route);
  }
  if (covered.routes.empty() && covered.libraries.empty()) return;
  if (!view.confined) {
    append(view.mounts, own_folders());
    for (const auto& tools : found.tools) view.mounts.push_back({Mount::Kind::write, tools});
  }
  append(view.mounts, mounts_that_hide(covered.libraries));
  if (const auto error = context_.machine.sandbox().why_unavailable(view)) {
    why_uncovered_ = error->what();
    return;
  }
  view_ = view;
  covered_ = covered;
  if (context_.machine.sandbox().can_mount()) return;
  // The clone can only be closed, so Python is led to the checkout by its search path.
  Strings path = folders_in(command_.environment, "PYTHONPATH");
  for (const auto& route : covered_.routes) {
    if (!route.import_folder.empty())
      add_once(path, plain_path(context_.checkout.path() / route.import_folder).string());
  }
  if (!path.empty()) command_.environment["PYTHONPATH"] = join(path, ":");
}

Command Isolation::inside_view(Command command) const {
  return view_.mounts.empty() ? command : context_.machine.sandbox().inside(view_, std::move(command));
}

Command Isolation::command() const {
  return inside_view(command_);
}

Command Isolation::command(const Strings& argv) const {
  return inside_view({.argv = argv, .directory = command_.directory, .environment = command_.environment});
}

std::string Isolation::sandbox_name() const {
  return view_.confined ? context_.machine.sandbox().name() : "";
}

Refusals Isolation::refusals(const Strings& secrets) const {
  Refusals refusals{view_, sandbox_name() != "landlock", script_, command_.directory, command_.environment};
  for (const auto& name : secrets) {
    if (!command_.environment.contains(name) && !unsets(script_, name)) refusals.withheld.push_back(name);
  }
  return refusals;
}

CopyWatch Isolation::watch_copies(const Strings& files) const {
  const fs::path checkout = context_.checkout.path();
  const Paths packages = importables_of(checkout, files);
  Paths folders;
  for (const auto& name : packages.empty() ? Strings() : find_package_folders()) {
    const fs::path folder = plain_path(command_.directory / name);
    add_once(folders, folder);
    for (const auto& entry : entries_of(folder)) {
      if (fs::is_symlink(entry)) continue;
      // An import hook names the package itself, and a list of paths the folder that holds it.
      for (const auto& path : destinations_of(entry))
        add_once(folders, entry.extension() == ".py" ? path.parent_path() : path);
    }
  }
  std::erase_if(folders, [&](const fs::path& folder) {
    // `doubt` speaks of the clone, which the user's editor may open at any time.
    return context_.clone.owner_of(folder) || is_within(real_path(folder), real_path(checkout)) ||
           is_within(real_path(folder), real_path(context_.cache));
  });
  return {packages, folders, context_.machine.since()};
}

Strings Isolation::notes() const {
  Strings notes;
  // Landlock cannot make a link lead elsewhere.
  const auto led = std::ranges::find_if(covered_.routes, [&](const auto& route) {
    return sandbox_name() != "landlock" || !route.import_folder.empty();
  });
  if (led != covered_.routes.end()) {
    notes.push_back(
        fmt::format("{} points into your clone, so the step saw the backport's files there instead",
                    led->entry.filename().string()));
  }
  if (!covered_.libraries.empty()) {
    notes.push_back(fmt::format("the libraries of CUDA {} in its Python environment were hidden",
                                join(cuda::versions_of(covered_.libraries), " and ")));
  }
  return notes;
}

std::optional<std::string> Isolation::doubt() const {
  const Findings found = inspect();
  const std::string because =
      why_uncovered_.empty() ? "" : fmt::format(" ({}, so that could not be hidden)", why_uncovered_);
  const std::string remedy = why_uncovered_.empty()
                                 ? "use an environment without it"
                                 : "install a working bubblewrap, or use an environment without it";
  for (const auto& route : found.routes) {
    if (has(covered_.routes, route)) continue;
    return fmt::format("it may have used the clone's code and not the backport: {} {} {}{}; {}",
                       route.entry.string(), route.is_copy ? "was installed from" : "leads to",
                       route.working_tree.string(), route.is_copy ? "" : because,
                       route.is_copy ? "use an environment without it" : remedy);
  }
  for (const auto& route :
       sandbox_name() == "landlock" ? covered_.routes : std::vector<UsersClone::Route>()) {
    const auto opens_it = [&](const Mount& mount) {
      return mount.shows_own_place() && context_.clone.owner_of(mount.source) == route.working_tree &&
             (is_within(real_path(mount.source), real_path(route.entry)) ||
              is_within(real_path(route.entry), real_path(mount.source)));
    };
    if (route.import_folder.empty() && std::ranges::any_of(view_.mounts, opens_it)) {
      return fmt::format(
          "it may have used the clone's code and not the backport: {} leads there, and `sandbox` opens that; "
          "install a working bubblewrap, or use an environment without the link",
          route.entry.string());
    }
    // The step may set PYTHONPATH itself. Python then passes over the closed clone.
    const auto copy = route.import_folder.empty()
                          ? std::nullopt
                          : other_copy(context_.checkout.path(), route.import_folder, found.folders);
    if (!copy) continue;
    return fmt::format(
        "it may have used {} and not the backport, since Landlock closes the clone that {} leads to; "
        "install a working bubblewrap, or use an environment without that copy",
        copy->string(), route.entry.filename().string());
  }
  for (const auto& libraries : found.libraries) {
    if (has(covered_.libraries, libraries)) continue;
    return fmt::format("it may have used CUDA {}, which its Python environment has in {}{}; {}",
                       libraries.version, libraries.path.string(), because, remedy);
  }
  return std::nullopt;
}

}  // namespace backhaul::workspace
