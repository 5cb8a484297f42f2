"""The main stories, each on the GitHub stand-in and on a real Gitea."""

import shutil
import signal
from pathlib import Path

import pytest

from support import Repository
from support.samples import start, text

FIX = {"a.txt": text({3: "fixed"})}
LABEL = ["backport rel"]


@pytest.fixture
def begin(hosted, repo):
    """Gives the project the usual history, `changes` to its branches, and `old`, which starts as `rel`."""

    def publish(policy=None, files=None, **changes):
        start(repo, files, policy)
        repo.branch("old", "rel")
        for branch, edits in changes.items():
            repo.commit(branch, edits)
        hosted.adopt(repo.path, repo.branches())

    return publish


def test_a_backport_and_a_rerun(hosted, backhaul, begin):
    begin({"verify": [{"name": "unit", "run": "grep -q fixed a.txt"}], "pull_request": {"labels": ["new"]}})
    details = {
        "labels": [*LABEL, "bug"],
        "assignees": ["author"],
        "reviewers": ["reviewer"],
        "milestone": "1.1",
    }
    fix = hosted.merged_pull(FIX, **details)

    result = backhaul(hosted.clone("--depth=1"), "pick", fix.number).result

    [backport] = hosted.open_pulls("rel")
    assert (result["status"], result["warnings"]) == ("clean", [])
    assert [step["status"] for step in result["steps"]] == ["passed"]
    assert (result["pull_request"]["number"], result["head"]) == (backport.number, backport.head_sha)
    assert hosted.changed("rel", backport.head) == ["a.txt"]
    assert hosted.read(backport.head, "a.txt") == FIX["a.txt"]
    assert (sorted(backport.labels), backport.milestone, backport.draft) == (["bug", "new"], "1.1", False)
    assert (backport.assignees, backport.reviewers) == (["author"], ["reviewer"])
    [comment] = hosted.pull(fix.number).comments
    assert result["pull_request"]["url"] in comment.body

    assert backhaul(hosted.clone(), "pick", result["sources"][0]["pr"]).result["status"] == "open"

    assert [(pull.head_sha, pull.body) for pull in hosted.open_pulls()] == [
        (backport.head_sha, backport.body)
    ]
    assert [each.body for each in hosted.pull(fix.number).comments] == [comment.body]


def test_two_targets_asked_for_one_after_the_other(hosted, backhaul, begin):
    begin()
    fix = hosted.merged_pull(FIX, labels=LABEL)
    clone = hosted.clone()
    backhaul(clone, "pick", fix.number)
    hosted.label(fix, "backport old")

    results = backhaul(clone, "pick", fix.number).results

    assert {result["target"]: result["status"] for result in results} == {"rel": "open", "old": "clean"}
    assert sorted(pull.base for pull in hosted.open_pulls()) == ["old", "rel"]
    [comment] = hosted.pull(fix.number).comments
    assert all(result["pull_request"]["url"] in comment.body for result in results)


def test_a_conflict_settled_by_hand(hosted, backhaul, begin):
    begin(rel={"a.txt": text({3: "the old way"})})
    fix = hosted.merged_pull({"a.txt": text({3: "a rewrite"})}, labels=LABEL)
    clone = hosted.clone("--depth=1")

    paused = backhaul(clone, "pick", fix.number, "--pause", code=1).result
    assert (paused["status"], hosted.open_pulls()) == ("conflict", [])
    worktree = Repository(Path(paused["worktree"]))
    (worktree.path / "a.txt").write_text(text({3: "settled"}))
    worktree.git("add", "a.txt")
    result = backhaul(clone, "continue").result

    [backport] = hosted.open_pulls("rel")
    assert (result["status"], result["pull_request"]["draft"]) == ("resolved", backport.draft)
    assert hosted.read(backport.head, "a.txt") == text({3: "settled"})


def test_a_failed_step_makes_a_draft_that_a_passing_rerun_makes_ready(hosted, backhaul, begin, tmp_path):
    mended = tmp_path / "mended"
    begin({"verify": [{"name": "unit", "run": f"test -e {mended}"}], "pull_request": {"on_failure": "draft"}})
    fix = hosted.merged_pull(FIX, labels=LABEL)
    clone = hosted.clone()

    assert backhaul(clone, "pick", fix.number, code=1).result["status"] == "failed"
    [draft] = hosted.open_pulls("rel")
    assert draft.draft and "failed" in draft.body

    mended.touch()
    backhaul(clone, "pick", fix.number)
    [ready] = hosted.open_pulls("rel")
    assert (ready.number, ready.draft, ready.title) == (draft.number, False, "[Backport rel] Fix the widget")


