#include "steps/reports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "util/error.hpp"
#include "util/paths.hpp"

namespace backhaul::steps {
namespace {

constexpr size_t most_report_mebibytes = 64;

/// The plain files under `folder`, by their paths from `root`. A link could lead out of the sandbox.
void add_plain_files(const fs::path& root, const fs::path& folder, Strings& files) {
  std::error_code error;
  if (real_path(folder) != real_path(root) / folder.lexically_relative(root) && folder != root) return;
  if (fs::is_regular_file(fs::symlink_status(folder, error)))
    files.push_back(folder.lexically_relative(root));
  if (!fs::is_directory(fs::symlink_status(folder, error))) return;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
       at != end; at.increment(error)) {
    if (at->path().filename() == ".git") at.disable_recursion_pending();
    if (!at->is_symlink(error) && at->is_regular_file(error))
      files.push_back(at->path().lexically_relative(root));
  }
}

/// The files that match the step's `reports`. One that is committed says nothing of this run.
Strings reports_in_checkout(Runner& runner, const policy::Step& step) {
  const git::Objects& objects = runner.repo().objects();
  const fs::path root = runner.checkout().path();
  const git::Oid tree = objects.tree_of(runner.commit());
  Strings files;
  for (const auto& glob : step.reports)
    add_plain_files(root, glob.fixed_prefix().empty() ? root : root / glob.fixed_prefix(), files);
  std::erase_if(files, [&](const std::string& path) {
    return !any_matches(step.reports, path) || objects.leaf(tree, path);
  });
  return files;
}

bool promises_report(const policy::Step& step) {
  const auto names_folder = [](const std::string& text) { return contains(text, "BACKHAUL_REPORTS"); };
  return !step.reports.empty() || names_folder(step.run);
}

}  // namespace

void clear_reports(Runner& runner, const policy::Step& step) {
  remove_tree(runner.checkout().reports());
  fs::create_directory(runner.checkout().reports());
  for (const auto& path : reports_in_checkout(runner, step)) fs::remove(runner.checkout().path() / path);
}

Reports read_reports(Runner& runner, const policy::Step& step) {
  std::map<fs::path, std::string> files;
  Strings in_folder;
  add_plain_files(runner.checkout().reports(), runner.checkout().reports(), in_folder);
  for (const auto& name : in_folder) files[runner.checkout().reports() / name] = name;
  for (const auto& name : reports_in_checkout(runner, step)) files[runner.checkout().path() / name] = name;

  Reports reports;
  size_t room = most_report_mebibytes << 20U;
  for (const auto& [file, name] : files) {
    try {
      const size_t size = fs::file_size(file);
      if (size > room)
        cases::reject_report(fmt::format("a step's reports may take {} MiB in all", most_report_mebibytes));
      room -= size;
      const auto found = cases::read_report(file.filename(), read_file(file, size));
      if (found) append(reports.cases ? *reports.cases : reports.cases.emplace(), *found);
    } catch (const Error& error) {
      return {.problem =
                  runner.secrets().mask(fmt::format("its report {} is unusable: {}", name, error.what()))};
    }
  }
  if (!reports.cases) {
    return {.problem = !files.empty() && promises_report(step)
                           ? fmt::format("{} is not JUnit XML, TAP or the output of `go test -json`",
                                         runner.secrets().mask(files.begin()->second))
                       : promises_report(step) ? "it wrote no test report"
                                               : ""};
  }
  for (auto& one : *reports.cases) {
    for (std::string* text : {&one.group, &one.bare, &one.text})
      *text = runner.secrets().mask(std::move(*text));
  }
  cases::name_cases(*reports.cases);
  return reports;
}

}  // namespace backhaul::steps
