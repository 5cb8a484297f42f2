#include "cuda/toolkit.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "cuda/gpu.hpp"
#include "cuda/layout.hpp"
#include "cuda/pin.hpp"
#include "cuda/search_paths.hpp"
#include "util/error.hpp"

namespace backhaul::cuda {
namespace {

/// Versions are in the nineties, so that a real toolkit on this machine never matches.
class Toolkits : public testing::Test {
protected:
  [[nodiscard]] fs::path at(const std::string& path) const { return fs::canonical(scratch_.path()) / path; }

  fs::path with_headers(const std::string& home, int version) {
    write_file(at(home) / "include/cuda.h", fmt::format("#define CUDA_VERSION {}\n", version));
    write_file(at(home) / "lib/libcudart.so", "");
    return at(home);
  }

  fs::path from_nvidia(const std::string& root, int headers, const std::string& release) {
    write_file(at(root) / "version.json", R"({"cuda": {"version": ")" + release + "\"}}");
    write_file(at(root) / "bin/nvcc", "");
    return with_headers(root, headers);
  }

  fs::path from_conda(const std::string& root, int headers, const std::string& package) {
    for (const char* target : {"x86_64", "sbsa"})
      with_headers(fmt::format("{}/targets/{}-linux", root, target), headers);
    write_file(at(root) / "conda-meta" / (package + "-h0_0.json"), "{}");
    write_file(at(root) / "bin/python3", "");
    return at(root);
  }

  Search search(const std::string& pin) { return find_toolkit(pin, {.roots = {at("")}}, {}, progress); }
  std::string found(const std::string& pin) {
    return search(pin).toolkit.value_or(Toolkit()).root.filename();
  }

