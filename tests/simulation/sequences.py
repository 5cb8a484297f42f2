"""Draws a seed's moves. Each seed uses only some episodes, stray moves and settings, so that those meet."""

import random
import re

from . import episodes, sample
from .move import Move

_STRAY_PEOPLE = 0.2  # The chance of such a move after each move of an episode.
_STRAY_COMMAND = 0.05
_SWITCH = 0.15  # The chance that an episode is interrupted by the next.
_IMPORTED = 4  # In one of so many sequences, imported commits have the numbers of the fixes.


class _Draw:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.people = self.random.sample(episodes.PEOPLE, len(episodes.PEOPLE) // 2)
        self.commands = self.random.sample(episodes.COMMANDS, len(episodes.COMMANDS) // 2)
        self.settings: dict[str, str] = {}
        self.fixes = 0

    def values(self, move: Move) -> dict[str, str]:
        # A slash after a colon starts a path, as in `api:/pulls`.
        return {name: self.random.choice(re.split("(?<!:)/", value)) for name, value in move.options.items()}

    def with_options(self, name: str, given: dict[str, str]) -> Move:
        options = dict(given)
        for text, chance in episodes.OPTIONS.get(name, {}).items():
            if self.random.random() < chance:
                options = self.values(Move.parse(f"{name} {text}")) | options
        if not options.keys() & {"kill", "race", "fail"}:
            options.pop("at", None)
        first = {key: options[key] for key in ("fix", "to") if key in options}
        return Move(name, first | {key: value for key, value in options.items() if value})

    def moves(self, lines: list[str], fix: int, target: str) -> list[Move]:
        other = next(branch for branch in sample.BRANCHES if branch != target)
        meanings = {"+1": str(fix + 1), "other": other}
        moves = []
        for line in lines:
            template = Move.parse(self.random.choice(line.split("|")))
            options = {name: meanings.get(value, value) for name, value in self.values(template).items()}
            if template.name == "policy":
                self.settings = options | self.settings
            elif template.name != "-":
                moves.append(self.with_options(template.name, {"fix": str(fix), "to": target} | options))
        return moves

    def episode(self, lines: list[str]) -> list[Move]:
        fix, target = self.fixes + 1, self.random.choice(sample.BRANCHES)
        self.fixes += 2 if any("+1" in line for line in lines) else 1
        # Otherwise what earlier episodes left would shut the gate, whatever becomes of this fix.
        meets_gate = any("status" in line or "release" in line for line in lines)
        if self.random.random() < (0.8 if meets_gate else 0.2):
            lines = ["clear_backlog", *lines]
        moves = []
        for move in self.moves(lines, fix, target):
            moves.append(move)
            for strays, chance in ((self.people, _STRAY_PEOPLE), (self.commands, _STRAY_COMMAND)):
                if self.random.random() < chance:
                    moves += self.stray(self.random.choice(strays), fix, target)
        return moves

    def stray(self, line: str, fix: int, target: str) -> list[Move]:
        if line in ("land", "commit_in_private"):
            self.fixes += 1
            fix = self.fixes
        elif self.random.random() < 0.4:
            fix, target = self.random.randint(1, self.fixes), self.random.choice(sample.BRANCHES)
            if self.random.random() < 0.1:
                target = sample.NEW_BRANCH
        return self.moves([line], fix, target)


def draw(seed: int, length: int = 30, focus: int | None = None) -> list[Move]:
    """`policy`, and then at least that many moves. With `focus`, all episodes are about that promise, and
    none comes twice before all have come."""
    dice = _Draw(seed)
    promises = dice.random.sample(sorted(episodes.EPISODES), len(episodes.EPISODES))
    waiting: list[list[Move]] = []
    deck = dice.random.sample(episodes.EPISODES[focus], len(episodes.EPISODES[focus])) if focus else []
    while sum(map(len, waiting)) < length:
        of_next_promise = episodes.EPISODES[promises[len(waiting) % len(promises)]]
        lines = deck[len(waiting) % len(deck)] if deck else dice.random.choice(of_next_promise)
        waiting.append(dice.episode(lines))
    moves = []
    while waiting := [episode for episode in waiting if episode]:
        if len(waiting) > 1 and dice.random.random() < _SWITCH:
            waiting[:2] = reversed(waiting[:2])
        moves.append(waiting[0].pop(0))
    if seed % _IMPORTED == 0:
        moves = [Move("land", {**m.options, "imported": "yes"}) if m.name == "land" else m for m in moves]
    return [dice.with_options("policy", dice.settings), *moves]
