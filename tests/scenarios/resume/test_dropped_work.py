"""Whatever backhaul takes out of a paused worktree is first saved, and named."""

import re
import shutil
from pathlib import Path

import pytest

from support import Repository
from support.repository import submodule
from support.samples import start, text

SETTLED = text({3: "settled"})
DROPPED = "refs/backhaul/dropped/"


@pytest.fixture
def clone(repo):
    """The last two commits of main conflict with rel: in a.txt, then in b.txt."""
    start(repo, {".gitignore": "*.log\n"})
    repo.commit("rel", {"a.txt": text({3: "the old way"}), "b.txt": "other words\n"})
    repo.commit("main", {"a.txt": text({3: "a rewrite"})})
    repo.commit("main", {"b.txt": "new\n"})
    clone = repo.clone()
    clone.branch("rel", "origin/rel")
    return clone


def pause(backhaul, clone, commits="main~2..main"):
    result = backhaul(clone, "pick", commits, "--to", "rel", "--local", "--pause", code=1).result
    return Repository(Path(result["worktree"]))


def named_in(result):
    [ref] = re.findall(DROPPED + r"[\w-]+", " ".join(result["warnings"]))
    return ref


@pytest.mark.parametrize("damage", ["none", "state", "index", "link", "registration", "clone moved"])
def test_abort_saves_edits_and_new_files(backhaul, clone, tmp_path, damage):
    worktree = pause(backhaul, clone)
    mine = {"a.txt": SETTLED, "c.txt": "edited\n", "notes.txt": "an hour's work\n"}
    for name, content in mine.items():
        (worktree.path / name).write_text(content)
    if damage == "clone moved":
        clone = Repository(clone.path.rename(tmp_path / "moved"))
    elif damage == "registration":
        shutil.rmtree(clone.path / ".git/worktrees")
    elif damage != "none":
        files = {
            "state": "../state",
            "index": worktree.git("rev-parse", "--git-path", "index"),
            "link": ".git",
        }
        (worktree.path / files[damage]).write_bytes(b"\xff garbage")

    [saved] = backhaul(clone, "abort").json["saved"]

    clone.git("gc", "--quiet", "--prune=now")
    assert clone.refs("refs/backhaul/") == {saved["ref"].removeprefix("refs/backhaul/"): saved["commit"]}
    assert {name: clone.read(saved["ref"], name) for name in mine} == mine
    assert not list(clone.path.glob(".git/backhaul/paused/*"))


def test_abort_saves_commits_even_if_the_worktree_has_left_them(backhaul, clone):
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text(SETTLED)
    worktree.git("commit", "--all", "--message=A first try")
    first_try = worktree.rev("HEAD")
    worktree.git("reset", "--hard", "HEAD~")
    (worktree.path / "kept.log").write_text("ignored, but added\n")
    worktree.git("add", "--force", "kept.log")

    said = backhaul(worktree, "abort", json=False).out

    [ref] = (DROPPED + name for name in clone.refs(DROPPED))
    assert ref in said and first_try in clone.git("rev-list", ref) and "kept.log" in clone.paths(ref)


def test_continue_moves_ignored_files_aside(backhaul, clone):
    worktree = pause(backhaul, clone, "main~")
    (worktree.path / "a.txt").write_text(SETTLED)
    (worktree.path / "mine.log").write_text("written by hand\n")

    [warning] = backhaul(clone, "continue").result["warnings"]

    [kept] = clone.path.glob(".git/backhaul/dropped/*/mine.log")
    assert kept.read_text() == "written by hand\n" and str(kept.parent) in warning


def test_abort_moves_ignored_files_aside(backhaul, clone):
    folders = []
    for words in ("a first try\n", "a second try\n"):
        worktree = pause(backhaul, clone)
        (worktree.path / "notes").mkdir()
        (worktree.path / "notes/mine.log").write_text(words)
        [saved] = backhaul(clone, "abort").json["saved"]
        folders.append(Path(saved["folder"]))
        assert "notes/mine.log" not in clone.paths(saved["ref"])

    assert [(folder / "notes/mine.log").read_text() for folder in folders] == [
        "a first try\n",
        "a second try\n",
    ]


@pytest.mark.parametrize("command", ["abort", "continue"])
@pytest.mark.parametrize("work", ["none", "an edit", "a commit"])
def test_work_inside_a_submodule_is_moved_aside(github, backhaul, clone, command, work):
    library = github.create_project("example/library")
    modules = f'[submodule "lib"]\npath = vendor/lib\nurl = {library.path}\n'
    clone.commit(
        "rel", {".gitmodules": modules, "vendor/lib": submodule(library.commit("main", {"x.c": "old\n"}))}
    )
    worktree = pause(backhaul, clone, "main~")
    (worktree.path / "a.txt").write_text(SETTLED)
    worktree.git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    inner = Repository(worktree.path / "vendor/lib")
    if work != "none":
        (inner.path / "x.c").write_text("mine\n")
    if work == "a commit":
        inner.git("commit", "--all", "--message=Mine")
        inner.git("checkout", "HEAD~")

    said = backhaul(clone, command, json=False).text

    kept = list(clone.path.glob(".git/backhaul/dropped/*"))
    assert len(kept) == (work != "none") and not worktree.path.exists()
    for folder in kept:
        changes = Repository(folder / "vendor/lib").git("diff", "HEAD@{1}" if work == "a commit" else "HEAD")
        assert str(folder) in said and "mine" in changes


@pytest.mark.parametrize("then", ["abort", "delete the worktree and pick again"])
def test_an_earlier_conflict_that_was_settled_is_saved(backhaul, clone, then):
    worktree = pause(backhaul, clone)
    (worktree.path / "a.txt").write_text(SETTLED)
    assert DROPPED not in backhaul(clone, "continue", code=1).out

    if then == "abort":
        ref = backhaul(clone, "abort").json["saved"][0]["ref"]
    else:
        shutil.rmtree(worktree.path)
        ref = named_in(
            backhaul(clone, "pick", "main~2..main", "--to=rel", "--local", "--pause", code=1).result
        )

    assert clone.read(f"{ref}~", "a.txt") == SETTLED


@pytest.mark.parametrize(("commits", "code"), [("main~", 0), ("main~2..main", 1)])
def test_skip_saves_the_edits_that_it_leaves_out(backhaul, clone, commits, code):
    (pause(backhaul, clone, commits).path / "a.txt").write_text(SETTLED)

    assert clone.read(named_in(backhaul(clone, "continue", "--skip", code=code).result), "a.txt") == SETTLED


@pytest.mark.parametrize("command", ["abort", "continue"])
def test_nothing_is_saved_if_nothing_is_lost(backhaul, clone, command):
    worktree = pause(backhaul, clone, "main~")
    if command == "continue":
        (worktree.path / "a.txt").write_text(SETTLED)
        worktree.git("commit", "--all", "--message=Settle")

    assert DROPPED not in backhaul(clone, command).out and clone.refs("refs/backhaul/") == {}


@pytest.mark.parametrize("level", [b"\x81", b"\x9f", b"\xa1\x61a", b"\x7f", b"\xc6"], ids=bytes.hex)
def test_a_state_that_is_nested_very_deeply_is_refused(backhaul, clone, level):
    pause(backhaul, clone).path.with_name("state").write_bytes(level * 300_000 + b"\x00")

    assert "is damaged" in backhaul(clone, "continue", code=2).error["message"]
    assert len(backhaul(clone, "abort").json["aborted"]) == 1
