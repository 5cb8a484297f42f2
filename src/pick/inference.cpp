#include "pick/inference.hpp"

#include <fmt/format.h>

#include "git/attributes.hpp"
#include "pick/file_texts.hpp"
#include "pick/path_rules.hpp"
#include "pick/surroundings.hpp"
#include "textmerge/compare.hpp"

namespace backhaul::pick {
namespace {

class FileMerger {
public:
  FileMerger(const Context& context, const git::Commit& commit, const git::Oid& onto, Attempt& attempt)
      : context_(context),
        objects_(context.repo.objects()),
        surroundings_(context, commit, onto),
        attempt_(attempt),
        several_(attempt.conflicts.size() > 1) {}

  void try_to_settle(const git::Conflict& conflict) {
    if (conflict.kind == git::ConflictKind::content) {
      const auto texts = read_texts(objects_, conflict);
      if (texts && !merge_in_place(conflict, *texts))
        merge_elsewhere(conflict, textmerge::missing_blocks(texts->versions()));
    } else if (conflict.kind == git::ConflictKind::binary) {
      merge_as_text(conflict);
    } else if (conflict.kind == git::ConflictKind::modify_delete && conflict.source) {
      merge_elsewhere(conflict, read_text(objects_, conflict.base).value_or(""));
    } else if (conflict.kind == git::ConflictKind::modify_delete) {
      remove_older_form(conflict);
    }
  }

private:
  void note_doubt(const git::Conflict& conflict, const std::string& reason) {
    for (auto& open : attempt_.conflicts) {
      if (open.path == conflict.path) open.note = "not merged, because " + reason;
    }
  }

  /// `path` is the target's name for the file.
  textmerge::Inference infer(const git::Conflict& conflict, const std::string& path, const FileTexts& texts) {
    const auto check_names = [&](const syntax::NameSet& names) {
      return surroundings_.check_names(path, names);
    };
    const auto at_merge_base = [&] { return read_text(objects_, surroundings_.at_merge_base(path)); };
    textmerge::Inference inference =
        textmerge::infer(texts.versions(), {path, at_merge_base, check_names, several_});
    if (inference.doubted) note_doubt(conflict, inference.refusal);
    return inference;
  }

  void accept(const git::Conflict& conflict, const textmerge::Inference& inference, Rule rule) {
    const git::Entry merged{merged_mode(conflict), objects_.write_blob(inference.merged.value())};
    settle(
        objects_, attempt_, {{conflict.path, merged}},
        {.path = conflict.path, .rule = rule, .excerpts = inference.resolved, .text_rules = inference.rules});
  }

  bool merge_in_place(const git::Conflict& conflict, const FileTexts& texts) {
    const textmerge::Inference inference = infer(conflict, conflict.path, texts);
    if (!inference.merged) return false;
    if (const auto copy = surroundings_.second_copy(conflict.path, texts.base, texts.source)) {
      note_doubt(conflict,
                 fmt::format("the target has the same code in {} too, and the edit may belong there", *copy));
      return true;
    }
    accept(conflict, inference, Rule::text_merge);
    return true;
  }

  [[nodiscard]] std::string merge_attribute(const std::string& path) const {
    return git::Attributes(context_.repo, attempt_.tree, {path}, false).values("merge", {path})[path];
  }

  /// `merge=binary` makes git give up on a text file without looking. `binary` and `-merge` say more: that
  /// it has no sound merge.
  void merge_as_text(const git::Conflict& conflict) {
    const auto texts = read_texts(objects_, conflict);
    if (!conflict.base || !texts || textmerge::collide(texts->versions())) return;
    if (merge_attribute(conflict.path) != "binary") return;
    const textmerge::Inference inference = infer(conflict, conflict.path, *texts);
    if (inference.merged) accept(conflict, inference, Rule::as_text);
  }

  /// Whether inference may write to a file that the change does not name.
  [[nodiscard]] bool may_edit(const std::string& path) const {
    const policy::PathRule* rule = context_.branch.rule_for(path);
    const auto& kept = context_.branch.keep_lines;
    return (rule == nullptr || rule->rule == policy::Rule::existing) &&
           std::none_of(kept.begin(), kept.end(),
                        [&](const auto& lines) { return lines.match.matches(path); }) &&
           !any_matches(context_.regenerated, path) &&
           std::none_of(attempt_.conflicts.begin(), attempt_.conflicts.end(),
                        [&](const git::Conflict& open) { return open.path == path; });
  }

