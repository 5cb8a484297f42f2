#include "workspace/isolation.hpp"

#include <fmt/format.h>

#include <set>

#include "util/paths.hpp"
#include "util/pattern.hpp"
#include "workspace/python_packages.hpp"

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
      mounts.push_back({Mount::Kind::read, libraries.path, "/dev/null"});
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

Environment without_credentials(Environment environment, const Strings& tokens) {
  static const Pattern withheld(
      "^(?:(?:GH|GITHUB|GITEA|FORGEJO)_(?:.*_)?(?:TOKEN|PAT)|INPUT_.*|ACTIONS_.*(?:TOKEN|URL)"
      "|(?:GITHUB|GITEA|FORGEJO)_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"
      "|GIT_ASKPASS|SSH_ASKPASS|GIT_CONFIG_(?:COUNT|PARAMETERS|KEY_.*|VALUE_.*))$");
  std::erase_if(environment, [&](const auto& variable) {
    return withheld.matches(variable.first) ||
           std::any_of(tokens.begin(), tokens.end(),
                       [&](const auto& token) { return contains(variable.second, token); });
  });
  environment["GIT_CONFIG_COUNT"] = "1";
  environment["GIT_CONFIG_KEY_0"] = "credential.helper";
  environment["GIT_CONFIG_VALUE_0"] = "";
  environment["GIT_TERMINAL_PROMPT"] = "0";
  return git::without_repository(std::move(environment));
}

Isolation::Isolation(StepContext context, Command command, std::string script)
    : context_(std::move(context)), command_(std::move(command)), script_(std::move(script)) {
  if (context_.sandbox) {
    // The policy may name another driver, such as cuda-compat's.
    Environment user = context_.user;
    user["LD_LIBRARY_PATH"] = lookup(command_.environment, "LD_LIBRARY_PATH").value_or("");
    view_ = sandbox_view(*context_.sandbox, user, context_.scratch, context_.clone.private_folders(),
                         context_.writes);
    append(view_.mounts, own_folders());
    if (const auto error = why_unavailable(view_, context_.user)) {
      throw Error(error->kind(), fmt::format("the policy asks for a sandbox, but {}", error->what()),
                  error->hint() + " Without `sandbox` in the policy, steps run unconfined.");
    }
  }
  cover(inspect());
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
  if (context_.toolkit != nullptr && context_.sandbox)
    mounts.push_back({Mount::Kind::read, context_.toolkit->root});
  return mounts;
}

Strings Isolation::find_package_folders() const {
  const Environment& environment = command_.environment;
  Strings folders = folders_in(environment, "PYTHONPATH");
  for (const auto& python : pythons_of(script_, environment, command_.directory)) {
    const std::string key = python + "\n" + lookup(environment, "PATH").value_or("");
    Strings& known = context_.package_folders[key];
    if (known.empty()) {
      // A step may have written this Python, so it too runs in the sandbox.
      const Command query{.argv = package_folders_query(python),
                          .directory = context_.checkout.side(),
                          .environment = environment,
                          .timeout = std::chrono::minutes(1)};
      known = split(run_process(view_.confined ? inside(view_, query, context_.user) : query).out, '\n');
    }
    for (const auto& folder : known) add_once(folders, folder);
  }
  return folders;
}

Isolation::Findings Isolation::inspect() const {
  Findings found;
  if (context_.toolkit == nullptr && context_.clone.working_trees().empty()) return found;
  // In the sandbox, a folder that is not shown is not there, or is another than ours of that name.
  const auto is_shown = [&](const fs::path& folder) {
    return !view_.confined || std::any_of(view_.mounts.begin(), view_.mounts.end(), [&](const Mount& mount) {
      return mount.shows_own_place() && is_within(folder, mount.target);
    });
  };
  Strings folders = find_package_folders();
  for (const auto& [name, value] : command_.environment) {
    if (!is_search_path(name)) continue;
    for (const auto& folder : split(value, ':')) add_once(folders, folder);
  }
  for (const auto& name : folders) {
    const fs::path folder = (command_.directory / name).lexically_normal();
    if (!is_shown(folder)) continue;
    append(found.routes, context_.clone.routes_in(folder));
    if (context_.toolkit != nullptr)
      append(found.libraries, cuda::other_versions_in(folder, *context_.toolkit));
    if (const auto tools = context_.clone.tools_holding(folder)) add_once(found.tools, *tools);
  }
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
  if (const auto error = why_unavailable(view, context_.user)) {
    why_uncovered_ = error->what();
    return;
  }
  view_ = view;
  covered_ = covered;
}

Command Isolation::command() const {
  return view_.mounts.empty() ? command_ : inside(view_, command_, context_.user);
}

Command Isolation::command(const Strings& argv) const {
  const Command other{.argv = argv, .directory = command_.directory, .environment = command_.environment};
  return view_.mounts.empty() ? other : inside(view_, other, context_.user);
}

Strings Isolation::notes() const {
  Strings notes;
  if (!covered_.routes.empty()) {
    notes.push_back(
        fmt::format("{} points into your clone, so the step saw the backport's files there instead",
                    covered_.routes.front().entry.filename().string()));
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
  for (const auto& libraries : found.libraries) {
    if (has(covered_.libraries, libraries)) continue;
    return fmt::format("it may have used CUDA {}, which its Python environment has in {}{}; {}",
                       libraries.version, libraries.path.string(), because, remedy);
  }
  return std::nullopt;
}

}  // namespace backhaul::workspace
