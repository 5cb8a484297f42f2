"""For the scenarios about what the branch `rel` has."""

from typing import Any

from .backhaul import Backhaul, Where
from .model import Pull
from .samples import text

LABEL = ["backport rel"]
CHECK = "check the pointer for null first"
FIX = {"a.txt": text({3: CHECK})}
TEST = {"tests/test_x.py": "assert the_fix_works()\n"}


def status(backhaul: Backhaul, where: Where, *flags: str, code: int = 0) -> Any:
    return backhaul(where, "status", "rel", "--all", *flags, code=code).json["branches"][0]


def state(backhaul: Backhaul, where: Where, number: int, *flags: str) -> Any:
    """That of a pull request, on which `status` and `where` must agree."""
    [row] = [row for row in status(backhaul, where, *flags)["changes"] if row["pr"] == number]
    [place] = backhaul(where, "where", number, "rel", *flags).json["branches"]
    assert place["state"] == row["state"]
    return row["state"]


def cited(pull: Pull) -> str:
    """The message of a backport by `git cherry-pick -x`."""
    return f"{pull.title}\n\n(cherry picked from commit {pull.merge_commit})"