  /// Makes the file's change where the target keeps `code`, the part that the change edits.
  void merge_elsewhere(const git::Conflict& conflict, const std::string& code) {
    const auto home = surroundings_.file_with_code(conflict.path, code);
    if (!home || !may_edit(*home) || conflict.base->mode != conflict.source->mode) return;
    if (!has(Strings{"", "set", "text", "binary"}, merge_attribute(*home))) return;
    const git::Conflict file{*home, {}, conflict.base, objects_.leaf(attempt_.tree, *home), conflict.source};
    const auto texts = read_texts(objects_, file);
    if (!texts || !textmerge::is_anchored(texts->versions())) return;
    const textmerge::Inference inference = infer(conflict, *home, *texts);
    if (!inference.merged) return;
    settle(objects_, attempt_,
           {{conflict.path, conflict.target},
            {*home, git::Entry{file.target->mode, objects_.write_blob(*inference.merged)}}},
           {.path = *home,
            .rule = Rule::moved_file,
            .detail = "the source has this code in " + conflict.path,
            .excerpts = inference.resolved});
  }

  /// The change removes a file that only the source had edited since the branches parted.
  void remove_older_form(const git::Conflict& conflict) {
    if (!conflict.target || surroundings_.at_merge_base(conflict.path) != conflict.target) return;
    settle(objects_, attempt_, {{conflict.path, std::nullopt}},
           {.path = conflict.path,
            .rule = Rule::older_form,
            .detail = "the target has not changed it since it branched off, so it was deleted"});
  }

  const Context& context_;
  git::Objects& objects_;
  Surroundings surroundings_;
  Attempt& attempt_;
  bool several_;
};

/// Where the file of a conflict over its location was added, before git moved it.
std::string place_before_move(const git::Objects& objects, const git::Sides& sides,
                              const git::Conflict& conflict) {
  const std::string name = "/" + fs::path(conflict.path).filename().string();
  const auto& entry = conflict.source ? conflict.source : conflict.target;
  for (const auto& change : objects.diff(sides.base, conflict.source ? sides.source : sides.target)) {
    if (!change.before && change.after == entry && change.path.ends_with(name)) return change.path;
  }
  return conflict.path;
}

}  // namespace

bool is_filed_under_release(const std::string& from, const std::string& to) {
  static const Pattern release(
      R"((?i)(?:^|[^a-z\d])v?\d+[._-]\d|^\d+$|^(?:(?:un)?released|upcoming|archived?)$)");
  const auto has_own_release = [](const std::string& path, const std::string& other) {
    return std::ranges::any_of(split(fs::path(path).parent_path().string(), '/'),
                               [&](const std::string& folder) {
                                 return release.matches(folder) && !has(split(other, '/'), folder);
                               });
  };
  return has_own_release(from, to) || has_own_release(to, from);
}

void follow_folders(const Context& context, const git::Sides& sides, Attempt& attempt) {
  std::vector<git::Conflict> asked = attempt.conflicts;
  std::erase_if(
      asked, [](const git::Conflict& conflict) { return conflict.kind != git::ConflictKind::file_location; });
  if (asked.empty()) return;
  for (auto& conflict : attempt.conflicts) {
    if (conflict.kind != git::ConflictKind::file_location) continue;
    const std::string from = place_before_move(context.repo.objects(), sides, conflict);
    if (!is_filed_under_release(from, conflict.path)) continue;
    conflict.note =
        fmt::format("not moved here from {}, because the folders stand for different releases", from);
    return;
  }
  attempt = merge_by_rules(context, sides, git::DirectoryRenames::follow);
  for (const auto& conflict : asked) {
    attempt.resolutions.push_back({.path = conflict.path,
                                   .rule = Rule::moved_folder,
                                   .needs_review = true,
                                   .detail = conflict.source
                                                 ? "the source has its folder under another name"
                                                 : "it follows a folder that the change renames"});
  }
}

void infer_conflicts(const Context& context, const git::Commit& commit, const git::Oid& onto,
                     Attempt& attempt, const std::function<void()>& tick) {
  FileMerger merger(context, commit, onto, attempt);
  // Settling one takes it off the list.
  const std::vector<git::Conflict> conflicts = attempt.conflicts;
  for (const auto& conflict : conflicts) {
    tick();
    merger.try_to_settle(conflict);
  }
}

}  // namespace backhaul::pick
