#include "repair/change_details.hpp"

#include <fmt/format.h>

#include "report/escape.hpp"
#include "syntax/language.hpp"

namespace backhaul::repair {
namespace {

/// What one commit does to one file.
struct FileEdit {
  git::Oid before;  ///< The trees.
  git::Oid after;
  char status = 'M';  ///< As `git diff --name-status` has it.
  std::string old_path;
  std::string path;
};

/// `git diff-tree` with renames, whatever the user's settings are.
std::string diff_trees(const git::Repository& repo, const git::Oid& before, const git::Oid& after,
                       const Strings& options, const Strings& paths = {}) {
  Strings args{"diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv"};
  append(args, options);
  append(args, {before.hex(), after.hex(), "--"});
  append(args, paths);
  return repo.run({args});
}

std::vector<FileEdit> edits_of(const git::Repository& repo, const git::Commit& commit) {
  const git::Oid before = repo.objects().parent_tree(commit);
  const Strings fields = split(diff_trees(repo, before, commit.tree, {"--name-status", "-z"}), '\0');
  std::vector<FileEdit> edits;
  for (size_t i = 0; i < fields.size();) {
    FileEdit edit{before, commit.tree, fields[i++].at(0)};
    edit.old_path = fields.at(i++);
    edit.path = edit.status == 'R' ? fields.at(i++) : edit.old_path;
    edits.push_back(edit);
  }
  return edits;
}

std::string describe_edit(const git::Repository& repo, const FileEdit& edit) {
  if (edit.status == 'D') {
    const std::string text = repo.objects().content(repo.objects().leaf(edit.before, edit.path));
    return fmt::format("It deletes {} ({}).\n\n", report::md_code(edit.path),
                       counted(split_lines(text).size(), "line"));
  }
  static const Pattern long_line("(?m)^(.{300}).+$");
  const std::string patch = diff_trees(repo, edit.before, edit.after, {"-p"}, {edit.old_path, edit.path});
  return report::md_block(long_line.replace(patch, "\\1 [...]"), "diff", max_brief_bytes);
}

}  // namespace

void add_change(Sections& sections, const pick::Context& context, const Situation& situation,
                const git::Oids& commits) {
  const git::Objects& objects = context.repo.objects();
  add_section(sections, "## The change", commits, &git::Oid::brief, [&](const git::Oid& id) {
    return fmt::format("Commit {}:\n\n{}\n", id.hex(),
                       report::md_block(objects.commit(id).message, "text", 4000));
  });
  if (commits.size() < situation.sources.size()) {
    sections.push_back({fmt::format(
        "This is commit {} of {} in the backport. The earlier ones are applied. The later ones follow by "
        "themselves, so do not bring them now.\n",
        situation.sources.size() - situation.work.remaining.size() + 1, situation.sources.size())});
  }
  std::vector<FileEdit> fix;
  std::vector<FileEdit> others;
  for (const auto& id : commits) {
    for (const auto& edit : edits_of(context.repo, objects.commit(id))) {
      if (any_matches(context.regenerated, edit.path)) continue;
      (syntax::is_test_file(edit.path) || syntax::is_documentation(edit.path) ? others : fix).push_back(edit);
    }
  }
  std::set<std::string> conflicting;
  for (const auto& conflict : situation.work.conflicts) conflicting.insert(conflict.path);
  const auto add = [&](const std::string& opening, std::vector<FileEdit> edits, Claim claim) {
    // The last are the first to be left out.
    std::ranges::stable_sort(edits, std::greater(), [&](const FileEdit& edit) {
      return std::tuple(conflicting.contains(edit.path) || conflicting.contains(edit.old_path),
                        syntax::language_of(edit.path).is_code(), edit.status == 'M');
    });
    add_section(
        sections, opening, edits, &FileEdit::path,
        [&](const FileEdit& edit) { return describe_edit(context.repo, edit); }, claim);
  };
  add("Its diff on the source:", fix, {.weight = 12});
  add("Its tests and documentation:", others, {.weight = 2});
}

}  // namespace backhaul::repair
