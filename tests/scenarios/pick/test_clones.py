"""Every kind of clone works, and the user's own work is never touched."""

import shutil

import pytest

from support import executable, faults, submodule
from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"}), "src/code.txt": text({3: "fixed"}, "code")}
CLONES = {
    "full": (),
    "depth 1": ("--depth=1",),
    "single branch": ("--single-branch",),
    "blobless": ("--filter=blob:none",),
    "treeless": ("--filter=tree:0",),
    "sparse": ("--sparse", "--filter=blob:none", "--depth=1"),
    "bare": ("--bare",),
    "mirror": ("--mirror",),
    "no checkout": ("--no-checkout",),
    "on the target": ("--branch=rel", "--depth=1"),
    "other remote name": ("--origin=upstream",),
    "many files": ("--config=feature.manyFiles=true", "--config=core.splitIndex=true"),
}
STEPS = {"verify": [{"name": "test", "run": "grep -q fixed src/code.txt && test -f docs/guide.txt"}]}


@pytest.fixture
def project(project):
    start(project, {"src/code.txt": text(name="code"), "docs/guide.txt": "guide\n"}, STEPS)
    project.commit("rel", {"src/code.txt": text({25: "rel"}, "code")})
    return project


def assert_backported(project, run):
    assert run.result["status"] == "clean"
    assert [step["status"] for step in run.result["steps"]] == ["passed"]
    [backport] = project.open_pulls("rel")
    assert project.show(backport.head).parents == [project.rev("rel")]
    assert project.read(backport.head, "src/code.txt") == text({3: "fixed", 25: "rel"}, "code")


@pytest.mark.parametrize("stale", [False, True], ids=["fresh", "stale"])
@pytest.mark.parametrize("kind", CLONES)
def test_works_in(project, backhaul, kind, stale):
    clone = project.clone(*CLONES[kind]) if stale else None
    project.commit("rel", {"notes.txt": "newer\n"})
    fix = project.merged_pull(FIX, labels=["backport rel"])
    clone = clone or project.clone(*CLONES[kind])
    shallow, branches = clone.git("rev-parse", "--is-shallow-repository"), clone.branches()

    assert_backported(project, backhaul(clone, "pick", fix.number))
    assert clone.git("rev-parse", "--is-shallow-repository") == shallow
    assert clone.branches().items() >= branches.items()
    clone.git("fsck", "--connectivity-only")


def test_works_in_a_linked_worktree(project, backhaul):
    clone = project.clone()
    linked = clone.worktree()
    before = clone.snapshot(), linked.snapshot()

    assert_backported(project, backhaul(linked, "pick", project.merged_pull(FIX).number, "--to", "rel"))
    assert (clone.snapshot(), linked.snapshot()) == before


def test_works_from_a_subdirectory_and_from_elsewhere(project, backhaul, tmp_path):
    fix, clone = project.merged_pull(FIX), project.clone()

    assert_backported(project, backhaul(clone.path / "src", "pick", fix.number, "--to", "rel"))
    assert backhaul(tmp_path, "pick", fix.number, "--to", "rel", "-C", clone).result["status"] == "open"


def test_leaves_unfinished_work_alone(project, backhaul):
    clone = project.clone("--branch=rel")
    clone.git("commit", "--allow-empty", "-m", "Not pushed")
    (clone.path / "a.txt").write_text("staged\n")
    clone.git("add", "a.txt")
    (clone.path / "b.txt").write_text("edited\n")
    (clone.path / "untracked.txt").write_text("new\n")
    before = clone.snapshot()

    assert_backported(project, backhaul(clone, "pick", project.merged_pull(FIX).number, "--to", "rel"))
    assert clone.snapshot() == before


def test_local_never_overwrites_a_branch_that_a_person_worked_on(repo, backhaul):
    start(repo)
    repo.commit("main", {"b.txt": "fixed\n"}, "Fix b (#1)")
    backhaul(repo, "pick", 1, "--to", "rel", "--local")
    theirs = repo.commit("backport-1-to-rel", {"c.txt": "by hand\n"}, "Adapt", author="maintainer")
    repo.commit("rel", {"notes.txt": "newer\n"})
    backhaul(repo, "pick", 1, "--to", "rel", "--local", code=1)

    assert repo.rev("backport-1-to-rel") == theirs


def test_local_never_moves_the_branch_that_is_checked_out(repo, backhaul):
    start(repo)
    repo.commit("main", {"b.txt": "fixed\n"}, "Fix b (#1)")
    clone = repo.clone()
    backhaul(clone, "pick", 1, "--to", "rel", "--local")
    clone.git("switch", "backport-1-to-rel")
    repo.commit("rel", {"notes.txt": "newer\n"})
    clone.git("fetch")
    before = clone.snapshot()
    backhaul(clone, "pick", 1, "--to", "rel", "--local", code=1)

    assert clone.snapshot() == before


def test_a_checked_out_submodule_does_not_leak_in(repo, backhaul):
    start(repo, {"sub": submodule("1" * 40)}, {"verify": [{"name": "test", "run": "true"}]})
    repo.commit("rel", {"sub": submodule("2" * 40)})
    fix, clone = repo.commit("main", {"b.txt": "fixed\n"}), repo.clone()
    result = backhaul(clone, "pick", fix, "--to", "rel", "--local").result

    assert clone.changed("origin/rel", result["head"]) == ["b.txt"]


