#include "pick/rerere.hpp"

#include <fmt/format.h>

#include "git/conflict_markers.hpp"
#include "pick/file_texts.hpp"

namespace backhaul::pick {
namespace {

bool has_records(const git::Repository& repo, const fs::path& records) {
  const bool switched_off = repo.config().contains("rerere.enabled") && !repo.config_flag("rerere.enabled");
  return !switched_off && fs::is_directory(records) && !fs::is_empty(records);
}

/// A repository that holds nothing but some conflicts, since `git rerere` writes wherever it reads.
class RerereRepository {
public:
  RerereRepository(const git::Repository& repo, const git::Oid& marked_tree,
                   const std::vector<git::Conflict>& conflicts)
      : repo_(repo) {
    write_file(git_dir() / "HEAD", "ref: refs/heads/main\n");
    fs::create_directory(git_dir() / "refs");
    std::string index;
    for (const auto& conflict : conflicts) {
      // Records go by content alone, so any name will do.
      const std::string name = std::to_string(names_.size());
      names_[conflict.path] = name;
      write_file(file(conflict.path),
                 repo.objects().content(repo.objects().leaf(marked_tree, conflict.path)));
      index += fmt::format("100644 {} 2\t{}\n100644 {} 3\t{}\n", conflict.target->id.hex(), name,
                           conflict.source->id.hex(), name);
    }
    run({"update-index", "--index-info"}, index);
  }

  /// The first run names the conflicts. The second sees copies of the records with those names.
  void replay(const fs::path& records) const {
    const fs::path own = git_dir() / "rr-cache";
    run({"rerere"});
    const std::vector<fs::path> named(fs::directory_iterator(own), fs::directory_iterator{});
    for (const auto& folder : named) {
      fs::remove_all(folder);
      if (fs::is_directory(records / folder.filename())) fs::copy(records / folder.filename(), folder);
    }
    fs::remove(git_dir() / "MERGE_RR");
    run({"rerere"});
  }

  [[nodiscard]] fs::path file(const std::string& path) const { return scratch_.path() / names_.at(path); }

private:
  [[nodiscard]] fs::path git_dir() const { return scratch_.path() / "git"; }

  void run(const Strings& args, const std::string& input = "") const {
    git::Call call{.args = {"-c", "rerere.enabled=true", "-c", "rerere.autoUpdate=false"},
                   .input = input,
                   .env = {{"GIT_DIR", git_dir()},
                           {"GIT_COMMON_DIR", git_dir()},
                           {"GIT_OBJECT_DIRECTORY", repo_.objects_dir()}},
                   .work_tree = scratch_.path()};
    append(call.args, args);
    repo_.run(call);
  }

  const git::Repository& repo_;
  Scratch scratch_;
  std::map<std::string, std::string> names_;
};

}  // namespace

void replay_rerere(const Context& context, Attempt& attempt) {
  const git::Repository& repo = context.repo;
  const fs::path records = repo.common_dir() / "rr-cache";
  if (!has_records(repo, records)) return;
  git::Objects& objects = repo.objects();
  std::vector<git::Conflict> marked = attempt.conflicts;
  std::erase_if(marked, [&](const git::Conflict& conflict) {
    return !has({git::ConflictKind::content, git::ConflictKind::add_add}, conflict.kind) ||
           !read_texts(objects, conflict) ||
           !git::has_leftover_markers(conflict.path,
                                      objects.content(objects.leaf(attempt.tree, conflict.path)), {});
  });
  if (marked.empty()) return;
  const RerereRepository scratch(repo, attempt.tree, marked);
  scratch.replay(records);
  for (const auto& conflict : marked) {
    const std::string text = read_file(scratch.file(conflict.path));
    if (git::has_leftover_markers(conflict.path, text, {objects.content(conflict.target)})) continue;
    const git::Entry result{merged_mode(conflict), objects.write_blob(text)};
    if (context.quotes_unpublished &&
        context.quotes_unpublished(attempt.tree, objects.edit_tree(attempt.tree, {{conflict.path, result}})))
      continue;
    settle(objects, attempt, {{conflict.path, result}},
           {.path = conflict.path,
            .rule = Rule::rerere,
            .detail = "as it was settled before in this clone",
            .excerpts = compare_result(objects, conflict, result)});
  }
}

}  // namespace backhaul::pick
