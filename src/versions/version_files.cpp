#include "versions/version_files.hpp"

#include <fmt/format.h>

#include "cuda/pin.hpp"
#include "policy/value.hpp"
#include "versions/slots.hpp"

namespace backhaul::versions {
namespace {

struct Located {
  git::Entry entry;
  std::string content;
  Slots slots;  ///< In the file's order.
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

/// The slots of a file, with each packed number taken apart.
Slots unpacked(const Located& located, const policy::VersionFile& file, const std::optional<Version>& known) {
  Slots slots;
  for (const auto& slot : located.slots) {
    if (!slot.fields.empty() &&
        lower(std::string_view(located.content).substr(0, slot.start)).ends_with("0x")) {
      throw Error(ErrorKind::refused, fmt::format("0x{} in {} is a hexadecimal number", slot.text, file.path),
                  "Only decimal versions can be rewritten. Compute it from the version's parts.");
    }
    const auto parts = unpack(slot, known);
    if (!parts) {
      throw Error(
          ErrorKind::refused,
          fmt::format("cannot tell which digits of {} in {} belong to which part", slot.text, file.path),
          "Give the widths in the pattern, as in {major}{minor:3}{patch:3}.");
    }
    append(slots, *parts);
  }
  return slots;
}

using Places = std::vector<std::pair<std::string, Slot>>;

/// The version that these slots, each with its file's path, agree on.
std::optional<Version> agreed_version(Places slots, const std::string& component) {
  if (slots.empty()) return std::nullopt;
  // The first whole version leads; without one, the parts make it up.
  std::stable_partition(slots.begin(), slots.end(), [](const auto& one) { return !one.second.part; });
  const auto& [first_path, first] = slots[0];
  Strings numbers;
  for (auto one = slots.rbegin(); first.part && one != slots.rend(); ++one) {
    const auto at = static_cast<size_t>(*one->second.part);
    numbers.resize(std::max(numbers.size(), at + 1), "0");
    const Slot& slot = one->second;
    numbers[at] = slot.width == 0 ? slot.text : std::to_string(parse_number(slot.text).value_or(0));
  }
  const std::string text = first.part ? join(numbers, ".") : first.text;
  auto version = parse_version(text);
  if (!version) throw not_a_version(text, first_path);
  for (const auto& [path, slot] : slots) {
    if (slot.part ? parse_number(slot.text) == version->number(static_cast<size_t>(*slot.part))
                  : parse_version(slot.text) == version)
      continue;
    throw Error(ErrorKind::refused,
                fmt::format("the files of {} disagree: {} has {}, and {} has {}{}", component, first_path,
                            text, path, slot.part ? part_name(*slot.part) + " " : "", slot.text),
                "Make them agree in a commit of its own, then run again.");
  }
  return version;
}

/// What a slot says once the version has gone from `old` to `version`.
std::string new_text(const Slot& slot, const std::string& path, const std::optional<Version>& old,
                     const Version& version) {
  std::string text = version.text;
  if (slot.part) {
    const long number = version.number(static_cast<size_t>(*slot.part));
    text = slot.width == 0 ? padded_like(slot.text, number) : fmt::format("{:0{}}", number, slot.width);
  } else if (old && old->label() == version.label()) {
    // Each file keeps its own `+label`, or none.
    text = text.substr(0, text.find('+')) + slot.text.substr(std::min(slot.text.find('+'), slot.text.size()));
  }
  if ((slot.width != 0 && text.size() > slot.width) || (slot.may_be_packed() && !parse_number(text))) {
    throw Error(
        ErrorKind::refused,
        fmt::format("the version in {} is a single number, which cannot say {}", path, version.text),
        "Choose a version that fits, or say how the number is made, as in {major}{minor:3}{patch:3}.");
  }
  return text;
}

}  // namespace

std::optional<Version> read_version(const git::Objects& objects, const git::Oid& tree,
                                    const policy::Component& component) {
  std::vector<std::pair<const policy::VersionFile*, Located>> files;
  Places plain;
  for (const auto& file : component.files) {
    const auto located = locate(objects, tree, file, Role::version);
    if (!located) continue;
    files.emplace_back(&file, *located);
    for (const auto& slot : located->slots) {
      if (!slot.may_be_packed()) plain.emplace_back(file.path, slot);
    }
  }
  const auto known = agreed_version(plain, component.name);
  Places all;
  for (const auto& [file, located] : files) {
    for (const auto& slot : unpacked(located, *file, known)) all.emplace_back(file->path, slot);
  }
  return agreed_version(all, component.name);
}

git::Oid write_version(git::Objects& objects, git::Oid tree, const policy::Component& component,
                       const Version& version) {
  const auto old = read_version(objects, tree, component);
  for (const Role role : {Role::version, Role::pin}) {
    for (const auto& file : role == Role::pin ? component.pins : component.files) {
      auto located = locate(objects, tree, file, role);
      if (!located) continue;
      const Slots slots = unpacked(*located, file, old);
      for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
        if (role == Role::pin) require_bare_pin(*slot, file.path, old);
        located->content.replace(slot->start, slot->text.size(), new_text(*slot, file.path, old, version));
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
      Slots slots;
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
