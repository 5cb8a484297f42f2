#include "versions/version_files.hpp"

#include <fmt/format.h>

#include "cuda/pin.hpp"
#include "policy/value.hpp"

namespace backhaul::versions {
namespace {

/// The text that one placeholder stands for in a file.
struct Slot {
  std::optional<Part> part;  ///< Absent for the whole version.
  size_t start = 0;
  std::string text;
  bool open_ended = false;  ///< Nothing in the pattern says where it ends.
};

/// A pattern's literal text as an expression, which allows for other spacing and for CRLF.
std::string literal_expression(std::string_view text) {
  std::string expression;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of(" \n", at), text.size());
    expression += Pattern::escape(text.substr(at, end - at));
    if (end < text.size()) expression += text[end] == ' ' ? "[ \\t]*" : "\\r?\\n";
    at = end + 1;
  }
  return expression;
}

/// The slots of each match. A match never starts inside a name such as `rust-version` or inside a number, nor
/// ends inside a number.
std::vector<std::vector<Slot>> find_slots(const std::string& pattern, std::string_view content) {
  static const Pattern placeholder(R"(\{(version|major|minor|patch)\})");
  static const Pattern opens_with_word(R"(^(?:\w|\{(?:version|major|minor|patch)\}))");
  static const Pattern number_goes_on(R"(^\.\d)");
  static const Pattern opens_with_letter(R"(^\w)");
  static const Pattern name_goes_on(R"(^\w-\w)");
  static const Pattern within_number(R"(^\d\.\d)");
  const Pattern& carries_on = opens_with_letter.matches(pattern) ? name_goes_on : within_number;
  std::string expression = opens_with_word.matches(pattern) ? "\\b" : "";
  std::vector<std::optional<Part>> parts;
  size_t done = 0;
  for (const auto& found : placeholder.find_all(pattern)) {
    const auto start = static_cast<size_t>(found[0].data() - pattern.data());
    parts.push_back(part_name.parse(found[1]));
    expression += literal_expression(std::string_view(pattern).substr(done, start - done));
    expression += parts.back() ? R"((\d+))" : R"(((?:\d+!)?\d(?:[0-9A-Za-z.+-]*[0-9A-Za-z])?))";
    done = start + found[0].size();
  }
  expression += literal_expression(std::string_view(pattern).substr(done));
  std::vector<std::vector<Slot>> matches;
  for (const auto& found : Pattern(expression).find_all(content)) {
    const auto offset = [&](std::string_view piece) {
      return static_cast<size_t>(piece.data() - content.data());
    };
    const size_t start = offset(found[0]);
    const bool open_ended = done == pattern.size();
    if (start >= 2 && carries_on.matches(content.substr(start - 2, 3))) continue;
    if (open_ended && number_goes_on.matches(content.substr(start + found[0].size(), 2))) continue;
    auto& slots = matches.emplace_back();
    for (size_t i = 0; i < parts.size(); ++i)
      slots.push_back(
          {parts[i], offset(found[i + 1]), std::string(found[i + 1]), open_ended && i + 1 == parts.size()});
  }
  return matches;
}

struct Located {
  git::Entry entry;
  std::string content;
  std::vector<Slot> slots;  ///< In the file's order.
};

enum class Role { version, pin };

std::optional<Located> locate(const git::Objects& objects, const git::Oid& tree,
                              const policy::VersionFile& file, Role role) {
  const auto entry = objects.leaf(tree, file.path);
  if (!entry && file.optional) return std::nullopt;
  if (!entry || !entry->is_file()) {
    throw Error(ErrorKind::refused, fmt::format("{} is not a file on this branch", file.path),
                "Correct its path under `components`, or mark it `optional`.");
  }
  Located located{*entry, objects.content(entry)};
  const auto matches = find_slots(file.pattern, located.content);
  if (matches.empty() && file.optional && role == Role::pin) return std::nullopt;
  if (std::ssize(matches) != file.count) {
    throw Error(ErrorKind::refused,
                fmt::format("the pattern {} matches {} times in {}, not {}", policy::shown(file.pattern),
                            matches.size(), file.path, file.count),
                std::ssize(matches) < file.count
                    ? "Make the pattern under `components` read as the file does."
                    : "Put more of the surrounding text, even whole lines, in the pattern, or set `count`.");
  }
  for (const auto& slots : matches) append(located.slots, slots);
  return located;
}

Error not_a_version(const std::string& text, const std::string& path) {
  return {ErrorKind::refused, fmt::format("{} in {} is not a version", policy::shown(text), path),
          "Write it as PEP 440 or SemVer does, or put what follows it in the pattern."};
}

