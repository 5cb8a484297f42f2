#include "setup/other_tools.hpp"

#include <fmt/format.h>

#include <array>

#include "setup/importers.hpp"
#include "setup/workflow.hpp"
#include "util/pattern.hpp"

namespace backhaul::setup {
namespace {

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
