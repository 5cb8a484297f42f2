"""Resolutions that people made before: git's rerere, and a backport on a newer release branch."""

from pathlib import Path

import pytest

from support.git import GitError

FILE = "top\n\nlimit = {}\n\nmiddle\n\n{}\n"


def conflicting_fix(repo, *branches):
    repo.commit("main", {"a": FILE.format(1, "end")})
    for branch in branches:
        repo.branch(branch)
    repo.commit("main", {"a": FILE.format(2, "end")})
    return repo.commit("main", {"a": FILE.format(3, "end"), "test": "new\n"}, "Raise the limit")


def backport_by_hand(repo, branch, fix):
    return repo.commit(
        branch, {"a": FILE.format(9, "end")}, f"Raise the limit\n\n(cherry picked from commit {fix})"
    )


def clone_that_settled(repo, fix, style, limit=9):
    clone = repo.clone()
    for name, value in {"rerere.enabled": "true", "merge.conflictStyle": style}.items():
        clone.git("config", name, value)
    clone.git("checkout", "--quiet", "--detach", "origin/1.x")
    with pytest.raises(GitError):
        clone.git("cherry-pick", fix)
    (clone.path / "a").write_text(FILE.format(limit, "end"))
    clone.git("rerere")
    clone.git("cherry-pick", "--abort")
    return clone


def records(clone):
    return {
        path: (path.stat().st_mtime_ns, path.read_bytes()) for path in clone.path.glob(".git/rr-cache/*/*")
    }


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_rerere_record_is_replayed_and_left_as_it_was(backhaul, repo, style):
    fix = conflicting_fix(repo, "1.x")
    clone = clone_that_settled(repo, fix, style)
    repo.commit("1.x", {"a": FILE.format(1, "later")})
    clone.git("fetch", "--quiet")
    before = records(clone)

    result = backhaul(clone, "pick", fix, "--to", "1.x", "--local").result

    assert result["status"] == "resolved"
    assert [each["rule"] for each in result["resolutions"]] == ["rerere"]
    assert clone.read(result["head"], "a") == FILE.format(9, "later")
    assert before and records(clone) == before


def test_a_record_of_another_conflict_is_not_used(backhaul, repo):
    fix = conflicting_fix(repo, "1.x")
    clone = clone_that_settled(repo, fix, "merge")
    repo.commit("1.x", {"a": FILE.format(5, "end")})
    clone.git("fetch", "--quiet")

    assert backhaul(clone, "pick", fix, "--to", "1.x", "--local", code=1).result["status"] == "conflict"


def test_the_policy_switches_both_kinds_of_reuse_off(backhaul, repo):
    fix = conflicting_fix(repo, "1.x", "2.x")
    backport_by_hand(repo, "2.x", fix)
    repo.set_policy({"resolve": {"reuse": False}})
    clone = clone_that_settled(repo, fix, "merge")

    assert backhaul(clone, "pick", fix, "--to", "1.x", "--local", code=1).result["status"] == "conflict"


@pytest.mark.parametrize("shape", ["--no-tags", "--depth=1", "--filter=blob:none"])
def test_a_newer_branchs_backport_settles_the_conflict(backhaul, project, shape):
    fix = conflicting_fix(project, "9.x", "10.x")
    theirs = backport_by_hand(project, "10.x", fix)
    project.commit("10.x", {"later": "x\n"})

    result = backhaul(project.clone(shape), "pick", fix, "--to", "9.x").result

    assert result["status"] == "resolved"
    [resolution] = result["resolutions"]
    assert (resolution["rule"], resolution["detail"]) == ("newer-backport", f"as in {theirs[:9]} on 10.x")
    assert project.read(result["branch"], "a") == FILE.format(9, "end")
    assert project.changed("9.x", result["branch"]) == ["a", "test"]


