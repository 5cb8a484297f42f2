#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/pattern.hpp"
#include "util/process.hpp"

/// What a project's code runs on, such as Python: the versions that a tree supports, and those that ran.
namespace backhaul::runtime {

/// A file in which a package says which versions it supports.
struct Manifest {
  std::string file;
  /// Captures the range of versions. TOML, INI and JSON are first rewritten as lines of `table.key=value`.
  Pattern range;
};

struct Runtime {
  std::string name;                 ///< As users are told it.
  std::string key;                  ///< In a matrix entry.
  std::string variable;             ///< Tells that entry's steps the version.
  std::vector<Manifest> manifests;  ///< Of several in one folder, the first that gives a range counts.
  size_t series_length;             ///< How many numbers name a release series: 2 in Python 3.7.
  Pattern source_file;

  Pattern program;     ///< The name of the executable, once links are followed.
  Pattern query;       ///< Arguments, one a line, with which it runs none of the project itself.
  std::string ask;     ///< The argument that makes it print its version.
  Pattern answer;      ///< Captures the version in that.
  Environment asking;  ///< Keeps it from fetching another version to answer.

  Strings commands;       ///< The names under which steps call it, the usual one first.
  Environment selecting;  ///< Overrules the checkout's own choice of a version. `{}` stands for the version.
};

const std::vector<Runtime>& runtimes();

/// One runtime at a version, which is either exact or a release series.
struct Release {
  const Runtime* runtime = nullptr;
  std::string version;

  /// `Python 3.7`
  [[nodiscard]] std::string text() const { return runtime->name + " " + version; }
  /// Whether a text such as `Python 3.7.12` names this release, or one of this series.
  [[nodiscard]] bool includes(std::string_view other) const;
  bool operator==(const Release&) const = default;
};

using Releases = std::vector<Release>;

/// What a matrix entry's `runtimes` ask for. One that names no version, such as `stable`, is left out.
Releases releases_asked_by(const std::map<std::string, std::string>& entry);
/// The variables that they give its steps.
Environment variables_of(const std::map<std::string, std::string>& entry);

/// Runs a command that starts one of the runtime's programs, with its `ask` as one more argument.
std::optional<Release> ask_version(const Runtime& runtime, Command command);

}  // namespace backhaul::runtime
