#include "setup/init.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backhaul_version.hpp"
#include "backhaul_workflows.hpp"
#include "policy/load.hpp"
#include "setup/importers.hpp"

namespace backhaul::setup {
namespace {

/// Older lines are seldom alive, and a label reaches them without their being listed.
constexpr size_t listed_lines = 4;

constexpr const char* steps_to_add = R"(
# To regenerate, build and test each backport before it is opened:
# generate:
#   - {name: bindings, run: make generate, outputs: [generated/]}
# verify:
#   - {name: test, run: make test}
)";

/// The branches that are named after a version, the newest first.
Strings release_lines(Strings names) {
  static const Pattern line(
      R"(^(?:(?:releases?|rel|stable|maint|maintenance|support|branch|lts)[-/_]?)*v?\d+(?:[._](?:\d+|x))*)"
      R"((?:[-_](?:stable|lts|maintenance|branch|release))?$)",
      Pattern::Mode::ignoring_case);
  // A bare number is more often an issue's.
  std::erase_if(names, [](const auto& name) { return !line.matches(name) || parse_number(name); });
  const auto version = [](const std::string& name) {
    return name.c_str() + name.find_first_of("0123456789");
  };
  std::stable_sort(names.begin(), names.end(),
                   [&](const auto& a, const auto& b) { return strverscmp(version(a), version(b)) > 0; });
  return names;
}

Strings import_all(Draft& draft, const fs::path& top) {
  const auto text_of = [&](const std::string& file) {
    return read_file(top / file, policy::max_policy_bytes);
  };
  Strings imported;
  for (const auto& [file, import] :
       {std::pair(".cherry_picker.toml", &import_cherry_picker), {".backportrc.json", import_backportrc}}) {
    if (fs::exists(top / file)) import(draft, imported.emplace_back(file), text_of(file));
  }
  std::set<std::string> workflows;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(top / ".github/workflows", absent)) {
    const fs::path extension = entry.path().extension();
    if ((extension == ".yml" || extension == ".yaml") && entry.file_size() <= policy::max_policy_bytes)
      workflows.insert(entry.path().lexically_relative(top));
  }
  for (const auto& file : workflows) {
    if (!import_korthout(draft, file, text_of(file))) continue;
    imported.push_back(file);
    draft.notes.push_back(
        fmt::format("remove korthout/backport-action from {}, or both bots will act", file));
  }
  return imported;
}

std::string action_repository(pipeline::Session& session, const InitOptions& options, Strings& notes) {
  static const Pattern repository(R"(^[\w.-]+/[\w.-]+$)");
  std::string named = options.action.empty() ? product_home : options.action;
  if (repository.matches(named)) return named;
  if (!named.empty())
    throw Error(ErrorKind::usage, fmt::format("'{}' is not a repository", named),
                "Give --action OWNER/NAME.");
  // Guessing a stranger's account would hand them the token.
  const std::string url = session.repo().attempt({{"ls-remote", "--get-url"}}).out;
  const std::string own = session.settings().repository.empty()
                              ? github::parse_remote_url(trim(url)).repository
                              : session.settings().repository;
  std::string guess =
      (repository.matches(own) ? own.substr(0, own.find('/')) : "YOUR_ORGANISATION") + "/backhaul";
  notes.push_back(
      fmt::format("the workflow takes the action from {}; --action names another repository", guess));
  return guess;
}

std::string workflow_for(const InitOptions& options, const std::string& action, const Strings& branches) {
  static const Pattern filter_syntax(R"([+!])");
  Strings quoted;
  for (const auto& name : branches)
    quoted.push_back("'" + replace_all(filter_syntax.replace(name, R"(\\\0)"), "'", "''") + "'");
  std::string text = options.three_jobs ? three_jobs_workflow : one_job_workflow;
  text = Pattern(R"(@v[\d.]+)").replace(text, std::string("@v") + product_version);
  text = replace_all(text, "OWNER/backhaul", action);
  return replace_all(text, "[main, 'release/**']", "[" + join(quoted, ", ") + "]");
}

}  // namespace

Initialised initialise(pipeline::Session& session, const InitOptions& options) {
  if (session.repo().is_bare())
    throw Error(ErrorKind::usage, "a bare repository has no place for the files",
                "Run it in a working tree.");
  const fs::path& top = session.repo().top();
  git::Origin& origin = session.origin();
  Strings names;
  for (const auto& branch : origin.branches()) names.push_back(branch.first);
  Draft draft(names, release_lines(names));
  const std::string default_branch = origin.default_branch().empty() ? "main" : origin.default_branch();
  draft.set({"source"}, default_branch, "the default branch");

  Initialised result{.imported = import_all(draft, top)};
  if (draft.listed_branches().empty()) {
    Strings lines = draft.releases;
    std::erase(lines, draft.source());
    if (lines.empty())
      draft.notes.emplace_back("no branch is named after a version; list yours under `branches`");
    if (lines.size() > listed_lines) {
      draft.notes.push_back(fmt::format("older lines are not listed: {}",
                                        summarise({lines.begin() + listed_lines, lines.end()})));
      lines.resize(listed_lines);
    }
    for (const auto& name : lines) draft.add_branch(name, "", "the branches");
  }
  result.branches = draft.listed_branches();
  result.notes = draft.notes;

  Strings watched{draft.source()};
  append(watched, result.branches);
  const char* policy_path =
      fs::exists(top / ".github/backhaul.yaml") ? ".github/backhaul.yaml" : ".github/backhaul.yml";
  result.files[policy_path] = "# Check changes to this policy with `backhaul doctor --policy " +
                              std::string(policy_path) + "`.\n" + draft.yaml() + steps_to_add;
  result.files[".github/workflows/backhaul.yml"] =
      workflow_for(options, action_repository(session, options, result.notes), watched);
  if (options.dry_run) return result;
  for (const auto& file : result.files) {
    if (!options.force && fs::exists(top / file.first)) {
      throw Error(ErrorKind::refused, file.first + " exists, so nothing was written",
                  "--dry-run shows what would be written, and --force writes it.");
    }
  }
  for (const auto& [path, text] : result.files) write_file(top / path, text);
  return result;
}

}  // namespace backhaul::setup