@pytest.mark.parametrize(("branch", "reverted"), [("1.x", False), ("topic-3", False), ("3.x", True)])
def test_an_older_unrelated_or_reverted_backport_is_not_used(backhaul, repo, branch, reverted):
    fix = conflicting_fix(repo, "2.x", branch)
    theirs = backport_by_hand(repo, branch, fix)
    if reverted:
        repo.commit(branch, {"a": FILE.format(1, "end")}, f"Revert\n\nThis reverts commit {theirs}.")

    assert backhaul(repo, "pick", fix, "--to", "2.x", "--local", code=1).result["status"] == "conflict"


@pytest.mark.parametrize("rule", ["rerere", "newer-backport"])
def test_a_resolution_that_leaves_nothing_of_the_commit_is_not_used(backhaul, repo, rule):
    conflicting_fix(repo, "1.x", "2.x")
    fix = repo.commit("main", {"a": FILE.format(4, "end")})
    if rule == "newer-backport":
        repo.commit("2.x", {}, f"Not needed here\n\n(cherry picked from commit {fix})")
    clone = clone_that_settled(repo, fix, "merge", limit=1) if rule == "rerere" else repo

    assert backhaul(clone, "pick", fix, "--to", "1.x", "--local", code=1).result["status"] == "conflict"


def pause_and_settle(backhaul, clone, fix, target, *flags):
    paused = backhaul(clone, "pick", fix, "--to", target, "--pause", *flags, code=1).result
    Path(paused["worktree"], "a").write_text(FILE.format(9, "end"))


@pytest.mark.parametrize("stage", ["paused", "local", "open"])
def test_a_backport_that_is_not_merged_yet_settles_the_conflict(backhaul, project, stage):
    fix = conflicting_fix(project, "1.x", "2.x")
    pause_and_settle(backhaul, clone := project.clone(), fix, "2.x")
    if stage != "paused":
        backhaul(clone, "continue", *(["--local"] if stage == "local" else []))

    result = backhaul(
        project.clone("--depth=1") if stage == "open" else clone, "pick", fix, "--to", "1.x"
    ).result

    assert [each["rule"] for each in result["resolutions"]] == ["newer-backport"]
    assert project.read(result["branch"], "a") == FILE.format(9, "end")


def test_a_reviewers_correction_comes_along_and_a_closed_backport_does_not(backhaul, project):
    fix = conflicting_fix(project, "1.x", "2.x")
    pause_and_settle(backhaul, clone := project.clone(), fix, "2.x")
    project.commit(backhaul(clone, "continue").result["branch"], {"a": FILE.format(8, "end")})

    result = backhaul(clone, "pick", fix, "--to", "1.x", "--dry-run").result
    assert clone.read(result["head"], "a") == FILE.format(8, "end")
    project.close(project.open_pulls()[0])
    assert backhaul(clone, "pick", fix, "--to", "1.x", code=1).result["status"] == "conflict"


@pytest.mark.parametrize("how", ["continue", "pick"])
def test_settling_one_of_two_pauses_settles_the_other(backhaul, repo, how):
    fix = conflicting_fix(repo, "1.x", "2.x")
    backhaul(repo, "pick", fix, "--to", "1.x", "--local", "--pause", code=1)
    pause_and_settle(backhaul, repo, fix, "2.x", "--local")
    backhaul(repo, "continue", "2.x")

    result = backhaul(repo, how, *([fix, "--to", "1.x", "--local"] if how == "pick" else [])).result

    assert repo.read(result["branch"], "a") == FILE.format(9, "end")
    assert backhaul(repo, "abort").json["aborted"] == []


@pytest.mark.parametrize(("end", "code"), [("end", 0), ("newer code", 1)])
def test_an_older_targets_backport_is_used_only_for_the_very_same_conflict(backhaul, repo, end, code):
    fix = conflicting_fix(repo, "1.x", "2.x")
    repo.commit("2.x", {"a": FILE.format(1, end), "version": "2\n"})
    pause_and_settle(backhaul, repo, fix, "1.x", "--local")

    result = backhaul(repo, "pick", fix, "--to", "2.x", "--local", code=code).result
    assert [each["rule"] for each in result["resolutions"]] == ([] if code else ["other-backport"])