  Progress progress;

private:
  Scratch scratch_;
};

TEST_F(Toolkits, AreKnownByTheirFilesAndNotTheirNames) {
  with_headers("cuda-92.9", 93000);
  with_headers("ten", 92100);
  EXPECT_EQ(found("93.0"), "cuda-92.9");
  EXPECT_EQ(found("92"), "ten");
  EXPECT_EQ(found("92.1"), "");
  EXPECT_PRED2(contains, search("92.9").why_not, "93.0 in " + at("cuda-92.9").string());
}

TEST_F(Toolkits, AnUpdateMatchesItselfOrElseAToolkitThatNamesNone) {
  from_nvidia("first", 92090, "92.9.0");
  EXPECT_EQ(found("92.9"), "first");
  EXPECT_EQ(found("92.9.1"), "");
  with_headers("image", 92090);
  EXPECT_EQ(found("92.9.1"), "image");
  from_conda("exact", 92090, "cuda-toolkit-92.9.1");
  EXPECT_EQ(found("92.9.1"), "exact");
}

TEST_F(Toolkits, HeadersOutrankAManifestThatIsWrongOrHoldsADate) {
  EXPECT_EQ(toolkit_at(from_nvidia("a", 93000, "92.9.1"))->version, "93.0");
  EXPECT_EQ(toolkit_at(from_nvidia("b", 92000, "92.0.20221204"))->version, "92.0");
  EXPECT_EQ(toolkit_at(from_nvidia("c", 92000, "\"broken"))->version, "92.0");
}

TEST_F(Toolkits, AnEnvironmentWithOnlyTheRuntimeIsNone) {
  write_file(at("torch/conda-meta/cuda-version-92.9-h0_0.json"), "{}");
  EXPECT_EQ(found("92.9"), "");
}

TEST_F(Toolkits, AreFoundInEveryUsualPlace) {
  const fs::path conda = from_conda("mamba/envs/cuda", 92090, "cuda-version-92.9");
  write_file(at("home/.conda/environments.txt"), "/missing\n" + conda.string() + "\n");
  for (const Environment& environment : std::vector<Environment>{{{"CUDA_HOME", home_of(conda)}},
                                                                 {{"CUDA_PATH", conda}},
                                                                 {{"CONDA_PREFIX", conda}},
                                                                 {{"MAMBA_ROOT_PREFIX", at("mamba")}},
                                                                 {{"BACKHAUL_TOOLKITS", at("mamba/envs")}},
                                                                 {{"HOME", at("home")}}}) {
    EXPECT_EQ(find_toolkit("92.9", {}, environment, progress).toolkit.value_or(Toolkit()).root, conda)
        << environment.begin()->first;
  }
}

TEST_F(Toolkits, StepsGetOneAndNoneOfAnother) {
  const std::string ours = from_nvidia("ours", 92090, "92.9.1");
  const std::string other = from_nvidia("other", 93000, "93.0.0");
  fs::create_directory_symlink(other, at("cuda"));
  write_file(other + "/compat/libcuda.so.1", "");
  const Environment steps = with_toolkit({{"PATH", at("cuda/bin").string() + ":/usr/bin"},
                                          {"LD_LIBRARY_PATH", other + "/lib/:" + other + "/compat"},
                                          {"C_INCLUDE_PATH", other + "/include"},
                                          {"CFLAGS", "-O2 -I" + other + "/include -I/usr/include -g"},
                                          {"CUDACXX", other + "/bin/nvcc"},
                                          {"CUDA_HOME", other}},
                                         *toolkit_at(ours));
  EXPECT_EQ(steps, (Environment{{"PATH", ours + "/bin:/usr/bin"},
                                {"LD_LIBRARY_PATH", ours + "/lib:" + other + "/compat"},
                                {"LIBRARY_PATH", ours + "/lib"},
                                {"CPATH", ours + "/include"},
                                {"CMAKE_PREFIX_PATH", ours},
                                {"CFLAGS", "-O2 -I/usr/include -g"},
                                {"CUDA_HOME", ours},
                                {"CUDA_PATH", ours},
                                {"CUDAToolkit_ROOT", ours}}));
}

TEST_F(Toolkits, NoVariableLeadsToAnother) {
  const std::string ours = from_nvidia("ours", 92090, "92.9.1");
  const std::string other = from_nvidia("other", 93000, "93.0.0");
  const Environment steps = with_toolkit({{"CUDA_INSTALL_PATH", other},
                                          {"CUDA_INC_PATH", other + "/include"},
                                          {"CMAKE_CUDA_COMPILER", other + "/bin/nvcc"},
                                          {"NVCC_PREPEND_FLAGS", "-g -I" + other + "/include"},
                                          {"LD_RUN_PATH", other + "/lib"},
                                          {"CUDA_VERSION", "93.0.0"},
                                          {"CUDA_CACHE_PATH", at("cache")}},
                                         *toolkit_at(ours));
  for (const auto& [name, value] : steps) EXPECT_FALSE(contains(value, other)) << name;
  EXPECT_EQ(steps.at("CUDA_INSTALL_PATH"), ours);
  EXPECT_EQ(steps.at("NVCC_PREPEND_FLAGS"), "-g");
  EXPECT_EQ(steps.at("CUDA_VERSION"), "92.9.1");
  EXPECT_EQ(steps.at("CUDA_CACHE_PATH"), at("cache"));
}

TEST_F(Toolkits, AnActiveCondaEnvironmentKeepsItsPython) {
  const Toolkit ours = *toolkit_at(from_conda("ours", 92090, "cuda-version-92.9"));
  const std::string active = from_conda("active", 93000, "cuda-version-93.0") / "bin";
  write_file(active + "/nvcc", "");
  const Environment steps = with_toolkit({{"PATH", active}}, ours);
  EXPECT_EQ(steps.at("PATH"), at("ours/bin").string() + ":" + active);
  EXPECT_TRUE(fs::exists(steps.at("CUDA_HOME") + "/include/cuda.h"));
}

TEST(ToolkitPin, IsReadAsTextFromJsonOrYaml) {
  const policy::ToolkitPin pin{.file = "versions", .key = "cuda.build.version"};
  EXPECT_EQ(version_from_file("{\n\t\"cuda\": {\n\t\t\"build\": {\"version\": 12.10}\n\t}\n}\n", pin),
            "12.10");
  EXPECT_EQ(version_from_file("cuda:\r\n  build:\r\n    version: \"12.9.1\"  # note\r\n", pin), "12.9.1");
  for (const char* wrong : {"", "{", "cuda: 12.9", "cuda: {built: {version: 1}}",
                            "cuda: {build: {version: [1]}}", "cuda: {build: {version: latest}}"}) {
    EXPECT_THROW(version_from_file(wrong, pin), Error) << wrong;
  }
}

TEST(Driver, RunsToolkitsUpToItsMajorVersion) {
  const Gpus gpus{.devices = {{"H100", 90}}, .driver = "550.54", .cuda = "12.4"};
  for (const char* version : {"", "11.8", "12.9.1"}) EXPECT_EQ(why_not_runnable(gpus, version), std::nullopt);
  EXPECT_PRED2(contains, why_not_runnable(gpus, "13.0").value_or(""), "too old");
  EXPECT_EQ(why_not_runnable({}, ""), "no GPU");
}

TEST(Driver, EachToolkitHasItsOldestGpu) {
  const std::vector<std::tuple<int, std::string, bool>> cases{
      {70, "13.0", false}, {70, "12.9.1", true}, {75, "13.2", true},  {61, "14.0", false},
      {37, "12.0", false}, {37, "11.8", true},   {30, "11.0", false}, {30, "", true},
      {0, "13.0", true},   {120, "12.9", true}};
  for (const auto& [capability, toolkit, runs] : cases) {
    const Gpus gpus{.devices = {{"GPU", capability}}, .cuda = "14.0"};
    EXPECT_EQ(!why_not_runnable(gpus, toolkit), runs) << capability << " with " << toolkit;
  }
}

}  // namespace
}  // namespace backhaul::cuda
