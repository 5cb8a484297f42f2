"""A conflict goes to a person: pause, continue and abort, and the command in a bot's comment."""

import re
import shlex
import shutil
import signal
from pathlib import Path

import pytest

from support import Repository, faults
from support.samples import start, text

BRANCH = "backport-1-to-rel"
SETTLED = text({3: "settled"})


def clash(project, *more, policy=None, **details):
    """A pull request whose first commit conflicts with rel in a.txt."""
    start(project, policy=policy)
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    details = {"labels": ["backport rel", "bug"], "method": "merge"} | details
    return project.merged_pull({"a.txt": text({3: "a rewrite"})}, *more, **details)


def pause(backhaul, clone, *args):
    result = backhaul(clone, "pick", *(args or [1]), "--pause", code=1).result
    assert result["status"] == "conflict"
    return Repository(Path(result["worktree"]))


def test_pauses_with_ordinary_markers_and_says_where(project, backhaul):
    clash(project)
    clone = project.clone("--depth=1")
    before = clone.snapshot()
    said = backhaul(clone, "pick", 1, json=False, code=1).out

    worktree = Repository(Path(re.search(r"paused in +(.*)", said)[1]))
    assert (
        "<<<<<<< target\nthe old way\n=======\na rewrite\n>>>>>>> source\n"
        in (worktree.path / "a.txt").read_text()
    )
    assert worktree.git("status", "--short") == "UU a.txt"
    assert f"backhaul continue {BRANCH}" in said
    assert clone.snapshot() == before | {"worktrees": clone.snapshot()["worktrees"]}
    assert project.open_pulls() == []


def test_a_kill_during_the_checkout_does_not_block_the_next_pause(project, backhaul):
    clash(project)
    clone = project.clone()
    attributes = backhaul.home / "attributes"
    attributes.write_text("b.txt filter=fatal\n")
    clone.git("config", "core.attributesFile", attributes)
    clone.git("config", "filter.fatal.smudge", "kill -9 $PPID")
    backhaul(clone, "pick", 1, "--pause", code=3)
    assert list(clone.path.rglob("index.lock"))
    attributes.unlink()

    assert pause(backhaul, clone).git("status", "--short") == "UU a.txt"


def test_continue_takes_the_remaining_commits_through_prove_and_publish(project, backhaul):
    policy = {"verify": ["grep settled a.txt && grep three c.txt"]}
    fix = clash(project, {"b.txt": "two\n"}, {"c.txt": "three\n"}, policy=policy)
    clone = project.clone()
    before = clone.snapshot()
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text(SETTLED)
    project.set_policy({"verify": ["false"]})  # The policy was pinned when the run started.
    result = backhaul(worktree, "continue").result

    [backport] = project.open_pulls()
    assert (result["status"], [step["status"] for step in result["steps"]]) == ("resolved", ["passed"])
    assert [commit.author for commit in project.log(f"rel..{BRANCH}")] == ["author"] * 3
    assert project.changed("rel", BRANCH) == ["a.txt", "b.txt", "c.txt"]
    assert all(words in backport.body for words in ("the old way", "a rewrite", "settled"))
    assert "bug" in backport.labels and "/pull/2" in fix.comments[0].body
    assert clone.snapshot() == before


@pytest.mark.parametrize("left", ["<<<<<<< target\nx\n", "x\n>>>>>>> source\n", "line one\n=======\n", None])
def test_continue_refuses_leftover_markers_even_when_staged(project, backhaul, left):
    clash(project)
    clone = project.clone()
    worktree = pause(backhaul, clone)
    if left:
        (worktree.path / "a.txt").write_text(left)
    worktree.git("add", "a.txt")

    assert "a.txt" in backhaul(clone, "continue", code=1).error["message"]
    assert project.open_pulls() == [] and worktree.path.exists()


def test_a_second_conflict_pauses_again(project, backhaul):
    clash(project, {"b.txt": "new\n"})
    project.commit("rel", {"b.txt": "other words\n"})
    clone = project.clone()
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text(SETTLED)

    assert [each["path"] for each in backhaul(clone, "continue", code=1).result["conflicts"]] == ["b.txt"]
    (worktree.path / "b.txt").write_text("both\n")
    backhaul(clone, "continue")
    assert (project.read(BRANCH, "a.txt"), project.read(BRANCH, "b.txt")) == (SETTLED, "both\n")


