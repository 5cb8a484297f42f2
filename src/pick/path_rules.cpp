#include "pick/path_rules.hpp"

#include <fmt/format.h>

#include "pick/file_texts.hpp"
#include "pick/renames.hpp"
#include "textmerge/compare.hpp"
#include "textmerge/reshape.hpp"

namespace backhaul::pick {
namespace {

/// Restates a change as the rules have it, so that git's merge of the new sides does what the policy says.
class Restatement {
public:
  Restatement(const Context& context, const git::Sides& sides)
      : context_(context), objects_(context.repo.objects()), sides_(sides) {}

  Attempt merge(git::DirectoryRenames folders) {
    place_files();
    reshape_files();
    git::Merge merge = git::merge_trees(context_.repo, sides_, folders);
    // A rename on the target can carry an edit into a path that the change never named.
    for (const auto& change : objects_.diff(sides_.target, merge.tree)) {
      if (!decided_.contains(change.path)) decide(change.path);
    }
    std::erase_if(merge.conflicts,
                  [&](const git::Conflict& conflict) { return decided_.contains(conflict.path); });
    attempt_.tree = objects_.edit_tree(merge.tree, decided_);
    attempt_.conflicts = std::move(merge.conflicts);
    return std::move(attempt_);
  }

private:
  /// One file by its name on each side. They differ where the change or the target renamed it.
  struct Names {
    std::string base;
    std::string target;
    std::string source;
  };

  /// A policy may have thousands of rules, so each path is tried against them once.
  [[nodiscard]] const policy::PathRule* rule_for(const std::string& path) const {
    const auto [known, fresh] = rules_.try_emplace(path);
    if (fresh) known->second = context_.branch.rule_for(path);
    return known->second;
  }

  [[nodiscard]] bool has_rule(const std::string& path, policy::Rule rule) const {
    const policy::PathRule* found = rule_for(path);
    return found != nullptr && found->rule == rule;
  }

  [[nodiscard]] bool is_reshaped(const std::string& path) const {
    const auto& kept = context_.branch.keep_lines;
    return has_rule(path, policy::Rule::add_lines) || has_rule(path, policy::Rule::existing) ||
           std::any_of(kept.begin(), kept.end(),
                       [&](const auto& lines) { return lines.match.matches(path); });
  }

  void note(const std::string& path, Rule rule, const std::string& detail = "", const Strings& dropped = {}) {
    attempt_.resolutions.push_back({path, rule, false, detail, dropped});
  }

  /// Makes the edits that were gathered for the base and the source.
  void restate() {
    sides_.base = objects_.edit_tree(sides_.base, std::exchange(base_edits_, {}));
    sides_.source = objects_.edit_tree(sides_.source, std::exchange(source_edits_, {}));
  }

  /// Whether a path's content is settled without looking at what the change does to it.
  bool decide(const std::string& path) {
    git::Oid tree = sides_.target;
    if (has_rule(path, policy::Rule::skip)) {
      note(path, Rule::skip);
    } else if (has_rule(path, policy::Rule::sync)) {
      const git::Oid tip = context_.origin.fetch_branch(context_.source);
      tree = objects_.tree_of(tip);
      note(path, Rule::sync, fmt::format("as on {} at {}", context_.source, tip.brief()));
    } else if (any_matches(context_.regenerated, path)) {
      attempt_.held.push_back(path);
    } else {
      return false;
    }
    decided_[path] = objects_.leaf(tree, path);
    return true;
  }

  /// The rules for whole files: `skip`, `sync`, `move`, and holding back generated ones.
  void place_files() {
    std::map<std::string, git::FileChange> placed;
    for (const auto& change : objects_.diff(sides_.base, sides_.source)) {
      std::string path = change.path;
      if (has_rule(path, policy::Rule::move)) {
        path = rule_for(path)->moved(path);
        note(change.path, Rule::move, "to " + path);
        base_edits_[change.path] = source_edits_[change.path] = std::nullopt;
      }
      const auto [other, fresh] = placed.emplace(path, change);
      if (!fresh) join_halves(other->second, change, path);
    }
    git::Oids wanted;
    for (const auto& [path, change] : placed) {
      const bool decided = decide(path);
      const bool held = !attempt_.held.empty() && attempt_.held.back() == path;
      // A generator need not prune, and writes the file again if the target still wants it.
      if (held && !change.after) decided_[path] = std::nullopt;
      if (decided || path != change.path) source_edits_[path] = decided ? change.before : change.after;
      if (path != change.path) base_edits_[path] = change.before;
      if (decided && decided_[path] && decided_[path]->is_blob()) wanted.push_back(decided_[path]->id);
    }
    objects_.prefetch(wanted);
    restate();
  }

