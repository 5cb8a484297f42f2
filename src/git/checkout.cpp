#include "git/checkout.hpp"

namespace backhaul::git {

Checkout::Checkout(const Repository& repo, const Oid& commit, const Environment& environment) : repo_(repo) {
  repo.progress().tick("checking out the result");
  Repository::create(path(), environment);
  fs::copy_file(path() / ".git/config", side() / "file-system");
  write_file(path() / ".git/objects/info/alternates", repo.objects_dir().string() + "\n");
  if (repo.is_shallow()) fs::copy_file(repo.common_dir() / "shallow", path() / ".git/shallow");
  own_.emplace(path(), without_repository(environment), repo.progress());
  // Version tools such as setuptools-scm read tags.
  const std::string tags =
      repo.run({{"for-each-ref", "--format=create %(refname) %(objectname)", "refs/tags/"}});
  if (!tags.empty()) own_->run({{"update-ref", "--stdin"}, tags});
  reset(commit);
  repo.progress().tick("");
}

std::string Checkout::run_here(const Strings& args) const {
  Call call{.env = {{"GIT_INDEX_FILE", side() / "index"}}, .work_tree = path(), .may_prompt = true};
  for (const char* setting : {"core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false",
                              "core.untrackedCache=false", "core.ignoreStat=false", "core.safecrlf=false",
                              "submodule.recurse=false", "checkout.workers=0"}) {
    append(call.args, {"-c", setting});
  }
  // The clone's settings describe the clone's file system. `git init` wrote down where this one differs.
  append(call.args, {"-c", "core.symlinks=true", "-c", "core.ignoreCase=false", "-c",
                     "include.path=" + (side() / "file-system").string()});
  append(call.args, args);
  return repo_.run(call);
}

Oid Checkout::snapshot(const Strings& forced) const {
  static_cast<void>(run_here({"add", "--all"}));
  Oid tree(trim(run_here({"write-tree"})));
  Strings ignored;
  for (const auto& name : forced) {
    if (fs::exists(fs::symlink_status(path() / name)) && !repo_.objects().entry(tree, name))
      ignored.push_back(name);
  }
  if (ignored.empty()) return tree;
  Strings add{"--literal-pathspecs", "add", "--force", "--"};
  append(add, ignored);
  static_cast<void>(run_here(add));
  return Oid(trim(run_here({"write-tree"})));
}

void Checkout::reset(const Oid& commit) {
  static_cast<void>(run_here({"read-tree", "--reset", "-u", commit.hex()}));
  fs::copy_file(side() / "index", path() / ".git/index", fs::copy_options::overwrite_existing);
  own_->run({{"update-ref", "--no-deref", "HEAD", commit.hex()}});
}

}  // namespace backhaul::git
