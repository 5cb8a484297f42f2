"""The forge at one moment, and what follows from its files."""

import copy
import re
from typing import Any

from support import Pull

from .. import sample
from ..objects import Files
from ..sample import Fix
from ..world import Change, World


def exclusions_in(files: Files) -> set[tuple[str, str]]:
    """Each branch with a change that the policy excludes from it."""
    branches = sample.load_policy(files[sample.POLICY])["branches"]
    listed = ((name, (branch or {}).get("exclude") or []) for name, branch in branches.items())
    return {(name, str(each["change"]).lstrip("#")) for name, entries in listed for each in entries}


def shown_as_extra(pull: Pull) -> frozenset[str]:
    """What a description shows as only in the backport. An agent may take a neighbouring line along."""
    shown = re.findall(r"(?m)^Only in this backport.*\n\n`+diff\n((?:[-+ ].*\n)+)", pull.body or "")
    return frozenset(sample.marks_in("".join(re.findall(r"(?m)^\+.*\n", "".join(shown)))))


class Truth:
    def __init__(self, world: World) -> None:
        self.world = world
        self.refs = world.forge.folder.refs()
        self.changes = list(world.changes)
        self.pulls = {pull.number: _frozen(pull) for pull in world.forge.pulls}
        self.public_releases = {each.tag_name for each in world.forge.releases if not each.draft}
        self.main = world.objects.files(self.refs["refs/heads/main"])
        self.policy: Any = sample.load_policy(self.main[sample.POLICY])

    def tip(self, branch: str) -> str:
        return self.refs.get(f"refs/heads/{branch}", "")

    def is_retired(self, branch: str) -> bool:
        return bool((self.policy["branches"].get(branch) or {}).get("state") == "retired")

    def is_labelled(self, change: Change, branch: str) -> bool:
        return f"backport {branch}" in self.pulls[change.pull.number].labels

    def is_on_main(self, fix: Fix) -> bool:
        return fix.marks <= sample.marks_of(self.main)

    def changes_of(self, fix: Fix) -> list[Change]:
        return [change for change in self.changes if change.fix == fix]

    def is_reverted(self, fix: Fix) -> bool:
        return any(change.reverts for change in self.changes_of(fix)[-1:]) and not self.is_on_main(fix)

    def is_excluded(self, change: Change, branch: str) -> bool:
        names = {name for where, name in exclusions_in(self.main) if where == branch}
        return str(change.pull.number) in names or any(
            len(n) > 6 and change.after.startswith(n) for n in names
        )

    def has(self, files: Files, fix: Fix, branch: str) -> bool:
        """All of it, or what remained after someone settled its conflict in a pull request for all to see."""
        found = fix.marks & sample.marks_of(files)
        return found == fix.marks or (bool(found) and (fix.number, branch) in self.world.left_out)

    def why_unwanted(self, fix: Fix, branch: str) -> str:
        merged = [change for change in self.changes_of(fix) if not change.reverts]
        reasons = {
            "main has reverted it": self.is_reverted(fix),
            "it is excluded": merged and self.is_excluded(merged[-1], branch),
            "the branch is retired": self.is_retired(branch),
            "no label asks for it": merged
            and (fix.number, branch) not in self.world.asked
            and not any(self.is_labelled(change, branch) for change in merged),
        }
        return next((reason for reason, applies in reasons.items() if applies), "")

    def owed(self, files: Files, branch: str, oldest: int | None = None) -> set[str]:
        """What must hold back a release of these files. Where the manual leaves room, nothing does.

        With `oldest`, only that many of the first changes count.
        """
        owed = set()
        before_cut = self.world.objects.history(self.world.cut_at.get(branch) or self.tip("main"))
        for fix, last in {change.fix: change for change in self.changes}.items():
            if last not in self.changes[:oldest]:
                continue
            if last.after in before_cut or any(
                self.is_excluded(each, branch) for each in self.changes_of(fix)
            ):
                continue
            if self.is_reverted(fix) and fix.marks <= sample.marks_of(files) and not last.is_silent:
                owed.add(f"#{last.pull.number}, the revert of fix {fix.number}")
            elif self.is_on_main(fix) and self.is_labelled(last, branch) and not self.has(files, fix, branch):
                owed.add(f"#{last.pull.number}, fix {fix.number}")
        return owed


def _frozen(pull: Pull) -> Pull:
    frozen = copy.copy(pull)
    frozen.labels = list(pull.labels)
    return frozen