def test_a_shallow_clone_fetches_no_old_history_and_no_other_branch(project, backhaul):
    old = [project.commit(branch, {"old.txt": branch}) for branch in ("main", "rel")]
    for step in range(12):
        project.commit(("main", "rel")[step % 2], {"old.txt": f"{step}\n"})
    other = project.commit("other", {"other.txt": "x\n"})
    fix, clone = project.merged_pull(FIX), project.clone("--depth=1")

    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel"))
    assert [clone.find(commit) for commit in (*old, other)] == [None] * 3


def test_a_failed_fetch_is_not_called_a_missing_branch(github, project, backhaul):
    fix, clone = project.merged_pull(FIX), project.clone("--depth=1")
    github.inject(faults.status(500), path="/info/refs|/git-upload-pack", times=None)

    assert "500" in backhaul(clone, "pick", fix.number, "--to", "rel", code=3).error["message"]
    github.injections.clear()
    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel"))


@pytest.mark.parametrize("credentials", ["header", "helper", None])
def test_authenticates_git(github, project, backhaul, credentials):
    fix, clone = project.merged_pull(FIX), project.clone("--filter=blob:none", credentials=credentials)

    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel"))


@pytest.mark.parametrize("credentials", ["header", "helper"])
def test_pushes_with_the_users_own_credentials(github, project, backhaul, credentials):
    project.set_policy({})
    fix = project.merged_pull({".github/workflows/ci.yml": "on: push\n"})
    token = github.add_token("maintainer", workflows=False)
    run = backhaul(project.clone(credentials=credentials), "pick", fix.number, "--to", "rel", token=token)

    assert run.result["status"] == "clean"


def test_follows_instead_of(project, backhaul):
    fix, clone = project.merged_pull(FIX), project.clone()
    clone.git("config", f"url.{project.github.url}/.insteadOf", "hub:")
    clone.git("remote", "set-url", "origin", "hub:example/widget.git")

    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel"))


@pytest.mark.parametrize(
    "url", ["git@127.0.0.1:example/widget.git", "ssh://git@127.0.0.1:2222/example/widget"]
)
def test_an_ssh_remote_goes_through_the_users_ssh_command(github, project, backhaul, tmp_path, url):
    ssh = tmp_path / "ssh"  # Connects to nothing: it serves the repository from disk.
    ssh.write_text(f'#!/bin/sh\nfor last; do :; done\nexec "${{last%% *}}" "{project.path}"\n')
    ssh.chmod(0o755)
    fix, clone = project.merged_pull(FIX), project.clone("--depth=1", f"--config=core.sshCommand={ssh}")
    clone.git("remote", "set-url", "origin", url)
    env = {"GIT_ALLOW_PROTOCOL": "ssh", "PATH": f"{tmp_path}:{backhaul.env['PATH']}"}

    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel", env=env))
    assert not [request for request in github.requests if request.is_git]


@pytest.mark.parametrize("how", ["flag", "environment"])
def test_the_repository_can_be_named_when_the_remote_is_a_path(project, backhaul, how):
    fix, clone = project.merged_pull(FIX), project.clone()
    clone.git("remote", "set-url", "origin", project.path)
    flags = ["--repo", project.full_name] if how == "flag" else []
    env = {"GITHUB_REPOSITORY": "example/other" if flags else project.full_name}

    assert_backported(project, backhaul(clone, "pick", fix.number, "--to", "rel", *flags, env=env))


def test_the_policy_comes_from_the_default_branch_as_it_is_now(project, backhaul):
    project.set_policy({"verify": [{"name": "old", "run": "false"}]})
    project.set_policy({"verify": [{"name": "target", "run": "false"}]}, "rel")
    clone = project.clone()
    project.set_policy(STEPS)
    (clone.path / ".github/backhaul.yml").write_text("not: a policy\n")

    assert_backported(project, backhaul(clone, "pick", project.merged_pull(FIX).number, "--to", "rel"))


def test_a_default_branch_of_another_name(github, backhaul):
    project = github.create_project("example/other", "trunk")
    project.commit("trunk", {"a.txt": text()})
    project.branch("release/1.0", "trunk")
    project.set_policy({"branches": {"release/1.0": {"labels": ["backport: rel/1.0"]}}}, "trunk")
    fix = project.merged_pull({"run": executable("x\n")}, labels=["backport: rel/1.0"])
    backhaul(project.clone("--depth=1"), "pick", fix.number)

    [backport] = project.open_pulls("release/1.0")
    assert (backport.head, backport.labels) == ("backport-1-to-release/1.0", [])


def test_a_tag_named_like_the_target_is_not_the_target(project, backhaul):
    project.git("tag", "rel", "main")
    fix = project.merged_pull(FIX)
    clone = project.clone()

    for flags in (["--dry-run"], ["--local"]):
        result = backhaul(clone, "pick", fix.number, "--to", "rel", *flags).result
        assert clone.show(result["head"]).parents == [project.rev("refs/heads/rel")]


def test_outside_a_repository_it_says_so(project, backhaul):
    clone = project.clone()
    shutil.rmtree(clone.path / ".git")
    run = backhaul(
        clone, "pick", 1, "--to", "rel", code=2, env={"GIT_CEILING_DIRECTORIES": clone.path.parent}
    )

    assert "repository" in run.error["message"]
    assert run.error["hint"]
