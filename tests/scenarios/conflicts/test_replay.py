"""tools/replay, which measures backhaul against a project's own backports."""

import subprocess
import sys
from pathlib import Path

from support.backhaul import default_binary

REPLAY = Path(__file__).parents[3] / "tools/replay"


def replay(clone):
    command = [sys.executable, REPLAY, clone, "--binary", default_binary()]
    return subprocess.run(command, capture_output=True, text=True)


def test_it_finds_backports_by_their_citation_and_scores_them(repo):
    # For each file: the target's text, the fix on main, and what the maintainers committed.
    cases = {
        "clean": ("f(a, 1)\n", "f(a, 2)\n", "f(a, 2)\n"),
        "adapted": ("f(a, 1)\n", "f(a, 2)\n", "f(a, 3)\n"),
        "same": ("f(b, 1)\n", "f(a, 2)\n", "f(b,  2)\n\n"),
        "other": ("f(b, 1)\n", "f(a, 2)\n", "f(c, 2)\n"),
        "unfinished": ("f(b, 1)\n", "f(a, 2)\n", "<<<<<<< HEAD\nf(b, 1)\n=======\nf(a, 2)\n>>>>>>> fix\n"),
        "stopped": ("f(a, 3)\n", "f(a, 2)\n", "f(a, 4)\n"),
    }
    repo.commit("main", dict.fromkeys(cases, "f(a, 1)\n"))
    repo.branch("rel")
    repo.commit("rel", {name: target for name, (target, _, _) in cases.items()})
    for name, (_, fixed, backported) in cases.items():
        fix = repo.commit("main", {name: fixed})
        repo.commit("rel", {name: backported}, message=f"Fix {name}\n\n(cherry picked from commit {fix})")
    repo.commit("rel", {"new": "x\n"}, message=f"Add\n\n(cherry picked from commit {'1' * 40})")
    refs = repo.refs()

    done = replay(repo)

    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines() == [
        "conflicts: 3; same 1 (33.3%), other 1, stopped 1; precision 50.0%",
        "clean picks: 1; same 1, with a concern 0",
        "rule words: same 1, other 1",
    ]
    assert repo.refs() == refs


def test_a_clone_without_backports_is_an_error(repo):
    repo.commit("main", {"a": "x\n"})

    done = replay(repo)

    assert done.returncode == 1
    assert "no commit" in done.stderr