def test_a_failed_step_keeps_the_persons_work(project, backhaul):
    clash(project, policy={"verify": ["grep -q settled a.txt"]})
    clone = project.clone()
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text("a first try\n")

    assert backhaul(clone, "continue", code=1).result["status"] == "failed"
    assert (worktree.path / "a.txt").read_text() == "a first try\n"
    (worktree.path / "a.txt").write_text(SETTLED)
    backhaul(clone, "continue")
    assert project.read(BRANCH, "a.txt") == SETTLED


def test_a_resolution_that_was_committed_in_the_worktree_counts(project, backhaul):
    clash(project)
    worktree = pause(backhaul, clone := project.clone())
    (worktree.path / "a.txt").write_text(SETTLED)
    worktree.git("commit", "--all", "--message=Settle")
    backhaul(clone, "continue")

    assert project.read(BRANCH, "a.txt") == SETTLED


def test_a_file_that_the_target_lacks_needs_a_decision(repo, backhaul):
    start(repo)
    repo.commit("rel", {"a.txt": None})
    fix = repo.commit("main", {"a.txt": text({3: "fixed"}), "b.txt": "fixed\n"})
    worktree = pause(backhaul, repo, fix, "--to", "rel", "--local")

    assert "git rm" in backhaul(repo, "continue", code=1).error["hint"]
    worktree.git("rm", "a.txt")
    assert repo.changed("rel", backhaul(repo, "continue").result["branch"]) == ["b.txt"]


def test_several_pauses_outlive_the_temporary_folder_a_gc_and_a_repeated_pick(project, backhaul):
    clash(project)
    project.branch("old", "rel")
    clone = project.clone()
    results = backhaul(clone, "pick", 1, "--to", "rel", "--to", "old", "--pause", code=1).results
    Path(results[1]["worktree"], "a.txt").write_text(SETTLED)
    shutil.rmtree(backhaul.tmp)
    backhaul.tmp.mkdir()
    clone.git("gc", "--quiet", "--prune=now")
    pause(backhaul, clone, 1, "--to", "rel")

    assert "backport-1-to-old" in backhaul(clone, "continue", code=2).error["hint"]
    backhaul(clone, "continue", "old")
    assert [pull.base for pull in project.open_pulls()] == ["old"]
    assert backhaul(clone, "abort").json["aborted"] == [BRANCH]


@pytest.mark.parametrize("damage", ["none", "worktree deleted", "state garbled", "worktree locked"])
def test_abort_always_works(project, backhaul, damage):
    clash(project)
    clone = project.clone()
    before = clone.snapshot()
    worktree = pause(backhaul, clone)
    if damage == "worktree deleted":
        shutil.rmtree(worktree.path)
        assert "abort" in backhaul(clone, "continue", code=1).error["hint"]
    elif damage == "state garbled":
        (worktree.path.parent / "state").write_bytes(b"\xff garbage")
        backhaul(clone, "continue", code=2)
    elif damage == "worktree locked":
        clone.git("worktree", "lock", worktree.path)

    backhaul(clone, "abort")
    assert clone.snapshot() == before and clone.refs("refs/backhaul/") == {}
    assert backhaul(clone, "abort").json["aborted"] == []


def test_the_command_in_the_comment_reproduces_the_conflict_in_a_fresh_clone(project, backhaul):
    fix = clash(project, {"b.txt": "two\n"})
    assert backhaul(project.clone("--depth=1"), "pick", 1, code=1).result["worktree"] is None
    [comment] = fix.comments
    assert "`a.txt`" in comment.body

    command = shlex.split(re.search(r"(?m)^backhaul (.*)", comment.body)[1])
    fresh = project.clone("--depth=1")
    Path(backhaul(fresh, *command, code=1).result["worktree"], "a.txt").write_text(SETTLED)
    backhaul(fresh, "continue")
    assert project.changed("rel", BRANCH) == ["a.txt", "b.txt"]
    assert len(fix.comments) == 1 and "conflicts**" not in comment.body


def test_a_draft_with_markers_is_opt_in_and_a_person_can_finish_it(project, backhaul):
    clash(project, policy={"pull_request": {"on_conflict": "draft", "auto_merge": "squash"}})
    clone = project.clone()
    backhaul(clone, "pick", 1, code=1)
    [backport] = project.open_pulls()
    assert backport.draft and not backport.auto_merge
    assert "<<<<<<<" in project.read(BRANCH, "a.txt")

    (pause(backhaul, clone).path / "a.txt").write_text(SETTLED)
    backhaul(clone, "continue")
    assert project.open_pulls() == [backport] and not backport.draft and not backport.auto_merge
    assert project.read(BRANCH, "a.txt") == SETTLED


