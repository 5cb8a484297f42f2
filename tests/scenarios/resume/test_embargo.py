"""A fix that is prepared with --local: nothing of it leaves early, and a person's work on it stays."""

from pathlib import Path

import pytest

from support import Repository
from support.git import GitError
from support.samples import start, text
from support.steps import step

SECRET = "the embargoed line"
SETTLED = text({3: "settled"})
LEAKY = text({3: f"settled\n{SECRET}"})


@pytest.fixture
def clone(project):
    """#1 conflicts with both lines in the same way. The unpushed branch fix-cve builds on it."""
    start(project)
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    project.branch("1.0.x", "rel")
    project.branch("1.1.x", "rel")
    project.merged_pull({"a.txt": text({3: "a rewrite"})})
    clone = project.clone()
    clone.git("config", "rerere.enabled", "true")
    clone.branch("fix-cve", "origin/main")
    clone.commit("fix-cve", {"a.txt": text({3: f"a rewrite\n{SECRET}"})}, "Close the hole")
    return clone


def pause(backhaul, clone, *changes, settled, to="1.1.x"):
    result = backhaul(clone, "pick", *changes, "--to", to, "--local", "--pause", code=1).result
    Path(result["worktree"], "a.txt").write_text(settled)
    return Repository(Path(result["worktree"]))


def ordinary_pick(project, backhaul, clone):
    """Picks #1 to 1.0.x, and checks that the secret is neither pushed nor laid out for `continue`."""
    result = backhaul(clone, "pick", 1, "--to", "1.0.x", "--pause", code=None).result
    assert SECRET not in project.git("log", "--all", "--patch")
    assert not result["worktree"] or SECRET not in Path(result["worktree"], "a.txt").read_text()
    return result["status"]


@pytest.mark.parametrize(("how", "status"), [("on top", "resolved"), ("amended", "conflict")])
def test_a_persons_commit_on_a_local_backport_is_not_reused(project, backhaul, clone, how, status):
    clone.git("config", "rerere.enabled", "false")
    clone.delete_branch("fix-cve")
    pause(backhaul, clone, 1, settled=SETTLED)
    clone.git("checkout", "--quiet", backhaul(clone, "continue").result["branch"])
    (clone.path / "a.txt").write_text(LEAKY)
    clone.git("commit", "--all", *(["--amend", "--no-edit"] if how == "amended" else ["--message=More"]))

    assert ordinary_pick(project, backhaul, clone) == status


@pytest.mark.parametrize("then", ["stays paused", "continue", "abort"])
def test_a_backport_that_also_holds_an_unpublished_change_is_not_reused(project, backhaul, clone, then):
    clone.branch("other-cve", "origin/main")
    clone.commit("other-cve", {"b.txt": "safe\n"}, "Close another hole")
    clone.delete_branch("fix-cve")
    worktree = pause(backhaul, clone, 1, "other-cve", settled=LEAKY)
    worktree.git("rerere")
    if then != "stays paused":
        backhaul(clone, then)

    assert ordinary_pick(project, backhaul, clone) == "conflict"


@pytest.mark.parametrize("then", ["stays paused", "commit", "continue"])
def test_a_resolution_that_quotes_an_unpublished_commit_is_not_reused(project, backhaul, clone, then):
    worktree = pause(backhaul, clone, 1, settled=LEAKY)
    if then == "commit":
        worktree.git("commit", "--all", "--message=Settle it, and close the hole")
        clone.delete_branch("fix-cve")
    elif then == "continue":
        backhaul(clone, "continue")

    assert ordinary_pick(project, backhaul, clone) == "conflict"


@pytest.mark.parametrize(
    ("settled", "status"), [(LEAKY, "conflict"), (SETTLED, "resolved")], ids=["leaky", "not"]
)
def test_what_rerere_learnt_outside_backhaul_is_checked(project, backhaul, clone, settled, status):
    clone.git("checkout", "--quiet", "--detach", "origin/1.1.x")
    with pytest.raises(GitError):
        clone.git("cherry-pick", "origin/main")
    (clone.path / "a.txt").write_text(settled)
    clone.git("rerere")
    clone.git("cherry-pick", "--abort")

    assert ordinary_pick(project, backhaul, clone) == status


def test_an_unpushed_commit_of_a_release_branch_is_not_reused(backhaul, clone):
    clone.branch("1.1.x", "origin/1.1.x")
    clone.commit(
        "1.1.x", {"a.txt": LEAKY}, f"Fix it\n\n(cherry picked from commit {clone.rev('origin/main')})"
    )

    assert backhaul(clone, "pick", 1, "--to", "1.0.x", "--local", code=1).result["status"] == "conflict"


def test_the_embargoed_fix_itself_is_settled_once_for_all_lines(backhaul, clone):
    clone.branch("fix-cve", "origin/main")
    clone.commit("fix-cve", {"a.txt": text({3: SECRET})}, "Close the hole")
    pause(backhaul, clone, "fix-cve", settled=LEAKY)
    backhaul(clone, "continue")

    for _ in range(2):
        result = backhaul(clone, "pick", "fix-cve", "--to", "1.0.x", "--local").result
        assert clone.read(result["branch"], "a.txt") == LEAKY


