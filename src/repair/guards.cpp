#include "repair/guards.hpp"

#include <fmt/format.h>

#include "steps/resolver.hpp"

namespace backhaul::repair {
namespace {

/// A shorter value, such as `1`, occurs in any file by chance.
constexpr size_t shortest_secret = 4;

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

}  // namespace

Guards::Guards(const policy::RepairOptions& options, const Environment& environment, const Strings& tokens,
               std::string policy_file)
    : protected_(options.protect), policy_file_(std::move(policy_file)) {
  const auto add = [&](const std::string& name, std::string_view value) {
    if (trim(value).size() >= shortest_secret) secrets_.push_back({name, std::string(trim(value))});
  };
  for (const auto& name : options.secrets) add(name, lookup(environment, name).value_or(""));
  for (const auto& token : tokens) add("the forge's token", token);
  std::stable_sort(secrets_.begin(), secrets_.end(),
                   [](const Secret& a, const Secret& b) { return a.value.size() > b.value.size(); });
}

bool Guards::protects(const std::string& path) const {
  // The folders themselves count too: a link in place of one would redirect all that is in it.
  static const Pattern forge_files(
      R"((?i)^\.(?:github|gitea|forgejo)(?:$|/backhaul\.ya?ml$|/(?:workflows|actions)(?:$|/)))");
  return forge_files.matches(path) || path == policy_file_ || any_matches(protected_, path);
}

std::optional<std::string> Guards::refusal(const git::Objects& objects, const git::Oid& before,
                                           const git::Oid& after) const {
  Strings forbidden;
  for (const auto& change : objects.diff(before, after)) {
    if (protects(change.path)) forbidden.push_back(change.path);
    if (!change.before && change.after && !change.after->is_blob() &&
        objects.leaf(before, ".gitmodules") == objects.leaf(after, ".gitmodules"))
      return fmt::format("it left another git repository in {}", masked(change.path));
    if (!change.after || secrets_.empty()) continue;
    const std::string old_text = change.before ? change.path + '\0' + objects.content(change.before) : "";
    const std::string new_text = change.path + '\0' + objects.content(change.after);
    for (const auto& secret : secrets_) {
      if (occurrences(new_text, secret.value) > occurrences(old_text, secret.value))
        return fmt::format("it wrote a secret ({}) into {}", secret.name, masked(change.path));
    }
  }
  if (forbidden.empty()) return std::nullopt;
  return fmt::format("it changed {}, which {} protected", masked(summarise(forbidden)),
                     forbidden.size() == 1 ? "is" : "are");
}

std::string Guards::masked(std::string text) const {
  for (const auto& secret : secrets_) text = replace_all(text, secret.value, "***");
  return text;
}

Strings marked_files(const git::Objects& objects, const std::vector<git::Conflict>& conflicts,
                     const git::Oid& before, const git::Oid& after) {
  Strings marked;
  for (const auto& conflict : conflicts) {
    if (steps::still_marked(objects, conflict, objects.leaf(after, conflict.path)))
      marked.push_back(conflict.path);
  }
  for (const auto& change : objects.diff(before, after)) {
    if (git::has_conflict_markers(objects.content(change.after), objects.content(change.before)))
      add_once(marked, change.path);
  }
  return marked;
}

}  // namespace backhaul::repair
