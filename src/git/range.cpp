#include "git/range.hpp"

#include <fmt/format.h>

namespace backhaul::git {

Oids commits_between(const Repository& repo, const Oid& last, const Oids& known) {
  Call walk{{"rev-list", last.hex()}};
  for (const auto& id : known) walk.args.push_back("^" + id.hex());
  return repo.run_for_ids(walk);
}

Oids first_parent_range(const Repository& repo, const Oid& base, const Oid& last) {
  return repo.run_for_ids({{"rev-list", "--first-parent", "--reverse", last.hex(), "^" + base.hex()}});
}

void fetch_range(const Repository& repo, Origin& origin, const Oid& last, const Oids& known) {
  for (long depth = 256; repo.is_shallow(); depth *= 16) {
    const std::set<Oid> boundary = repo.shallow_boundary();
    Oids cut_off;
    for (const auto& id : commits_between(repo, last, known)) {
      if (!boundary.contains(id)) continue;
      for (const auto& parent : repo.objects().commit(id).parents) {
        if (!repo.objects().has(parent)) add_once(cut_off, id);
      }
    }
    if (cut_off.empty()) return;
    if (!origin.is_online() || depth > INT32_MAX) {
      throw Error(ErrorKind::git, "this shallow clone lacks the history before " + cut_off[0].brief(),
                  "Run `git fetch --unshallow`, or run without --local.");
    }
    append(cut_off, known);
    origin.fetch(cut_off, static_cast<int>(depth));
  }
}

}  // namespace backhaul::git
