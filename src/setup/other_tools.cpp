#include "setup/other_tools.hpp"

#include <fmt/format.h>

#include <array>

#include "setup/importers.hpp"
#include "setup/workflow.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

/// `.cherry_picker.toml`, of CPython's cherry-picker.
void import_cherry_picker(Draft& draft, const std::string& file, const std::string& text) {
  // The file is a flat list of texts and flags, of which two matter here.
  const auto setting = [&](const std::string& key) {
    const auto found =
        Pattern(R"((?m)^(?:\xEF\xBB\xBF)?[ \t]*)" + key + R"([ \t]*=[ \t]*["']?([^"'\s#]+))").find(text);
    return found ? std::string((*found)[1]) : "";
  };
  if (const std::string source = setting("default_branch"); !source.empty())
    draft.set({"source"}, source, file);
  if (setting("draft_pr") == "true") draft.set({"pull_request", "draft"}, true, file);
  if (draft.has_label_pattern()) return draft.skip(file, "its labels and titles, since the bot's are in use");
  // The tool's own conventions, which its users' habits and checks rely on.
  draft.add_label_pattern("^(?:needs backport to|backport) ([^ ]+)$", "$1", file);
  draft.set({"pull_request", "title"}, "[{target}] {title} (GH-{pr})", file);
}

/// `.github/patchback.yml`.
void import_patchback(Draft& draft, const std::string& file, const std::string& text) {
  // These are the App's defaults.
  std::map<std::string, std::string> settings{{"backport_branch_prefix", "patchback/backports/"},
                                              {"backport_label_prefix", "backport-"},
                                              {"target_branch_prefix", ""}};
  const auto document = policy::read_document(text, file);
  for (const auto& setting : document->children) {
    if (settings.contains(setting.key)) {
      settings[setting.key] = setting.node->text;
    } else {
      draft.skip(fmt::format("{} ({})", file, setting.key), "a policy has no such key");
    }
  }
  draft.add_label_prefix(settings["backport_label_prefix"], settings["target_branch_prefix"] + "$1", file);
  draft.set({"pull_request", "branch"}, settings["backport_branch_prefix"] + "{target}/pr-{pr}", file);
  draft.set({"pull_request", "title"}, "[PR #{pr} backport][{target}] {title}", file);
}

void import_sorenlouv(Draft& draft, const std::string& file, const Node& /*job*/, const Node& step) {
  // The action takes its other settings from .backportrc.json.
  const std::string& prefix = child(child(step, "with"), "auto_backport_label_prefix").text;
  if (!prefix.empty()) draft.add_label_prefix(prefix, "$1", file + " (auto_backport_label_prefix)");
}

struct ToolWithFile {
  const char* name;
  const char* file;
  const char* how_to_stop;  ///< `{}` is the file.
  decltype(&import_mergify) import;
};

constexpr const char* patchback_file = ".github/patchback.yml";
constexpr const char* stop_mergify = "remove Mergify's `backport` actions from {}";
constexpr std::array<ToolWithFile, 6> tools_with_files{{
    // Without the file, the App goes on with its defaults.
    {"patchback", patchback_file, "uninstall the Patchback App and remove {}", import_patchback},
    {"cherry-picker", ".cherry_picker.toml", "", import_cherry_picker},
    {"backport", ".backportrc.json", "", import_backportrc},
    {"Mergify", ".mergify.yml", stop_mergify, import_mergify},
    {"Mergify", ".mergify/config.yml", stop_mergify, import_mergify},
    {"Mergify", ".github/mergify.yml", stop_mergify, import_mergify},
}};

struct ToolWithAction {
  const char* name;
  decltype(&import_korthout) import;
};

constexpr std::array<ToolWithAction, 5> tools_with_actions{{
    {"korthout/backport-action", import_korthout},
    {"zeebe-io/backport-action", import_korthout},
    {"tibdex/backport", import_tibdex},
    {"VachaShah/backport", import_tibdex},
    {"sorenlouv/backport-github-action", import_sorenlouv},
}};

void find_steps_of(const ToolWithAction& action, const std::string& file, const std::string& text,
                   std::vector<OtherTool>& tools) {
  const Pattern uses(Pattern::escape(action.name) + "@", Pattern::Mode::ignoring_case);
  if (!uses.matches(text)) return;
  const auto workflow = policy::read_document(text, file);
  for (const auto& job : child(*workflow, "jobs").children) {
    for (const auto& step : child(*job.node, "steps").children) {
      if (!uses.matches(child(*step.node, "uses").text)) continue;
      tools.push_back({action.name, file, fmt::format("remove {} from {}", action.name, file),
                       [=](Draft& draft) { action.import(draft, file, *job.node, *step.node); }});
    }
  }
}

/// Patchback needs no file, and then only its branches show that it is installed.
std::optional<OtherTool> find_patchback_by_branches(const Files& files, const Strings& branches) {
  static const Pattern name(R"(^patchback/backports/.+/[0-9a-f]{40}/pr-\d+$)");
  if (files.contains(patchback_file) ||
      std::none_of(branches.begin(), branches.end(), [](const auto& one) { return name.matches(one); }))
    return std::nullopt;
  constexpr const char* origin = "Patchback's defaults";
  return OtherTool{"patchback", origin, "uninstall the Patchback App and delete the branches that it left",
                   [](Draft& draft) { import_patchback(draft, origin, "{}"); }};
}

}  // namespace

Strings settings_files() {
  Strings paths;
  for (const auto& tool : tools_with_files) paths.emplace_back(tool.file);
  return paths;
}

std::vector<OtherTool> find_other_tools(const Files& files, const Strings& branches) {
  std::vector<OtherTool> tools;
  if (const auto patchback = find_patchback_by_branches(files, branches)) tools.push_back(*patchback);
  for (const auto& tool : tools_with_files) {
    const auto found = files.find(tool.file);
    if (found == files.end()) continue;
    // Most projects use Mergify for something else.
    if (tool.import == import_mergify && !has_mergify_backports(found->first, found->second)) continue;
    tools.push_back({tool.name, tool.file, replace_all(tool.how_to_stop, "{}", tool.file),
                     [tool, found](Draft& draft) { tool.import(draft, found->first, found->second); }});
  }
  for (const auto& [file, text] : files) {
    if (!is_workflow(file)) continue;
    for (const auto& action : tools_with_actions) find_steps_of(action, file, text, tools);
  }
  return tools;
}

}  // namespace backhaul::setup
