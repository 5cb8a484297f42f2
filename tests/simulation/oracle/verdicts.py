"""The checks by name, and what they found in one sequence."""

from collections import Counter
from dataclasses import dataclass

PROMISES = {
    0: "backhaul does not crash",
    1: "nothing is called tested, made ready, merged automatically, tagged or released without proof",
    2: '"the branch has it" is true of its files, and every command says the same',
    3: "what could not be checked is never taken for fine",
    4: "nothing private leaves",
    5: "a person's work is never lost",
}
CHECKS = {
    0: ["crash"],
    1: [
        "passed",
        "described",
        "ready",
        "auto-merge",
        "wanted",
        "tag",
        "release",
        "gutted-step",
        "fix-confirmed",
        "own-tests",
    ],
    2: ["backported", "owed", "tags", "gate", "present", "whole", "twice", "agreement"],
    3: ["despite-fault", "missing-name", "unknown-label"],
    4: ["unpublished", "secret", "agent", "dry-run", "local"],
    5: ["on-forge", "in-clone", "abort", "exclusion", "labels", "undone"],
}
PROMISE_OF = {check: promise for promise, checks in CHECKS.items() for check in checks}


@dataclass(frozen=True)
class Breach:
    check: str
    message: str
    position: int  # Of the move, in its sequence.
    promise: int


class Verdicts:
    def __init__(self) -> None:
        self.judged = Counter[str]()
        self.breaches: dict[str, Breach] = {}  # The first of each check.
        self.position = 0
        self.hindered = False  # Something keeps this move from checking all that it should.

    def judge(self, check: str, holds: object, otherwise: str) -> None:
        promise = PROMISE_OF[check]
        self.judged[check] += 1
        if self.hindered and promise in (1, 2):
            self.judged["despite-fault"] += 1
            promise = 3
        if not holds:
            self.breaches.setdefault(check, Breach(check, otherwise, self.position, promise))
