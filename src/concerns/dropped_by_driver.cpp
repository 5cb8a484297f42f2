#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "git/attributes.hpp"

namespace backhaul::concerns {
namespace {

/// Whether the result lacks a line that the change adds, or still has all the copies of one that it removes.
bool lost_part_of_edit(const Picked& picked, const PickedFile& file) {
  const std::string base = picked.text(file.base);
  const std::string source = picked.text(file.source);
  if (base == source) return !file.landed();  // They are not text.
  auto in_base = git::changed_lines("", base).added;
  auto in_result = git::changed_lines("", picked.text(file.result)).added;
  auto made = git::changed_lines(picked.text(file.target), picked.text(file.result)).net();
  const auto meant = git::changed_lines(base, source).net();
  if (meant.empty()) return !file.landed();  // It only moves lines.
  return std::any_of(meant.begin(), meant.end(), [&](const auto& item) {
    const std::string& line = item.first;
    if (trim(line).empty() || made[line] * item.second > 0) return false;
    return item.second > 0 ? in_result[line] <= in_base[line] : in_result[line] >= in_base[line];
  });
}

}  // namespace

Concerns check_dropped_by_driver(const Picked& picked) {
  const auto& config = picked.context.repo.config();
  const auto is_driver = [](const auto& item) {
    return item.first.starts_with("merge.") && item.first.ends_with(".driver");
  };
  if (std::none_of(config.begin(), config.end(), is_driver)) return {};
  std::set<std::string> by_rule(picked.composition.held.begin(), picked.composition.held.end());
  for (const auto& resolution : picked.composition.resolutions) {
    if (resolution.rule == Rule::skip || resolution.rule == Rule::sync || !resolution.dropped.empty())
      by_rule.insert(resolution.path);
  }
  // git calls a driver only for a file that both sides changed.
  std::vector<const PickedFile*> merged;
  Strings paths;
  for (const auto& file : picked.files) {
    if (!file.target || !file.source || file.target == file.base || file.result == file.source ||
        by_rule.contains(file.path))
      continue;
    merged.push_back(&file);
    paths.push_back(file.path);
  }
  if (merged.empty()) return {};
  const git::Attributes attributes(picked.context.repo, picked.objects.tree_of(picked.context.base), paths,
                                   false);
  auto drivers = attributes.values("merge", paths);
  const auto fallback = config.find("merge.default");
  Concerns concerns;
  for (const PickedFile* file : merged) {
    const std::string& driver =
        drivers.try_emplace(file->path, fallback == config.end() ? "" : fallback->second).first->second;
    if (!config.contains("merge." + driver + ".driver") || !lost_part_of_edit(picked, *file)) continue;
    concerns.push_back({ConcernKind::dropped, file->path,
                        fmt::format("the merge driver `{}` left out {} change to {}", driver,
                                    file->landed() ? "part of the" : "the", file->path)});
  }
  return concerns;
}

}  // namespace backhaul::concerns