/// Refuses a pin that has caught more than a version, as in `lib-1.2.tar.gz` or `lib:1.2-alpine`.
void require_bare_pin(const Slot& slot, const std::string& path, const std::optional<Version>& written) {
  if (slot.part) return;
  const auto pinned = parse_version(slot.text);
  if (!pinned) throw not_a_version(slot.text, path);
  const bool known_stage = pinned->pre.empty() || has(Strings{"a", "b", "rc"}, pinned->pre[0]);
  if (!slot.open_ended || known_stage || pinned == written) return;
  throw Error(ErrorKind::refused,
              fmt::format("cannot tell how much of {} in {} is the version", policy::shown(slot.text), path),
              "Put what follows the version in the pin's pattern.");
}

git::Oid with_content(git::Objects& objects, const git::Oid& tree, const std::string& path, git::Entry entry,
                      const std::string& content) {
  entry.id = objects.write_blob(content);
  return objects.edit_tree(tree, {{path, entry}});
}

}  // namespace

std::optional<Version> read_version(const git::Objects& objects, const git::Oid& tree,
                                    const policy::Component& component) {
  std::vector<std::pair<std::string, Slot>> slots;
  for (const auto& file : component.files) {
    const auto located = locate(objects, tree, file, Role::version);
    for (const auto& slot : located ? located->slots : std::vector<Slot>())
      slots.emplace_back(file.path, slot);
  }
  if (slots.empty()) return std::nullopt;
  // The first whole version leads; without one, the parts make it up.
  std::stable_partition(slots.begin(), slots.end(), [](const auto& one) { return !one.second.part; });
  const auto& [first_path, first] = slots[0];
  Strings numbers;
  for (auto one = slots.rbegin(); first.part && one != slots.rend(); ++one) {
    const auto at = static_cast<size_t>(*one->second.part);
    numbers.resize(std::max(numbers.size(), at + 1), "0");
    numbers[at] = one->second.text;
  }
  const std::string text = first.part ? join(numbers, ".") : first.text;
  auto version = parse_version(text);
  if (!version) throw not_a_version(text, first_path);
  for (const auto& [path, slot] : slots) {
    if (slot.part ? parse_number(slot.text) == version->number(static_cast<size_t>(*slot.part))
                  : parse_version(slot.text) == version)
      continue;
    throw Error(ErrorKind::refused,
                fmt::format("the files of {} disagree: {} has {}, and {} has {}{}", component.name,
                            first_path, text, path, slot.part ? part_name(*slot.part) + " " : "", slot.text),
                "Make them agree in a commit of its own, then run again.");
  }
  return version;
}

git::Oid write_version(git::Objects& objects, git::Oid tree, const policy::Component& component,
                       const Version& version) {
  const auto old = read_version(objects, tree, component);
  for (const Role role : {Role::version, Role::pin}) {
    for (const auto& file : role == Role::pin ? component.pins : component.files) {
      auto located = locate(objects, tree, file, role);
      if (!located) continue;
      for (auto slot = located->slots.rbegin(); slot != located->slots.rend(); ++slot) {
        if (role == Role::pin) require_bare_pin(*slot, file.path, old);
        located->content.replace(
            slot->start, slot->text.size(),
            slot->part ? padded_like(slot->text, version.number(static_cast<size_t>(*slot->part)))
                       : version.text);
      }
      tree = with_content(objects, tree, file.path, located->entry, located->content);
    }
  }
  if (const auto written = read_version(objects, tree, component); written && *written != version) {
    throw Error(
        ErrorKind::refused,
        fmt::format("the files of {} can say {} but not {}", component.name, written->text, version.text),
        "Choose a version that their patterns can hold, or use {version} in one of them.");
  }
  return tree;
}

std::string without_versions(std::string content, const std::string& path,
                             const policy::Component& component) {
  for (const auto* files : {&component.files, &component.pins}) {
    for (const auto& file : *files) {
      if (file.path != path) continue;
      std::vector<Slot> slots;
      for (const auto& match : find_slots(file.pattern, content)) append(slots, match);
      for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot)
        content.erase(slot->start, slot->text.size());
    }
  }
  return content;
}

git::Oid write_toolkit_pin(git::Objects& objects, const git::Oid& tree, const policy::ToolkitPin& pin,
                           const std::string& version) {
  const auto entry = objects.leaf(tree, pin.file);
  const std::string content = objects.content(entry);
  const std::string old = cuda::version_from_file(content, pin);
  // The file may state that version more than once; the right place is the one that changes the key.
  for (size_t at = content.find(old); at != std::string::npos; at = content.find(old, at + 1)) {
    const std::string changed = std::string(content).replace(at, old.size(), version);
    try {
      if (cuda::version_from_file(changed, pin) == version)
        return with_content(objects, tree, pin.file, *entry, changed);
    } catch (const Error&) {
      continue;  // That place was part of a key.
    }
  }
  throw Error(ErrorKind::refused, fmt::format("cannot write {} as {} of {}", version, pin.key, pin.file),
              "Write a toolkit version as 13, 12.9 or 12.9.1, and the old one without escapes.");
}

}  // namespace backhaul::versions