@pytest.mark.parametrize(("more", "status"), [([], "skipped"), ([{"b.txt": "two\n"}], "resolved")])
def test_a_commit_is_left_out_only_with_skip(project, backhaul, more, status):
    fix = clash(project, *more)
    pause(backhaul, clone := project.clone()).git("reset", "--hard")
    assert "--skip" in backhaul(clone, "continue", code=1).error["hint"]

    result = backhaul(clone, "continue", "--skip").result
    assert result["status"] == status
    assert f"{result['sources'][0]['commits'][0][:9]} was left out" in result["warnings"][0]
    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [["b.txt"]] * len(more)
    assert "has this already" not in fix.comments[0].body


@pytest.mark.parametrize("what", [1, "--pending"])
def test_a_merged_draft_does_not_stand_for_the_commits_after_its_conflict(project, backhaul, what):
    fix = clash(project, {"b.txt": "two\n"}, policy={"pull_request": {"on_conflict": "draft"}})
    project.label(fix, "backport rel")
    backhaul(project.clone(), "pick", 1, code=1)
    [backport] = project.open_pulls()
    project.commit(BRANCH, {"a.txt": text({3: "a rewrite"})})
    project.land(backport)
    project.delete_branch(BRANCH)

    backhaul(project.clone(), "status", "rel", "--check", code=1)
    result = backhaul(project.clone(), "pick", what).result
    assert project.changed("rel", result["branch"]) == ["b.txt"]
    assert "#2 is merged, but was opened without" in result["warnings"][0]


def test_with_nothing_paused_continue_and_abort_say_so(project, backhaul):
    clash(project)
    clone = project.clone()
    pause(backhaul, clone)

    assert backhaul(clone, "abort", json=False).out == f"Dropped {BRANCH}.\n"
    assert backhaul(clone, "abort", json=False).out == "No backport is paused.\n"
    assert backhaul(clone, "continue", code=2).error["message"] == "no backport is paused"


def test_continue_leaves_alone_a_backport_that_was_opened_meanwhile(project, backhaul):
    clash(project)
    clone = project.clone()
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text(SETTLED)
    theirs = project.open_pull({"a.txt": text({3: "by hand"})}, base="rel", head=BRANCH)

    assert f"#{theirs.number} was opened" in backhaul(clone, "continue", code=1).error["message"]

    assert project.read(BRANCH, "a.txt") == text({3: "by hand"})
    assert (worktree.path / "a.txt").read_text() == SETTLED


@pytest.mark.parametrize("flags", [[], ["--local"]])
def test_files_saved_while_the_steps_run_are_kept_for_another_continue(project, backhaul, tmp_path, flags):
    late = tmp_path / "late"
    save = f'if cd "$(cat {late})" && rm {late}; then echo late >c.txt; echo new >d.txt; fi'
    clash(project, policy={"verify": [save]})
    worktree = pause(backhaul, clone := project.clone())
    (worktree.path / "a.txt").write_text(SETTLED)
    late.write_text(str(worktree.path))
    result = backhaul(clone, "continue", *flags).result

    assert result["worktree"] == str(worktree.path) and "changed while" in result["warnings"][-1]
    worktree.git("add", "d.txt")
    backhaul(clone, "continue", *flags)
    assert (clone if flags else project).changed(result["base"], BRANCH) == ["a.txt", "c.txt", "d.txt"]
    assert len(project.open_pulls()) == (0 if flags else 1) and not worktree.path.exists()


def test_the_message_of_a_commit_in_the_worktree_is_kept(project, backhaul):
    clash(project)
    worktree = pause(backhaul, clone := project.clone())
    (worktree.path / "a.txt").write_text(SETTLED)
    worktree.git("commit", "--all", "--message=Keep the old way, for the ABI")
    source = backhaul(clone, "continue").result["sources"][0]["commits"][0]

    assert project.git("log", "-1", "--format=%B", BRANCH).strip() == (
        f"Fix the widget\n\nKeep the old way, for the ABI\n\n(cherry picked from commit {source})"
    )


