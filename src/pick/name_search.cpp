#include "pick/name_search.hpp"

#include <algorithm>

#include <utility>
#include "util/interrupt.hpp"

namespace backhaul::pick {
namespace {

using syntax::Code;
using syntax::Mention;

bool any_mention(const std::string& /*path*/, const Code& /*code*/, const Mention& /*mention*/) {
  return true;
}

/// What a C file declares `static` is of no use to any other file, unless it is a header. The rest of that
/// file's mentions mean the same thing.
bool is_within_reach(const std::string& path, const Code& code, const Mention& mention) {
  static const Pattern compiled_alone(R"(\.(?:c|cc|cpp|cxx|cu)$)");
  return !compiled_alone.matches(path) ||
         std::ranges::none_of(code.mentions_of({std::string(mention.name)}), [&](const Mention& other) {
           return other.before.starts_with("static ") && !contains(other.before, "(") && code.defines(other);
         });
}

}  // namespace

const std::vector<git::FileChange>& NameSearch::differences() const {
  if (!differences_) differences_ = objects_.diff(source_, result_);
  return *differences_;
}

NameSearch::Files NameSearch::differing(std::optional<git::Entry> git::FileChange::*side) const {
  Files files;
  for (const auto& change : differences()) {
    if (const auto& entry = change.*side) files.emplace(change.path, *entry);
  }
  return files;
}

NamePaths NameSearch::find(const Files& files, syntax::NameSet names, const std::string& near,
                           const Test& test) const {
  const syntax::Language& language = syntax::language_of(near);
  std::multimap<long, const Files::value_type*, std::greater<>> by_shared_folders;
  git::Oids blobs;
  for (const auto& file : files) {
    if (!file.second.is_file() || &syntax::language_of(file.first) != &language) continue;
    const auto apart = std::mismatch(near.begin(), near.end(), file.first.begin(), file.first.end()).first;
    by_shared_folders.emplace(std::count(near.begin(), apart, '/'), &file);
    blobs.push_back(file.second.id);
  }
  objects_.prefetch(blobs);
  NamePaths found;
  for (auto file = by_shared_folders.begin(); file != by_shared_folders.end() && !names.empty(); ++file) {
    throw_if_interrupted();
    const auto& [path, entry] = *file->second;
    const Code code(objects_.blob(entry.id), language);
    for (const auto& mention : code.mentions_of(names)) {
      if (!found.contains(mention.name) && test(path, code, mention))
        names.erase(found.emplace(mention.name, path).first->first);
    }
  }
  return found;
}

void NameSearch::rule_out(NamePaths& found, const git::Oid& tree, const Test& test) const {
  // A name is most often in the file of the same path, which saves reading the whole tree.
  for (const bool everywhere : {false, true}) {
    if (found.empty()) return;
    Files files = everywhere ? objects_.files(tree) : Files();
    syntax::NameSet names;
    for (const auto& [name, path] : found) {
      names.insert(name);
      if (const auto entry = objects_.leaf(tree, path)) files.emplace(path, *entry);
    }
    for (const auto& item : find(files, names, found.begin()->second, test)) found.erase(item.first);
  }
}

syntax::NameSet NameSearch::absent_next_door(syntax::NameSet names, const std::string& near) const {
  if (names.empty() || !contains(near, "/")) return names;
  for (const auto& item :
       find(objects_.files(target_, near.substr(0, near.rfind('/'))), names, near, any_mention))
    names.erase(item.first);
  return names;
}

NamePaths NameSearch::on_source_alone(const syntax::NameSet& names, const std::string& near,
                                      const Test& also_supplies) const {
  if (names.empty()) return {};
  const auto supplies = [&](const std::string& path, const Code& code, const Mention& mention) {
    // No shape tells a definition outside code.
    return !code.language.is_code() || code.defines(mention) ||
           (also_supplies && also_supplies(path, code, mention));
  };
  // Most names are a library's, which no file defines. The search for one ends as soon as the target's
  // version of a file that uses it turns out to have it too.
  NamePaths on_target;
  std::string last_read;
  const auto is_settled = [&](const std::string& path, const Code& code, const Mention& mention) {
    if (supplies(path, code, mention)) return true;
    if (std::exchange(last_read, path) != path) {
      if (const auto entry = objects_.leaf(target_, path); entry && objects_.has(entry->id))
        on_target.merge(find({{path, *entry}}, names, near, is_within_reach));
    }
    return on_target.contains(mention.name);
  };
  NamePaths found = find(differing(&git::FileChange::before), names, near, is_settled);
  for (const auto& item : on_target) found.erase(item.first);
  rule_out(found, target_, is_within_reach);
  return found;
}

NamePaths NameSearch::used_by_result_alone(const syntax::NameSet& names, const std::string& near) const {
  if (names.empty()) return {};
  NamePaths found = find(differing(&git::FileChange::after), names, near, any_mention);
  rule_out(found, source_, any_mention);
  rule_out(found, result_, [](const std::string&, const Code& code, const Mention& mention) {
    return has({syntax::Role::binding, syntax::Role::definition}, code.role_of(mention));
  });
  return found;
}

}  // namespace backhaul::pick
