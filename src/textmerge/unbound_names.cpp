#include <map>

#include "textmerge/merged_file.hpp"

namespace backhaul::textmerge {
namespace {

/// A mention of a name that its own file, function or class can give a meaning.
struct Appearance {
  Scope scope;
  size_t line;
  Role role;
};

/// By name. An attribute keeps its `self.`, and belongs to the whole of its class.
using Appearances = std::map<std::string, std::vector<Appearance>>;

Appearances appearances_in(const Code& code, const NameSet& names) {
  Appearances found;
  for (const auto& mention : code.mentions_of(names)) {
    const bool is_attribute = mention.before.ends_with("self.") && code.language.indentation_is_syntax;
    if (mention.is_member() && !is_attribute && !code.is_import(mention.line)) continue;
    const Role role = code.role_of(mention);
    if (role == Role::label || role == Role::module) continue;
    Scope scope = role == Role::import && depth(mention.before) == 0 ? Scope() : code.scope_of(mention.line);
    // The line that opens a function is within it, and its name is known outside.
    if (!scope.empty() && scope.back() == mention.name) scope.pop_back();
    if (is_attribute && !scope.empty()) scope.resize(1);
    found[(is_attribute ? "self." : "") + std::string(mention.name)].push_back({scope, mention.line, role});
  }
  return found;
}

/// The outermost place around `use` at which `all` give the name a meaning that no other file could.
const Appearance* binding_of(const Appearance& use, const std::vector<Appearance>& all,
                             const Language& language) {
  const Appearance* outermost = nullptr;
  for (const auto& each : all) {
    if (binds(each.role) && encloses(each.scope, use.scope) &&
        (outermost == nullptr || each.scope.size() < outermost->scope.size()))
      outermost = &each;
  }
  const bool is_shared = outermost != nullptr && outermost->scope.empty() && outermost->role != Role::import;
  return is_shared && !language.needs_imports ? nullptr : outermost;
}

bool overlap(const Scope& one, const Scope& other) {
  return encloses(one, other) || encloses(other, one);
}

NameSet names_in_lines(const Code& code, const std::vector<size_t>& lines) {
  NameSet names;
  for (const size_t line : lines) {
    for (const auto& mention : code.mentions_in(line)) names.emplace(mention.name);
  }
  return names;
}

/// Each use in the result that lacks the meaning which its name has in `origin`, the file that the using line
/// comes from. If the `other` branch's file has the name in that place, it is within reach in some way.
void add_unbound(const MergedFile& file, bool of_new_lines, std::vector<UnboundName>& unbound) {
  const Code& origin = of_new_lines ? file.source : file.target;
  const Code& other = of_new_lines ? file.target : file.source;
  NameSet names =
      of_new_lines ? names_in_lines(file.result, file.added) : names_in_lines(file.target, file.removed);
  const Appearances appearances = appearances_in(file.result, names);
  const auto is_judged = [&](const Appearance& use) {
    return use.role == Role::use && std::ranges::binary_search(file.added, use.line) == of_new_lines;
  };
  // The other two files are read only for the names that are still in question.
  names.clear();
  for (const auto& [name, all] : appearances) {
    if (std::ranges::any_of(all, is_judged)) names.insert(name.substr(name.find('.') + 1));
  }
  static const Pattern everything(R"((?:import |::)\*)");
  Appearances in_origin = appearances_in(origin, names);
  Appearances in_other = appearances_in(other, names);
  for (const auto& [name, in_result] : appearances) {
    std::set<Scope> judged;
    for (const auto& use : in_result) {
      if (!is_judged(use) || !judged.insert(use.scope).second) continue;
      const Appearance* binding = binding_of(use, in_origin[name], file.language);
      if (binding == nullptr) continue;
      const auto is_near = [&](const Appearance& each) { return overlap(each.scope, binding->scope); };
      const auto supplies = [&](const Appearance& each) { return binds(each.role) && is_near(each); };
      if (std::ranges::any_of(in_other[name], is_near) || std::ranges::any_of(in_result, supplies) ||
          (binding->scope.empty() && everything.matches(file.result.text)))
        continue;
      unbound.push_back(
          {name.substr(name.find('.') + 1), binding->scope, !of_new_lines, binding->role == Role::import});
      break;
    }
  }
}

}  // namespace

std::vector<UnboundName> find_unbound_names(const MergedFile& file) {
  // A script's variables are global.
  if (file.language.kind != Kind::program || file.result.text == file.source.text) return {};
  std::vector<UnboundName> unbound;
  for (const bool of_new_lines : {true, false}) add_unbound(file, of_new_lines, unbound);
  return unbound;
}

NameSet find_foreign_names(const MergedFile& file) {
  NameSet used;
  NameSet bound;
  for (const size_t line : file.added) {
    for (const auto& mention : file.result.mentions_in(line)) {
      const Role role = file.result.role_of(mention);
      if (role == Role::binding || role == Role::definition) bound.emplace(mention.name);
      if (role != Role::module && mention.name.size() > 1) used.emplace(mention.name);
    }
  }
  for (const auto& mention : file.target.mentions_of(used)) bound.emplace(mention.name);
  std::erase_if(used, [&](const std::string& name) { return bound.contains(name); });
  if (file.language.is_code()) return used;
  // Outside code, any word can be new. Only one that the source had before may have been set up somewhere.
  NameSet older;
  for (const auto& mention : file.base.mentions_of(used)) older.emplace(mention.name);
  return older;
}

}  // namespace backhaul::textmerge
