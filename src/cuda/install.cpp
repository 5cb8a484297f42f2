#include "cuda/install.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cuda/layout.hpp"
#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/process.hpp"

namespace backhaul::cuda {
namespace {

/// Written last: the version, then one package a line. A conda environment cannot be renamed into place.
constexpr const char* receipt_name = "backhaul-receipt";

bool names_update(const std::string& version) {
  return split(version, '.').size() == 3;
}

std::string folder_name(const std::string& version, Strings packages) {
  std::sort(packages.begin(), packages.end());
  return fmt::format("cuda-{}-{:08x}", version, std::hash<std::string>()(join(packages, " ")) & 0xFFFFFFFFU);
}

std::string last_lines(std::string_view output) {
  const Strings lines = split(output, '\n');
  return join({lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 12), lines.end()}, "\n");
}

/// One installation of a toolkit into a folder of the cache.
struct Installation {
  fs::path installer;
  std::string version;
  fs::path root;
  const Environment& environment;
  Progress& progress;

  [[noreturn]] void fail(std::string_view reason) const {
    throw Error(ErrorKind::system,
                fmt::format("cannot install CUDA {} from conda-forge: {}", version, reason),
                "Check the network, the branch's `ctk` and `toolkits.packages`, or install the toolkit "
                "yourself and set CUDA_HOME.");
  }

  [[nodiscard]] Command create(const Strings& arguments) const {
    Command command{.argv = {installer, "create", "--yes", "--prefix", root, "--override-channels",
                             "--channel", "conda-forge"},
                    .environment = environment,
                    .timeout = std::chrono::hours(1)};
    // Otherwise the solver refuses a toolkit that is newer than the driver, although builds need no driver.
    command.environment["CONDA_OVERRIDE_CUDA"] = version;
    append(command.argv, arguments);
    progress.detail(join(command.argv, " "));
    return command;
  }

  /// Components have versions of their own (12.9.1 has cudart 12.9.79). Only the 2 GB metapackage
  /// `cuda-toolkit` ties them to an update, so it is solved but not installed.
  [[nodiscard]] Strings pinned_to_update(Strings packages) const {
    const Exit exit = run_process(create({"--dry-run", "--json", "cuda-toolkit=" + version}));
    const auto plan = nlohmann::json::parse(exit.out, nullptr, false);
    const nlohmann::json::json_pointer linked("/actions/LINK");
    if (!exit.ok() || !plan.contains(linked)) {
      fail(fmt::format("cannot solve cuda-toolkit={}\n{}", version, last_lines(exit.err + exit.out)));
    }
    for (const auto& record : plan[linked]) {
      const std::string name = record.value("name", "");
      std::replace(packages.begin(), packages.end(), name, name + "=" + record.value("version", ""));
    }
    return packages;
  }

  void fetch(const Strings& packages) const {
    Strings specs = names_update(version) ? pinned_to_update(packages) : packages;
    specs.push_back("cuda-version=" +
                    (names_update(version) ? version.substr(0, version.rfind('.')) : version));
    Command command = create(specs);
    std::string output;
    command.on_output = [&](std::string_view piece) {
      output += piece;
      progress.tick("installing CUDA " + version);
    };
    const Exit exit = run_process(command);
    progress.tick("");
    if (!exit.ok()) fail(exit.timed_out ? "it took over an hour" : "\n" + last_lines(output));
  }

  [[nodiscard]] Toolkit run(const Strings& packages) const {
    fetch(packages);
    auto toolkit = toolkit_at(root);
    if (!toolkit) fail("the packages hold neither CUDA's headers nor nvcc");
    if (!may_be(toolkit->version, version)) fail("the installed files state " + toolkit->version);
    if (names_update(version)) toolkit->version = version;
    write_file(root / receipt_name, fmt::format("{}\n{}\n", toolkit->version, join(packages, "\n")));
    return *toolkit;
  }
};

}  // namespace

fs::path toolkit_cache(const Environment& environment) {
  const fs::path home = cache_home(environment);
  return home.empty() ? home : home / "toolkits";
}

bool is_in_a_cache(const fs::path& root) {
  return root.parent_path().string().ends_with("/backhaul/toolkits");
}

std::optional<Toolkit> cached_toolkit(const fs::path& root, const Strings& packages) {
  auto toolkit = toolkit_at(root);
  if (!toolkit || !path_exists(root / receipt_name)) return std::nullopt;
  const Strings receipt = split(read_file(root / receipt_name), '\n');
  const auto was_installed = [&](const std::string& package) { return has(receipt, package); };
  if (receipt.empty() || !std::all_of(packages.begin(), packages.end(), was_installed)) return std::nullopt;
  toolkit->version = receipt.front();
  return toolkit;
}

std::optional<fs::path> find_installer(const Environment& environment) {
  for (const char* name : {"micromamba", "mamba", "conda"}) {
    if (auto program = find_program(name, environment)) return program;
  }
  // In an interactive shell they are functions, and these name the programs behind them.
  for (const char* name : {"MAMBA_EXE", "CONDA_EXE"}) {
    const auto program = lookup(environment, name);
    if (program && path_exists(*program)) return *program;
  }
  return std::nullopt;
}

Toolkit install_toolkit(const fs::path& installer, const std::string& version, const Strings& packages,
                        const Environment& environment, Progress& progress) {
  const fs::path cache = toolkit_cache(environment);
  std::error_code error;
  fs::create_directories(cache, error);
  if (error) {
    throw Error(ErrorKind::system,
                fmt::format("cannot make the toolkit cache '{}': {}", cache.string(), error.message()),
                "Set XDG_CACHE_HOME to a folder that you can write.");
  }
  const fs::path root = cache / folder_name(version, packages);
  progress.note(fmt::format("installing CUDA {} from conda-forge into {}", version, root.string()));
  const Descriptor lock = lock_folder(cache);
  if (auto toolkit = cached_toolkit(root, packages)) return *toolkit;
  fs::remove_all(root, error);
  try {
    return Installation{installer, version, root, environment, progress}.run(packages);
  } catch (...) {
    fs::remove_all(root, error);
    throw;
  }
}

}  // namespace backhaul::cuda
