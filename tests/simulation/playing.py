"""Plays a sequence in a new world."""

import dataclasses
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from support import GitHub

from .move import Move
from .moves import MOVES
from .oracle.verdicts import PROMISE_OF, Breach
from .world import World

_IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


@dataclass
class Totals:
    sequences: int = 0
    drawn: Counter[str] = field(default_factory=Counter)  # By move.
    acted: Counter[str] = field(default_factory=Counter)
    judged: Counter[str] = field(default_factory=Counter)  # By check.
    outcomes: Counter[str] = field(default_factory=Counter)  # By command and status.

    def add(self, other: "Totals") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


@dataclass
class Played:
    breaches: dict[str, Breach]
    totals: Totals
    idle: set[int]  # The positions of the moves that found nothing to do.
    log: list[str]
    refs: dict[str, str]  # The forge's, at the end.


def play(binary: Path, moves: Sequence[Move], keep: Path | None = None) -> Played:
    """The first move is `policy`. With `keep`, the repositories are made in that folder and stay."""
    totals, idle = Totals(1), set()
    with tempfile.TemporaryDirectory(
        prefix="simulation-", dir=_IN_MEMORY, ignore_cleanup_errors=True
    ) as name:
        folder = keep or Path(name)
        with GitHub(folder / "github") as github:
            world = World(binary, folder, github, moves[0])
            for position, step in enumerate(moves[1:], 1):
                world.verdicts.position, world.verdicts.hindered = position, bool(moves[0]["submodule"])
                world.log.append(f"--- {position}. {step}")
                totals.drawn[step.name] += 1
                if MOVES[step.name](world, step):
                    totals.acted[step.name] += 1
                else:
                    idle.add(position)
                world.stamp()
            world.backhaul.close()
            totals.judged, totals.outcomes = world.verdicts.judged, world.outcomes
            return Played(world.verdicts.breaches, totals, idle, world.log, world.forge.refs())


def with_true_promise(binary: Path, moves: Sequence[Move], breach: Breach) -> Breach:
    """A breach during a fault counts against promise 3 only if it takes the fault."""
    if breach.promise == PROMISE_OF[breach.check]:
        return breach
    calm = [step.without("fail", "submodule") for step in moves[: breach.position + 1]]
    if breach.check in play(binary, calm).breaches:
        return dataclasses.replace(breach, promise=PROMISE_OF[breach.check])
    return breach
