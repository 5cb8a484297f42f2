"""Delta debugging: leaves out moves, and then options, for as long as the same check fails."""

from collections.abc import Sequence
from pathlib import Path

from .move import Move
from .oracle.verdicts import Breach
from .playing import play


class _Shrinker:
    def __init__(self, binary: Path, moves: Sequence[Move], breach: Breach) -> None:
        self.binary, self.moves, self.breach = binary, list(moves[: breach.position + 1]), breach

    def accepts(self, moves: list[Move]) -> bool:
        if moves == self.moves:
            return False
        played = play(self.binary, moves)
        if not (breach := played.breaches.get(self.breach.check)):
            return False
        self.moves = [step for at, step in enumerate(moves[: breach.position + 1]) if at not in played.idle]
        self.breach = breach
        return True

    def drop_moves(self) -> None:
        fix = self.moves[-1].fix
        self.accepts([self.moves[0], *(step for step in self.moves[1:] if step.fix == fix)])
        size = len(self.moves) // 2
        while size:
            end = len(self.moves) - 1
            while end > 1:
                start = max(1, end - size)
                self.accepts(self.moves[:start] + self.moves[end:])
                end = min(start, len(self.moves) - 1)
            size //= 2

    def drop_options(self) -> None:
        for at in reversed(range(len(self.moves))):
            names = [
                name for step in self.moves[at : at + 1] for name in step.options if name not in ("fix", "to")
            ]
            if len(names) > 1 and self._drop(at, *names):
                continue
            for name in names:
                self._drop(at, name)

    def _drop(self, at: int, *names: str) -> bool:
        return self.accepts([step.without(*names) if n == at else step for n, step in enumerate(self.moves)])


def shrink(binary: Path, moves: Sequence[Move], breach: Breach) -> tuple[list[Move], Breach]:
    shrinker = _Shrinker(binary, moves, breach)
    shrinker.drop_moves()
    shrinker.drop_options()
    return shrinker.moves, shrinker.breach