def test_three_runs_at_once_leave_one_backport(hosted, backhaul, begin, tmp_path):
    (arrived := tmp_path / "arrived").mkdir()
    meet = f'mktemp -p {arrived}; until [ "$(ls {arrived} | wc -l)" -ge 3 ]; do sleep 0.02; done'
    begin({"verify": [{"name": "meet", "run": meet, "timeout": 60}]})
    fix = hosted.merged_pull(FIX, labels=LABEL)

    runs = [backhaul.start(clone, "pick", fix.number) for clone in [hosted.clone() for _ in range(3)]]
    results = [backhaul.finish(run).result for run in runs]

    [backport] = hosted.open_pulls("rel")
    assert sorted(result["status"] for result in results) == ["clean", "open", "open"]
    assert {result["pull_request"]["number"] for result in results} == {backport.number}
    assert len(hosted.pull(fix.number).comments) == 1


def test_a_run_killed_after_its_push_is_finished_by_the_next(hosted, backhaul, begin, tmp_path):
    begin()
    fix = hosted.merged_pull(FIX, labels=LABEL)
    (git := tmp_path / "git").write_text(
        f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\ncase " $* " in *" push "*) kill -9 $PPID;; esac\n'
    )
    git.chmod(0o755)
    clone = hosted.clone()
    backhaul(
        clone, "pick", fix.number, env={"PATH": f"{tmp_path}:{backhaul.env['PATH']}"}, code=-signal.SIGKILL
    )
    pushed = hosted.rev("backport-1-to-rel")
    assert hosted.open_pulls() == []

    assert backhaul(clone, "pick", fix.number).result["status"] == "clean"

    assert [pull.head_sha for pull in hosted.open_pulls("rel")] == [pushed]
    assert len(hosted.pull(fix.number).comments) == 1


def test_the_gate_blocks_until_what_is_asked_for_is_merged(hosted, backhaul, begin):
    begin()
    fix = hosted.open_pull(FIX, labels=LABEL, milestone="1.2")
    clone = hosted.clone("--depth=1")
    backhaul(clone, "check", fix.number, "--post")
    assert [(each.context, each.state) for each in hosted.statuses_of(fix.head_sha)] == [
        ("backhaul", "success")
    ]
    hosted.land(fix, "merge")
    hosted.open_pull({"b.txt": "planned\n"}, title="Not asked for", milestone="1.1")

    backhaul(clone, "status", "rel", "--check", "--milestone", "1.1")
    backhaul(clone, "status", "rel", "--check", "--milestone", "1.2", code=1)
    assert backhaul(clone, "pick", "--pending").result["status"] == "clean"
    backhaul(clone, "status", "rel", "--check", code=1)
    hosted.land(hosted.open_pulls("rel")[0])

    backhaul(clone, "status", "rel", "--check")
    assert backhaul(clone, "pick", "--pending").results == []


def test_a_release_from_the_cut_to_its_publication(hosted, backhaul, begin):
    component = {"files": [{"path": "version", "pattern": "{version}"}]}
    begin({"components": {"lib": component}}, {"version": "2.0.0\n"})
    clone = hosted.clone("--depth=1")

    backhaul(clone, "cut", "2.0.x")
    assert hosted.rev("2.0.x") == hosted.rev("main")
    assert "2.0.x" in hosted.read(hosted.open_pulls("main")[0].head, ".github/backhaul.yml")
    backhaul(clone, "bump", "lib", "2.0.1", "--to", "2.0.x")
    hosted.land(hosted.open_pulls("2.0.x")[0])
    backhaul(clone, "release", "lib", "--to", "2.0.x")
    assert [(each.tag_name, each.draft) for each in hosted.releases] == [("v2.0.1", True)]
    backhaul(clone, "release", "lib", "--to", "2.0.x", "--publish")

    assert [(each.tag_name, each.draft) for each in hosted.releases] == [("v2.0.1", False)]
    assert hosted.find("v2.0.1") == hosted.rev("2.0.x")
    assert hosted.read("v2.0.1", "version") == "2.0.1\n"


def test_a_retired_line_loses_its_label_and_its_backports(hosted, backhaul, begin):
    begin({"branches": {"rel": {}}})
    fix = hosted.merged_pull(FIX, labels=LABEL)
    clone = hosted.clone()
    backhaul(clone, "pick", fix.number)

    backhaul(clone, "retire", "rel")
    hosted.land(hosted.open_pulls("main")[0])
    backhaul(clone, "retire", "rel")

    assert (hosted.open_pulls("rel"), hosted.pull(fix.number).labels) == ([], [])


def test_a_folder_kept_in_sync(hosted, backhaul, begin):
    begin({"branches": {"rel": {"paths": [{"match": "lib", "rule": "sync"}]}}}, main={"lib/a": "new\n"})
    clone = hosted.clone("--depth=1")

    assert [backhaul(clone, "sync").result["status"] for _ in range(2)] == ["clean", "open"]

    [pull] = hosted.open_pulls("rel")
    assert hosted.changed("rel", pull.head) == ["lib/a"]