def test_continue_finishes_a_run_that_died_after_opening_the_pull_request(project, backhaul, github):
    fix = clash(project)
    worktree = pause(backhaul, clone := project.clone())
    (worktree.path / "a.txt").write_text(SETTLED)
    running = []
    github.inject(faults.after(lambda: running[0].kill()), "POST", "/pulls$")
    running.append(backhaul.start(clone, "continue"))
    backhaul.finish(running[0], -signal.SIGKILL)
    [backport] = project.open_pulls()

    assert backhaul(clone, "continue").result["pull_request"]["number"] == backport.number
    assert "bug" in backport.labels and "/pull/2" in fix.comments[0].body and not worktree.path.exists()


def test_among_several_changes_the_one_that_conflicts_is_named(project, backhaul):
    start(project)
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    for title, files in {
        "One": {"b.txt": "1\n"},
        "Two": {"a.txt": text({3: "2"})},
        "Three": {"c.txt": "3\n"},
    }.items():
        project.merged_pull(files, title=title)
    said = backhaul(project.clone(), "pick", 1, 2, 3, "--to", "rel", json=False, code=1).out

    assert "stops at  #2 Two" in said
    assert ">>>>>>> source: #2 Two\n" in Path(re.search(r"paused in +(.*)", said)[1], "a.txt").read_text()


def test_the_review_shows_all_three_sides_of_a_conflict_settled_by_hand(project, backhaul):
    clash(project)
    (pause(backhaul, clone := project.clone()).path / "a.txt").write_text(SETTLED)
    backhaul(clone, "continue")

    original, _, backport = project.open_pulls()[0].body.partition("@@ in this backport @@")
    assert original.endswith("@@ in the original @@\n-line 3\n+a rewrite\n")
    assert backport.startswith("\n-the old way\n+settled\n")


def test_an_undecided_submodule_gets_a_command_that_decides_it(repo, backhaul):
    def point(branch, digit):
        clone.git("checkout", "--quiet", branch)
        clone.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},lib")
        clone.git("commit", "--message=Move lib")

    start(repo)
    clone = repo.clone()
    for branch, digit in [("main", "1"), ("rel", "2"), ("main", "3")]:
        point(branch, digit)
    worktree = pause(backhaul, clone, "main", "--to", "rel", "--local")

    worktree.git(*shlex.split(re.search("`git (.*?)`", backhaul(clone, "continue", code=1).error["hint"])[1]))
    assert clone.git("rev-parse", backhaul(clone, "continue").result["head"] + ":lib") == "3" * 40


@pytest.mark.parametrize("then", ["continue", "abort"])
def test_a_pause_survives_moving_the_clone(project, backhaul, tmp_path, then):
    clash(project)
    (pause(backhaul, clone := project.clone()).path / "a.txt").write_text(SETTLED)
    moved = Repository(clone.path.rename(tmp_path / "moved"))
    hint = backhaul(moved, "continue", code=1).error["hint"]
    if then == "continue":
        moved.git(*shlex.split(re.search("`git (.*?)`", hint)[1]))
    backhaul(moved, then)

    assert len(project.open_pulls()) == (then == "continue")
    assert len(moved.git("worktree", "list").splitlines()) == 1


def test_continue_leaves_alone_a_file_committed_against_its_attributes(repo, backhaul):
    start(repo, {"dos.txt": "one\r\n", ".gitattributes": "dos.txt text\n"})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    fix = repo.commit("main", {"a.txt": text({3: "a rewrite"})})
    (pause(backhaul, repo, fix, "--to", "rel", "--local").path / "a.txt").write_text(SETTLED)

    assert repo.changed("rel", backhaul(repo, "continue").result["branch"]) == ["a.txt"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_counts_even_if_git_was_told_to_overlook_the_file(project, backhaul, flag):
    clash(project)
    worktree = pause(backhaul, clone := project.clone())
    worktree.git("update-index", flag, "b.txt")
    (worktree.path / "a.txt").write_text(SETTLED)
    (worktree.path / "b.txt").write_text("mine\n")
    backhaul(clone, "continue")

    assert project.read(BRANCH, "b.txt") == "mine\n"


def test_another_branch_in_the_worktree_is_no_resolution(project, backhaul):
    clash(project)
    pause(backhaul, clone := project.clone()).git("checkout", "--force", "--detach", "origin/main")

    assert "the worktree has left" in backhaul(clone, "continue", code=1).error["message"]


def test_continue_says_that_the_target_has_moved(project, backhaul):
    clash(project)
    (pause(backhaul, clone := project.clone()).path / "a.txt").write_text(SETTLED)
    project.commit("rel", {"b.txt": "later\n"})

    assert any("rel has moved" in each for each in backhaul(clone, "continue").result["warnings"])
