#include "git/bundle.hpp"

#include <fmt/format.h>

#include "git/lfs.hpp"

namespace backhaul::git {

void write_bundle(const Repository& repo, const Oids& trees, const fs::path& file) {
  // `git bundle create` takes only refs, which would have to be made in the user's clone.
  std::string header = "# v2 git bundle\n";
  std::string commits;
  for (const auto& tree : trees) {
    if (repo.promisor()) repo.objects().prefetch(repo.objects().diff(Objects::empty_tree(), tree));
    export_lfs_objects(repo, tree, file.string() + ".lfs");
    const Oid commit = repo.objects().write_carrier(tree, {}, "backhaul hand-off");
    header += fmt::format("{} refs/heads/tree-{}\n", commit.hex(), tree.hex());
    commits += commit.hex() + "\n";
  }
  write_file(file, header + "\n" + repo.run({{"pack-objects", "--revs", "--stdout", "--quiet"}, commits}));
}

void read_bundle(const Repository& repo, const fs::path& file) {
  repo.run({{"bundle", "unbundle", fs::absolute(file)}});
  import_lfs_objects(repo, file.string() + ".lfs");
}

}  // namespace backhaul::git
