#include "setup/recipe.hpp"

#include <fmt/format.h>

namespace backhaul::setup {

Strings in_each(const Strings& folders, const Strings& lines) {
  Strings script;
  if (folders.size() == 1) {
    if (!folders.front().empty()) script.push_back("cd " + folders.front());
    append(script, lines);
    return script;
  }
  Strings names;
  for (const auto& folder : folders) names.push_back(folder.empty() ? "./" : folder);
  script = {fmt::format("for folder in $(ls -d {}); do (", join(names, " ")), R"(  cd "$folder" || exit)"};
  for (const auto& line : lines) script.push_back("  " + line);
  append(script, {") || failed=yes; done", R"([[ $folder && ! $failed ]])"});
  return script;
}

std::string start_report(const Strings& folders, const std::string& extension) {
  if (folders.size() == 1) return fmt::format(R"(report="$BACKHAUL_REPORTS/report.{}")", extension);
  return fmt::format(R"(report="$BACKHAUL_REPORTS/in-${{folder//\//-}}report.{}"; touch "$report")",
                     extension);
}

}  // namespace backhaul::setup
