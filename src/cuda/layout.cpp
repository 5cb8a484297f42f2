#include "cuda/layout.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <nlohmann/json.hpp>

#include "util/error.hpp"
#include "util/paths.hpp"
#include "util/pattern.hpp"
#include "util/process.hpp"

namespace backhaul::cuda {
namespace {

std::string content_or_nothing(const fs::path& file) {
  try {
    return read_file(file, size_t{16} << 20U);
  } catch (const Error&) {
    return "";
  }
}

/// `12.9` from `#define CUDA_VERSION 12090`. Headers never name the update.
std::string version_in_headers(const fs::path& home) {
  static const Pattern define(R"(#\s*define\s+CUDA(?:RT)?_VERSION\s+(\d{4,6})\b)");
  for (const char* header : {"include/cuda_runtime_api.h", "include/cuda.h"}) {
    const std::string text = content_or_nothing(home / header);
    const auto groups = define.find(text);
    if (!groups) continue;
    const long number = parse_number((*groups)[1]).value_or(0);
    return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
  }
  return "";
}

/// Some releases put a date or a build number where others have the update.
std::string version_in_manifest(const fs::path& root) {
  static const Pattern release(R"(^\d+\.\d+(?:\.\d\b)?)");
  const auto manifest = nlohmann::json::parse(content_or_nothing(root / "version.json"), nullptr, false);
  const nlohmann::json::json_pointer key("/cuda/version");
  if (!manifest.contains(key) || !manifest[key].is_string()) return "";
  const auto groups = release.find(manifest[key].get_ref<const std::string&>());
  return groups ? std::string(groups->front()) : "";
}

/// Only conda's metapackages carry the update; `cuda-version` has the first two numbers.
std::string version_in_conda_records(const fs::path& root) {
  static const Pattern record(R"(^cuda-(?:version|toolkit|libraries|libraries-dev|compiler)-([\d.]+)-)");
  std::string longest;
  for (const auto& file : entries_of(root / "conda-meta")) {
    const std::string name = file.filename();
    const auto groups = record.find(name);
    if (groups && (*groups)[1].size() > longest.size()) longest = (*groups)[1];
  }
  return longest;
}

std::string stated_version(const fs::path& root) {
  std::string headers = version_in_headers(home_of(root));
  std::string release = version_in_manifest(root);
  // Many environments hold CUDA's run-time libraries alone, and nothing can be built against those.
  if (release.empty() && (!headers.empty() || path_exists(root / "bin/nvcc"))) {
    release = version_in_conda_records(root);
  }
  return headers.empty() || release.starts_with(headers + ".") ? release : headers;
}

}  // namespace

fs::path home_of(const fs::path& root) {
  if (path_exists(root / "include/cuda_runtime_api.h") || path_exists(root / "include/cuda.h")) return root;
  utsname system{};
  uname(&system);
  const std::string machine = system.machine;
  for (const auto& target : {machine, std::string(machine == "aarch64" ? "sbsa" : machine)}) {
    fs::path home = root / "targets" / (target + "-linux");
    if (path_exists(home / "include")) return home;
  }
  return root;
}

std::optional<Toolkit> toolkit_at(const fs::path& folder) {
  std::error_code error;
  fs::path root = fs::canonical(folder, error);
  if (error) return std::nullopt;
  if (root.parent_path().filename() == "targets") root = root.parent_path().parent_path();
  std::string version = stated_version(root);
  if (version.empty()) return std::nullopt;
  return Toolkit{root, std::move(version)};
}

std::optional<Toolkit> toolkit_of_nvcc(const Environment& environment) {
  const auto nvcc = find_program("nvcc", environment);
  std::error_code error;
  return nvcc ? toolkit_at(fs::canonical(*nvcc, error).parent_path().parent_path()) : std::nullopt;
}

}  // namespace backhaul::cuda
