#include <fmt/format.h>

#include "concerns/checks.hpp"

namespace backhaul::concerns {
namespace {

using pick::NamePaths;

syntax::NameSet names_of(const NamePaths& names) {
  syntax::NameSet set;
  for (const auto& item : names) set.insert(item.first);
  return set;
}

/// The names that the new lines of a Python file import with `from`, each with the path of its module, as far
/// as the import spells that.
NamePaths imports_from_modules(const textmerge::MergedFile& file, const std::string& path) {
  static const Pattern from(R"(^\s*from\s+(\.*)([\w.]+)\s+import\b)");
  const syntax::Pieces& lines = file.result.bare_lines();
  NamePaths imports;
  std::optional<Pattern::Groups> head;
  for (size_t line = 0; !file.added.empty() && line <= file.added.back(); ++line) {
    if (!file.result.is_import(line)) continue;
    if (contains(lines[line], "import ")) head = from.find(lines[line]);
    if (!head || !std::binary_search(file.added.begin(), file.added.end(), line)) continue;
    fs::path folder = (*head)[1].empty() ? "" : path;
    for (size_t dot = 0; dot < (*head)[1].size(); ++dot) folder = folder.parent_path();
    for (const auto& mention : file.result.mentions_in(line)) {
      if (file.result.role_of(mention) == syntax::Role::import && !mention.before.ends_with(" as "))
        imports.emplace(mention.name, folder / replace_all((*head)[2], ".", "/"));
    }
  }
  return imports;
}

/// Gathers what each file needs from the others, and then searches the trees once for each language.
class NameCheck {
public:
  NameCheck(const Reviewed& backport, std::vector<MissingName>& missing)
      : backport_(backport), missing_(missing) {}

  Concerns run() {
    for (const auto& file : backport_.files) {
      changed_.insert(file.source_path);
      if (file.is_changed() && file.language().is_code()) read(file, *backport_.read(file));
    }
    for (auto& item : languages_) {
      find_in_other_files(item.second);
      find_uses_of_removed(item.second.removed);
    }
    // Such a name can need both its definition, which says more, and the line that imports it.
    for (const auto& [file, unbound] : unbound_) report_unbound(*file, unbound);
    return concerns_;
  }

private:
  struct Names {
    NamePaths used;         ///< By new lines, each with the path of the first file that does.
    NamePaths removed;      ///< The definitions that the backport takes out, likewise.
    syntax::NameSet known;  ///< Those that the backport defines.
    syntax::NameSet from_own_package;
  };

  void read(const ReviewedFile& file, const textmerge::MergedFile& texts) {
    Names& names = languages_[&texts.language];
    for (const auto& name : textmerge::find_foreign_names(texts)) names.used.emplace(name, file.path);
    for (const size_t line : texts.added) {
      for (const auto& mention : texts.result.mentions_in(line)) {
        if (texts.result.defines(mention)) names.known.emplace(mention.name);
      }
    }
    syntax::NameSet removed;
    for (const size_t line : texts.removed) {
      for (const auto& mention : texts.target.mentions_in(line)) {
        if (texts.target.exports(mention)) removed.emplace(mention.name);
      }
    }
    // What the source's file still has was only moved or edited.
    for (const auto& mention : texts.source.mentions_of(removed)) removed.erase(std::string(mention.name));
    for (const auto& name : removed) names.removed.emplace(name, file.path);
    for (const auto& unbound : textmerge::find_unbound_names(texts)) unbound_.emplace_back(&file, unbound);
    if (!file.path.ends_with(".py")) return;
    for (const auto& [name, module] : imports_from_modules(texts, file.source_path)) {
      find_in_module(name, module, file.path);
      const std::string package = module.substr(0, module.find('/'));
      if (contains("/" + file.path, "/" + package + "/") ||
          backport_.objects.entry(backport_.source_tree, package))
        names.from_own_package.insert(name);
    }
  }

