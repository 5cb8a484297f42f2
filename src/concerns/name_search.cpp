#include "concerns/name_search.hpp"

#include <array>

#include "concerns/identifiers.hpp"

namespace backhaul::concerns {
namespace {

/// How many of the files that differ between the branches are searched for definitions, the nearest first.
constexpr size_t most_files_read = 5000;
/// How many of those a partial clone downloads.
constexpr size_t most_files_fetched = 100;

/// Each appearance in `text` of one of `names`.
std::vector<std::string_view> appearances(std::string_view text, const NamePaths& names) {
  // The first letter and the length rule out nearly every word of a file without a lookup.
  std::array<uint64_t, 128> lengths{};
  uint64_t* const by_letter = lengths.data();
  for (const auto& item : names)
    by_letter[static_cast<unsigned char>(item.first[0])] |= uint64_t{1} << (item.first.size() % 64);
  std::vector<std::string_view> found;
  for_each_word(text, [&](const char* start, size_t size) {
    if (((by_letter[static_cast<unsigned char>(*start)] >> (size % 64)) & 1U) != 0 &&
        names.contains(std::string_view(start, size)))
      found.emplace_back(start, size);
  });
  return found;
}

Strings defined_in(const std::string& text, Language language, const NamePaths& names) {
  Strings defined;
  std::string code;
  for (const auto name : appearances(text, names)) {
    if (has(defined, name) || !identifier_at(text, name).is_definition(language)) continue;
    if (code.empty()) code = without_comments_or_strings(text, language);
    if (code[name.data() - text.data()] != ' ') defined.emplace_back(name);
  }
  return defined;
}

void strike_names_in_file(const std::string& text, Language language, NamePaths& names) {
  if (!appearances(text, names).empty()) strike_names_in(without_comments_or_strings(text, language), names);
}

/// Those that share the most folders with `path` come first.
void sort_by_nearness(std::vector<git::FileChange>& files, const std::string& path) {
  const auto shared_folders = [&](const std::string& other) {
    return std::count(path.begin(), std::mismatch(path.begin(), path.end(), other.begin(), other.end()).first,
                      '/');
  };
  std::stable_sort(files.begin(), files.end(), [&](const auto& a, const auto& b) {
    return shared_folders(a.path) > shared_folders(b.path);
  });
}

/// `before` for the source's form of a file that differs between the branches, and `after` for the
/// backport's.
using Side = std::optional<git::Entry> git::FileChange::*;

/// A name that one branch lacks can only be in a file that differs between the branches.
std::vector<git::FileChange> files_to_search(const Picked& picked, Side side, Language language,
                                             const std::string& near) {
  std::vector<git::FileChange> files;
  std::copy_if(picked.differences().begin(), picked.differences().end(), std::back_inserter(files),
               [&](const auto& file) {
                 return (file.*side) && (file.*side)->is_file() && language_of(file.path) == language;
               });
  sort_by_nearness(files, near);
  files.resize(std::min(files.size(), most_files_read));
  if (!picked.context.repo.promisor()) return files;
  std::vector<git::FileChange> affordable;
  size_t fetched = 0;
  for (auto& file : files) {
    if (picked.objects.has((file.*side)->id) || ++fetched <= most_files_fetched)
      affordable.push_back(std::move(file));
  }
  picked.objects.prefetch(affordable);
  return affordable;
}

/// A whole branch is read only for a name that is about to be reported, in case it has merely moved.
template <typename Strike>
void strike_names_across(const Picked& picked, const std::map<std::string, git::Entry>& branch,
                         Language language, NamePaths& names, const Strike& strike) {
  std::vector<git::FileChange> files;
  for (const auto& [path, entry] : branch) {
    if (entry.is_file() && language_of(path) == language) files.push_back({path, std::nullopt, entry});
  }
  sort_by_nearness(files, names.begin()->second);
  picked.objects.prefetch(files);
  for (const auto& file : files) {
    if (names.empty()) return;
    strike(file.path, picked.text(file.after));
  }
}

/// What a C file declares `static` is of no use to any other file, unless it is a header.
void strike_shared_names(const std::string& path, const std::string& text, Language language,
                         NamePaths& names) {
  static const Pattern compiled_alone(R"(\.(?:c|cc|cpp|cxx|cu)$)");
  NamePaths kept;
  for (const auto name : appearances(text, names)) {
    const Identifier identifier = identifier_at(text, name);
    if (identifier.before.starts_with("static ") && !contains(identifier.before, "(") &&
        identifier.is_definition(language) && compiled_alone.matches(path))
      kept.insert(*names.find(name));
  }
  strike_names_in_file(text, language, names);
  names.merge(kept);
}

/// Removes the names that `text` defines, or has as parameters or variables.
void strike_bound_names(const std::string& text, Language language, NamePaths& names) {
  if (appearances(text, names).empty()) return;
  const std::string code = without_comments_or_strings(text, language);
  const auto lines = split_lines(code);
  const auto statements = statements_of(lines);
  for (size_t line = 0; line < lines.size(); ++line) {
    for (const auto name : appearances(lines[line], names)) {
      if (is_bound(identifier_at(lines[line], name), statements[line], language))
        names.erase(std::string(name));
    }
  }
}

}  // namespace

void strike_names_in(std::string_view code, NamePaths& names) {
  for (const auto name : appearances(code, names)) {
    if (const auto found = names.find(name); found != names.end()) names.erase(found);
  }
}

NamePaths defined_on_source_alone(const Picked& picked, Language language, NamePaths used) {
  NamePaths defined;
  if (used.empty()) return defined;
  const git::Oid target = picked.objects.tree_of(picked.context.base);
  for (const auto& file : files_to_search(picked, &git::FileChange::before, language, used.begin()->second)) {
    if (used.empty()) break;
    const Strings names = defined_in(picked.text(file.before), language, used);
    if (names.empty()) continue;
    for (const auto& name : names) {
      used.erase(name);
      defined.emplace(name, file.path);
    }
    strike_names_in_file(picked.text(picked.objects.leaf(target, file.path)), language, defined);
  }
  if (defined.empty()) return defined;
  strike_names_across(
      picked, picked.target_files(), language, defined,
      [&](const auto& path, const auto& text) { strike_shared_names(path, text, language, defined); });
  return defined;
}

NamePaths used_on_target_alone(const Picked& picked, Language language, NamePaths removed) {
  NamePaths used;
  if (removed.empty()) return used;
  for (const auto& file :
       files_to_search(picked, &git::FileChange::after, language, removed.begin()->second)) {
    if (removed.empty()) break;
    const std::string text = picked.text(file.after);
    if (appearances(text, removed).empty()) continue;
    const std::string code = without_comments_or_strings(text, language);
    for (const auto name : appearances(code, removed)) {
      used.emplace(name, file.path);
      removed.erase(std::string(name));
    }
    strike_bound_names(text, language, used);
    strike_names_in_file(picked.text(file.before), language, used);
  }
  if (used.empty()) return used;
  strike_names_across(picked, picked.objects.files(picked.source_tree()), language, used,
                      [&](const auto&, const auto& text) { strike_names_in_file(text, language, used); });
  if (used.empty()) return used;
  strike_names_across(picked, picked.objects.files(picked.objects.tree_of(picked.composition.head)), language,
                      used, [&](const auto&, const auto& text) { strike_bound_names(text, language, used); });
  return used;
}

}  // namespace backhaul::concerns