  /// Two files land on one path. That is sound only if the change is the very move that the rule undoes.
  static void join_halves(git::FileChange& first, const git::FileChange& second, const std::string& path) {
    if ((first.before && second.before) || (first.after && second.after)) {
      throw Error(ErrorKind::refused,
                  fmt::format("{} and {} would both land on {}", first.path, second.path, path),
                  "Narrow the `move` rule, or `skip` one of them.");
    }
    first = {first.path == path ? second.path : first.path, first.before ? first.before : second.before,
             first.after ? first.after : second.after};
  }

  /// The rules for parts of files: `add-lines`, `existing` and kept lines.
  void reshape_files() {
    auto changes = objects_.diff(sides_.base, sides_.source);
    const auto reshaped = [&](const git::FileChange& change) { return is_reshaped(change.path); };
    if (std::none_of(changes.begin(), changes.end(), reshaped)) return;
    objects_.prefetch(changes);
    Strings removed;
    for (const auto& change : changes) {
      if (!change.after) removed.push_back(change.path);
    }
    const Renames by_change = find_renames(context_.repo, sides_.base, sides_.source, removed);
    Renames old_names;
    for (const auto& [from, to] : by_change) old_names[to] = from;
    std::vector<Names> files;
    Strings in_base;
    for (const auto& change : changes) {
      if (!reshaped(change) || by_change.contains(change.path)) continue;
      in_base.push_back(old_names.contains(change.path) ? old_names[change.path] : change.path);
      files.push_back({in_base.back(), in_base.back(), change.path});
    }
    const Renames by_target = find_renames(context_.repo, sides_.base, sides_.target, in_base);
    for (auto& names : files) {
      if (const auto found = by_target.find(names.base); found != by_target.end())
        names.target = found->second;
      reshape(names);
    }
    restate();
  }

  void leave_out(const Names& names, const git::Conflict& file, Rule rule, const std::string& why) {
    note(names.source, rule, why, {describe_loss(objects_, file)});
    source_edits_[names.source] = std::nullopt;
    source_edits_[names.base] = file.base;
  }

  void reshape(const Names& names) {
    const git::Conflict file{names.source,
                             {},
                             objects_.leaf(sides_.base, names.base),
                             objects_.leaf(sides_.target, names.target),
                             objects_.leaf(sides_.source, names.source)};
    if (has_rule(file.path, policy::Rule::existing) && !file.target &&
        !objects_.leaf(sides_.target, names.source))
      return leave_out(names, file, Rule::existing, "the target lacks this file");
    if (has_rule(file.path, policy::Rule::add_lines) && file.target && !file.source)
      return leave_out(names, file, Rule::add_lines, "the target keeps this file");
    auto texts = read_texts(objects_, file);
    if (!texts) return;
    bool changed = false;
    const auto adopt = [&](textmerge::Restated restated, Rule rule) {
      if (restated.dropped.empty() &&
          (restated.base == texts->base || !textmerge::collide(texts->versions())))
        return;
      attempt_.resolutions.push_back(
          {.path = file.path, .rule = rule, .dropped = std::move(restated.dropped)});
      texts->base = std::move(restated.base);
      texts->source = std::move(restated.source);
      changed = true;
    };
    for (const auto& kept : context_.branch.keep_lines) {
      if (file.base && kept.match.matches(file.path))
        adopt(textmerge::keep_lines(texts->versions(), kept.pattern), Rule::keep_lines);
    }
    if (has_rule(file.path, policy::Rule::existing))
      adopt(textmerge::keep_existing(texts->versions(), file.path), Rule::existing);
    if (has_rule(file.path, policy::Rule::add_lines)) {
      textmerge::AddedLines added = textmerge::add_lines(texts->versions());
      note(file.path, Rule::add_lines, "", added.dropped);
      texts = {texts->target, texts->target, std::move(added.text)};
      changed = true;
    }
    if (!changed) return;
    const git::Entry source{file.source->mode, objects_.write_blob(texts->source)};
    const git::Entry base{file.base.value_or(*file.target).mode, objects_.write_blob(texts->base)};
    source_edits_[names.source] = source;
    base_edits_[names.base] = base;
  }

  const Context& context_;
  git::Objects& objects_;
  git::Sides sides_;
  git::Edits base_edits_;
  git::Edits source_edits_;
  git::Edits decided_;
  Attempt attempt_;
  mutable std::map<std::string, const policy::PathRule*> rules_;
};

}  // namespace

Attempt merge_by_rules(const Context& context, const git::Sides& sides, git::DirectoryRenames folders) {
  return Restatement(context, sides).merge(folders);
}

}  // namespace backhaul::pick