  /// A name that is imported from a module has to be in that very file.
  void find_in_module(const std::string& name, const std::string& module, const std::string& used_in) {
    for (const auto& other : backport_.search.differences()) {
      if (!other.before || !other.after || !other.path.ends_with(".py") || !contains(other.path, module))
        continue;
      const syntax::Language& language = syntax::language_of(other.path);
      const std::string found = language.module.captured(other.path);
      // One word alone could as well be a module of the standard library.
      if (found != module && !(contains(module, "/") && found.ends_with("/" + module))) continue;
      const std::string text = backport_.text(other.after);
      if (!Pattern(R"(import \*|\ndef __getattr__|\b)" + Pattern::escape(name) + R"(\b)").matches(text) &&
          !syntax::Code(backport_.text(other.before), language).mentions_of({name}).empty())
        report_defined_elsewhere(name, used_in, other.path);
    }
  }

  void find_in_other_files(Names& names) {
    std::erase_if(names.used, [&](const auto& item) { return names.known.contains(item.first); });
    if (names.used.empty()) return;
    // A module of the project's own may be generated, so that only its users show what it has.
    const auto imported_before = [&](const std::string& path, const syntax::Code& code,
                                     const syntax::Mention& mention) {
      return names.from_own_package.contains(mention.name) && !changed_.contains(path) &&
             code.role_of(mention) == syntax::Role::import;
    };
    const std::string& near = names.used.begin()->second;
    const NamePaths defined = backport_.search.on_source_alone(names_of(names.used), near);
    for (const auto& [name, path] : defined) report_defined_elsewhere(name, names.used[name], path);
    std::erase_if(names.from_own_package,
                  [&](const auto& name) { return !names.used.contains(name) || defined.contains(name); });
    for (const auto& [name, path] :
         backport_.search.on_source_alone(names.from_own_package, near, imported_before)) {
      report(name, names.used[name],
             fmt::format("{} now imports `{}`, which exists on {} (see {}) but nowhere on {}",
                         names.used[name], name, source_, path, target_));
    }
  }

  void find_uses_of_removed(const NamePaths& removed) {
    if (removed.empty()) return;
    for (const auto& [name, path] :
         backport_.search.used_by_result_alone(names_of(removed), removed.begin()->second)) {
      report(name, path,
             fmt::format("the change removes `{}` from {}, but {} still uses it on {}", name,
                         removed.at(name), path, target_));
    }
  }

  void report_defined_elsewhere(const std::string& name, const std::string& used_in,
                                const std::string& path) {
    missing_.push_back({name, used_in, path});
    report(name, used_in,
           fmt::format("{} now uses `{}`, which {} has in {} and {} does not", used_in, name, source_, path,
                       target_));
  }

  void report_unbound(const ReviewedFile& file, const textmerge::UnboundName& unbound) {
    const std::string& name = unbound.name;
    if (unbound.is_removed) {
      return report(name, file.path,
                    fmt::format("the change removes the {} of `{}`, which {} still uses on {}",
                                unbound.is_import ? "import" : "definition", name, file.path, target_));
    }
    missing_.push_back({name, file.path, file.source_path, false, unbound.scope});
    const std::string place = unbound.scope.empty() ? "that file defines or imports"
                                                    : syntax::quote_scope(unbound.scope) + " defines";
    report(name, file.path,
           fmt::format("{} now uses `{}`, which {} on {} but not on {}", file.path, name, place, source_,
                       target_));
  }

  void report(const std::string& name, const std::string& path, const std::string& detail) {
    if (reported_.insert(name).second) concerns_.push_back({ConcernKind::missing_name, path, detail});
  }

  const Reviewed& backport_;
  const std::string& source_ = backport_.context.source;
  const std::string& target_ = backport_.context.branch.name;
  std::vector<MissingName>& missing_;
  std::set<std::string> changed_;
  std::map<const syntax::Language*, Names> languages_;
  std::vector<std::pair<const ReviewedFile*, textmerge::UnboundName>> unbound_;
  syntax::NameSet reported_;
  Concerns concerns_;
};

}  // namespace

Concerns check_missing_name(const Reviewed& backport, std::vector<MissingName>& missing) {
  return NameCheck(backport, missing).run();
}

}  // namespace backhaul::concerns