def local_backport(project, backhaul, policy=None):
    """The clone, and the branch with a backport to rel of its unpushed fix-cve."""
    start(project, policy=policy)
    clone = project.clone()
    clone.branch("fix-cve", "origin/main")
    clone.commit("fix-cve", {"a.txt": text({3: f"line 3\n{SECRET}"})}, "Close the hole")
    return clone, backhaul(clone, "pick", "fix-cve", "--to", "rel", "--local").result["branch"]


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--dry-run", "--allow-unpublished"]], ids=" ".join)
def test_publish_shows_it_to_the_repair_command_only_if_allowed(project, backhaul, tmp_path, flags):
    brief = tmp_path / "brief"
    policy = {
        "verify": [step("! grep -q embargoed a.txt || test ! -e moved")],
        "repair": {"command": f"cat >{brief}"},
    }
    clone, branch = local_backport(project, backhaul, policy)
    project.commit("rel", {"moved": "on\n"})

    assert backhaul(clone, "publish", branch, *flags, code=1).result["status"] == "failed"
    assert brief.exists() == ("--allow-unpublished" in flags)


@pytest.mark.parametrize("how", ["picked", "with the same patch"])
def test_it_is_present_if_the_target_got_it_during_the_embargo(project, backhaul, how):
    clone, branch = local_backport(project, backhaul)
    fixed = text({3: f"line 3\n{SECRET}"})
    landed = project.commit("main", {"a.txt": fixed}, "Check the length")
    origin = clone.rev("fix-cve") if how == "picked" else landed
    project.commit("rel", {"a.txt": fixed}, f"Check the length\n\n(cherry picked from commit {origin})")
    project.commit("rel", {"a.txt": text({9: f"line 9\n{SECRET}"})}, "Check it later")

    assert backhaul(clone, "publish", branch).result["status"] == "present"
    assert project.open_pulls() == []


@pytest.mark.parametrize(
    "change", [["--amend", "--message=My words"], ["--allow-empty", "--message=My words"]]
)
def test_a_refresh_keeps_commits_that_a_person_changed_without_a_file(project, backhaul, change):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, labels=["backport rel"])
    clone = project.clone()
    branch = backhaul(clone, "pick", 1, "--to", "rel", "--local").result["branch"]
    clone.git("checkout", "--quiet", branch)
    clone.git("commit", *change)
    assert backhaul(clone, "publish", branch).result["status"] == "clean"
    project.commit("rel", {"moved": "on\n"})

    assert backhaul(project.clone(), "pick", 1, "--refresh").result["status"] == "open"
    assert project.show(branch).subject == "My words"


def test_a_refresh_rebuilds_a_local_backport_that_nobody_changed(project, backhaul):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, labels=["backport rel"])
    clone = project.clone()
    backhaul(clone, "publish", backhaul(clone, "pick", 1, "--to", "rel", "--local").result["branch"])
    moved = project.commit("rel", {"moved": "on\n"})

    assert project.rev(backhaul(project.clone(), "pick", 1, "--refresh").result["branch"] + "~") == moved


@pytest.mark.parametrize("moves_again", [False, True])
def test_a_backport_into_which_the_target_was_merged_is_signed(github, project, backhaul, moves_again):
    clone, branch = local_backport(project, backhaul, {"verified_commits": True})
    project.commit("rel", {"b.txt": "moved\n"})
    clone.git("fetch", "--quiet")
    clone.merge(branch, "origin/rel")
    if moves_again:
        project.commit("rel", {"b.txt": "moved again\n"})

    backhaul(clone, "publish", branch, token=github.add_token("releases[bot]"))

    commits = project.log(f"rel..{branch}")
    assert [project.is_signed(commit.id) for commit in commits] == [True] * (1 if moves_again else 2)
    assert project.changed("rel", branch) == ["a.txt"]


@pytest.mark.parametrize("writes_reflog", [True, False])
def test_a_second_pick_leaves_a_persons_commit_on_the_local_branch(project, backhaul, writes_reflog):
    clone, branch = local_backport(project, backhaul)
    reflog = clone.path / ".git/logs/refs/heads" / branch
    before = reflog.read_bytes()
    mine = clone.commit(branch, {"b.txt": "mine\n"})
    if not writes_reflog:
        reflog.write_bytes(before)

    run = backhaul(clone, "pick", "fix-cve", "--to", "rel", "--local", code=1)

    assert "holds a person's work" in run.error["message"] and clone.rev(branch) == mine


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_another_unpushed_branch_does_not_ride_along(project, backhaul, how):
    start(project)
    project.merged_pull({"a.txt": text({3: "fixed"})})
    clone = project.clone()
    clone.branch("cve", "origin/rel")
    clone.commit("cve", {"b.txt": SECRET})
    branch = backhaul(clone, "pick", 1, "--to", "rel", "--local").result["branch"]
    clone.branch("backup", branch)
    clone.git("switch", branch)
    clone.git(how, "cve")

    assert "the local branch cve" in backhaul(clone, "publish", branch, code=1).error["message"]
    assert branch not in project.branches()
    backhaul(clone, "publish", branch, "--allow-unpublished")
    assert project.read(branch, "b.txt") == SECRET
