#include "setup/oldest_runtimes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/support.hpp"

namespace backhaul::setup {
namespace {

constexpr const char* install_in_one_job = "put that version first on PATH in the workflow's job";

runtime::Releases older_runtimes(git::Clone& clone, const std::string& branch, const std::string& source) {
  const auto packages_of = [&](const std::string& name) {
    return runtime::all_packages(clone.objects(), clone.objects().tree_of(clone.origin().fetch_branch(name)));
  };
  const runtime::Packages target = packages_of(branch);
  if (target.files.empty()) return {};
  return runtime::older_than_source(clone.objects(), target, packages_of(source));
}

std::string describe_support(const std::string& branch, const runtime::Release& release,
                             const std::string& source) {
  return fmt::format("{} supports {}, which {} does not", branch, release.text(), source);
}

/// As few entries as can ask for all of them.
Json matrix_for(const runtime::Releases& releases) {
  Json matrix = Json::array();
  std::map<std::string, size_t> counts;
  for (const auto& release : releases)
    matrix[counts[release.runtime->key]++][release.runtime->key] = release.version;
  return matrix;
}

}  // namespace

bool add_runtime_matrices(git::Clone& clone, Draft& draft, bool has_three_jobs) {
  const std::string then =
      has_three_jobs ? "its matrix tests backports on that, so the workflow is the one with three jobs"
                     : fmt::format("its matrix has that, but this server's workflow cannot go by it: {}",
                                   install_in_one_job);
  bool has_added = false;
  for (const auto& branch : draft.listed_branches()) {
    try {
      const runtime::Releases older = older_runtimes(clone, branch, draft.source());
      if (older.empty()) continue;
      draft.set({"branches", branch, "matrix"}, matrix_for(older), "the runtimes of " + branch);
      for (const auto& release : older)
        draft.notes.push_back(fmt::format("{}; {}", describe_support(branch, release, draft.source()), then));
      has_added = true;
    } catch (const Error& error) {
      draft.notes.push_back(
          fmt::format("cannot tell which runtimes {} supports: {}", branch, first_line(error.what())));
    }
  }
  return has_added;
}

void examine_runtimes(git::Clone& clone, const policy::Policy& policy, const policy::Branch& branch,
                      Findings& findings) {
  for (const auto& release :
       older_runtimes(clone, branch.target().branch, clone.origin().source_name(policy.source))) {
    const auto entry = std::ranges::find_if(branch.matrix, [&](const policy::MatrixEntry& one) {
      return std::ranges::any_of(runtime::releases_asked_by(one.runtimes),
                                 [&](const auto& asked) { return release.includes(asked.text()); });
    });
    const std::string support = describe_support(branch.name, release, policy.source);
    Strings remedies;
    if (entry == branch.matrix.end()) {
      remedies.push_back(
          fmt::format("Add {{{}: '{}'}} to the `matrix` of {}, and use the three-job workflow.",
                      release.runtime->key, release.version, branch.name));
    }
    if (!any_command(branch.steps.verify)) remedies.emplace_back("Add a verify step that runs the tests.");
    findings.push_back(remedies.empty()
                           ? Finding{"runtime", Health::ok,
                                     fmt::format("{}; the matrix entry '{}' tests it", support, entry->name)}
                           : Finding{"runtime", Health::warning,
                                     support + ", and the policy does not have backports tested on it",
                                     join(remedies, " ")});
  }
}

void examine_unused_runtimes(const Installation& here, const std::string& workflow, Findings& findings) {
  for (const auto& name : here.policy.release_branches()) {
    Strings asked;
    for (const auto& entry : here.policy.branch(name).matrix) {
      for (const auto& release : runtime::releases_asked_by(entry.runtimes)) add_once(asked, release.text());
    }
    if (asked.empty()) continue;
    findings.push_back(
        {"runtime", Health::warning,
         fmt::format("the matrix of {} asks for {}, but {} has one job, which ignores the matrix", name,
                     summarise(asked), workflow),
         here.is_gitea ? fmt::format("To test on a version, {}.", install_in_one_job)
                       : "Use the workflow that `backhaul init --three-jobs --dry-run` prints."});
  }
}

}  // namespace backhaul::setup
