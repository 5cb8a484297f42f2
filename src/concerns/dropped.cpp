#include <fmt/format.h>

#include "concerns/checks.hpp"
#include "git/attributes.hpp"
#include "textmerge/compare.hpp"

namespace backhaul::concerns {
namespace {

/// Who had the last word on a file. The more they saw of it, the more they may leave out unremarked.
struct Editor {
  enum class Kind { git, merge_driver, repair, person, path_rule, exempt };
  Kind kind = Kind::git;
  std::string name = "the backport";
};

using Editors = std::map<std::string, Editor>;

/// git calls a driver only for a file that both sides changed.
Editors merge_drivers(const Reviewed& backport) {
  const auto& config = backport.context.repo.config();
  const auto is_driver = [](const auto& item) {
    return item.first.starts_with("merge.") && item.first.ends_with(".driver");
  };
  Strings paths;
  for (const auto& file : backport.files) {
    if (file.target && file.source && file.target != file.base) paths.push_back(file.path);
  }
  if (paths.empty() || std::ranges::none_of(config, is_driver)) return {};
  auto drivers =
      git::Attributes(backport.context.repo, backport.target_tree, paths, false).values("merge", paths);
  const std::string fallback = config.contains("merge.default") ? config.at("merge.default") : "";
  Editors editors;
  for (const auto& path : paths) {
    const std::string& driver = drivers.try_emplace(path, fallback).first->second;
    if (config.contains("merge." + driver + ".driver"))
      editors[path] = {Editor::Kind::merge_driver, fmt::format("the merge driver `{}`", driver)};
  }
  return editors;
}

/// By path. The empty path stands for all other files, which whoever settles a conflict can edit too.
Editors editors_of(const Reviewed& backport) {
  Editors editors = merge_drivers(backport);
  for (const auto& resolution : backport.composition.resolutions) {
    const Rule rule = resolution.rule;
    if (rule == Rule::sync || rule == Rule::already_picked) {
      editors[resolution.path].kind = Editor::Kind::exempt;
    } else if (rule == Rule::repair) {
      editors[resolution.path] = {Editor::Kind::repair, "the repair"};
    } else if (resolution.needs_review) {
      editors[""].kind = editors[resolution.path].kind = Editor::Kind::person;
    } else if (rule == Rule::skip || !resolution.dropped.empty()) {
      editors[resolution.path] = {Editor::Kind::path_rule,
                                  fmt::format("the path rule `{}`", rule_name(rule))};
    }
  }
  // Their generators decide what is in them.
  for (const auto& path : backport.composition.held) editors[path].kind = Editor::Kind::exempt;
  return editors;
}

const Editor& editor_of(const ReviewedFile& file, Editors& editors) {
  return editors[editors.contains(file.path)          ? file.path
                 : editors.contains(file.source_path) ? file.source_path
                                                      : ""];
}

Substance substance_of_path(const std::string& path) {
  if (syntax::is_documentation(path)) return Substance::text;
  return syntax::is_test_file(path) ? Substance::tests : Substance::code;
}

/// One file's share of the change, and what became of it.
struct Share {
  const ReviewedFile* file = nullptr;
  Substance meant = Substance::white_space;
  Substance kept = Substance::white_space;
  textmerge::Loss loss;
};

/// `elsewhere` has the lines that the backport adds to files which the change does not name.
Share share_of(const Reviewed& backport, const ReviewedFile& file, const Editor& editor,
               std::string_view elsewhere) {
  const auto texts = backport.read(file);
  // A binary file, a link or a mode has no lines to go by.
  const auto weigh = [&](bool differs, const syntax::Code& before, const syntax::Code& after) {
    return differs && before.text == after.text ? substance_of_path(file.path)
                                                : substance_of(file.path, before, after);
  };
  Share share{&file, weigh(file.base != file.source, texts->base, texts->source),
              weigh(file.is_changed(), texts->target, texts->result)};
  if (editor.kind != Editor::Kind::exempt && file.result != file.source) {
    share.loss = textmerge::find_loss({texts->base.text, texts->target.text, texts->source.text},
                                      texts->result.text, elsewhere);
    const auto is_its_new_home = [&](const ReviewedFile& other) {
      return !other.target && other.result == file.source;
    };
    if (texts->base.text == texts->source.text && !file.is_changed() &&
        (!file.source || std::ranges::none_of(backport.files, is_its_new_home)))
      share.loss = {
          .is_any = true, .applies = file.target == file.base, .is_disputed = file.target.has_value()};
  }
  if (!share.loss.is_any) share.kept = std::max(share.kept, share.meant);
  return share;
}

/// Whether what a file lost is worth a look, although other files keep the substance of the change, whose
/// weightiest part is `most`. Lines that the branch has no use for are never that.
bool is_remarkable(const Share& share, Editor::Kind editor, Substance most) {
  const textmerge::Loss& loss = share.loss;
  const bool is_whole = share.kept < share.meant;
  if (editor == Editor::Kind::merge_driver) return true;
  if (editor == Editor::Kind::path_rule) return false;
  if (editor != Editor::Kind::repair) return is_whole && loss.applies && share.meant == most;
  // The harm that a repair does to tests has a check of its own.
  if (share.meant == Substance::tests) return false;
  return is_whole ? loss.applies || (loss.is_disputed && share.meant == most) : loss.is_most;
}

/// A definition that the backport adds and never uses, since a path rule left out the lines that do.
Concerns unused_definition(const Reviewed& backport, Editors& editors) {
  pick::NamePaths unused;
  syntax::NameSet used;
  for (const auto& file : backport.files) {
    if (!file.is_changed() || !file.language().is_code() || syntax::is_documentation(file.path)) continue;
    const auto texts = backport.read(file);
    syntax::NameSet defined;
    for (const size_t line : texts->added) {
      for (const auto& mention : texts->result.mentions_in(line))
        (texts->result.exports(mention) ? defined : used).emplace(mention.name);
    }
    for (const auto& mention : texts->target.mentions_of(defined)) used.emplace(mention.name);
    for (const auto& name : defined) unused.emplace(name, file.path);
  }
  syntax::NameSet names;
  for (const auto& item : unused) {
    if (!used.contains(item.first)) names.insert(item.first);
  }
  for (const auto& file : backport.files) {
    // A library's function is of use without the tests, or the skipped package, that call it.
    const Editor& editor = editor_of(file, editors);
    if (names.empty() || editor.kind != Editor::Kind::path_rule || editor.name.ends_with("`skip`")) continue;
    const auto texts = backport.read(file);
    for (const auto& mention : texts->source.mentions_of(names)) {
      if (texts->source.defines(mention) || contains(texts->base.text, mention.name) ||
          substance_of_path(file.path) < substance_of_path(unused.find(mention.name)->second))
        continue;
      return {
          {ConcernKind::dropped, file.source_path,
           fmt::format("{} left out the lines of {} that use `{}`, so the backport adds it and never uses it",
                       editor.name, file.source_path, mention.name)}};
    }
  }
  return {};
}

}  // namespace

Substance substance_of(const std::string& path, const syntax::Code& before, const syntax::Code& after) {
  const auto squeezed = [](std::string text) {
    std::erase_if(text, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    return text;
  };
  if (squeezed(before.text) == squeezed(after.text)) return Substance::white_space;
  const bool only_comments =
      squeezed(syntax::concat(before.lines())) == squeezed(syntax::concat(after.lines()));
  return only_comments ? Substance::text : substance_of_path(path);
}

Concerns check_dropped(const Reviewed& backport) {
  Editors editors = editors_of(backport);
  const bool is_empty = backport.result_tree == backport.target_tree && backport.composition.held.empty();
  // Left to itself, git drops nothing: if it changes no file, the target has the change.
  const auto is_by_git = [](const ReviewedFile& file) {
    return file.is_changed() || file.result == file.source;
  };
  if (editors.empty() && (is_empty || std::ranges::all_of(backport.files, is_by_git))) return {};

  std::string elsewhere;
  for (const auto& file : backport.files) {
    if (file.base != file.source) continue;
    const auto texts = backport.read(file);
    const auto lines = split_lines(texts->result.text);
    for (const size_t line : texts->added) elsewhere.append(trim(lines[line])).push_back('\n');
  }
  std::vector<Share> shares;
  Substance most = Substance::white_space;
  Substance kept = Substance::white_space;
  for (const auto& file : backport.files) {
    shares.push_back(share_of(backport, file, editor_of(file, editors), elsewhere));
    most = std::max(most, shares.back().meant);
    kept = std::max(kept, shares.back().kept);
  }

  Concerns concerns;
  for (const auto& share : shares) {
    const Editor& editor = editor_of(*share.file, editors);
    // If the rules leave nothing at all, the result says so.
    if (!share.loss.is_any || (is_empty && editor.kind == Editor::Kind::path_rule)) continue;
    const bool loses_substance = kept < most && share.meant == most && concerns.empty();
    if (!loses_substance && !is_remarkable(share, editor.kind, most)) continue;
    const std::string& path = share.file->source_path;
    std::string detail = fmt::format("{} left out {} change to {}", editor.name,
                                     share.kept < share.meant ? "the" : "a part of the", path);
    if (loses_substance && !is_empty) {
      detail += kept == Substance::tests  ? ", and what remains changes only tests"
                : kept == Substance::text ? ", and what remains changes only comments and documentation"
                                          : ", and what remains changes only white space";
    }
    concerns.push_back({ConcernKind::dropped, path, detail});
  }
  return concerns.empty() ? unused_definition(backport, editors) : concerns;
}

}  // namespace backhaul::concerns
