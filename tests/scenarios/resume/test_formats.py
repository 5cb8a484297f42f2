"""What an earlier release stored still works. The samples in tests/formats are never edited."""

import itertools
import shutil
from pathlib import Path

import pytest

from support import repository
from support.samples import start, text

RELEASED = sorted((Path(__file__).parents[2] / "formats").iterdir())


@pytest.mark.parametrize("samples", RELEASED, ids=lambda folder: folder.name)
def test_a_paused_backport_continues(repo, backhaul, monkeypatch, samples):
    # The sample names these commits, so their ids must repeat.
    monkeypatch.setattr(repository, "_clock", itertools.count(1_700_000_000, 60))
    start(repo, policy={"verify": ["grep settled a.txt"]})
    repo.commit("rel", {"a.txt": text({3: "the old way"})})
    commits = [
        repo.commit("main", files) for files in ({"a.txt": text({3: "a rewrite"})}, {"c.txt": "new\n"})
    ]
    paused = backhaul(repo, "pick", *commits, "--to", "rel", "--local", "--pause", code=1).result
    worktree = Path(paused["worktree"])
    shutil.copy(samples / "paused-state.cbor", worktree.with_name("state"))
    (worktree / "a.txt").write_text(text({3: "settled"}))

    result = backhaul(repo, "continue").result

    assert (result["status"], [step["status"] for step in result["steps"]]) == ("resolved", ["passed"])
    assert repo.changed("rel", result["branch"]) == ["a.txt", "c.txt"]
