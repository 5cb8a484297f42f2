"""A move is a name and options, all drawn before the sequence is played.

It names a fix by a number of its own and a branch by name, so it keeps its meaning when other moves are
removed. If what it names is not there, it does nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Move:
    name: str
    options: Mapping[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{k}={v}" if v != "yes" else k for k, v in self.options.items())])

    def __getitem__(self, option: str) -> str:
        """Empty if the move does not have it, which always means the plainest choice."""
        return self.options.get(option, "")

    @property
    def fix(self) -> int:
        return int(self["fix"] or 1)

    @property
    def target(self) -> str:
        return self["to"] or "1.1.x"

    def without(self, *names: str) -> "Move":
        return Move(self.name, {k: v for k, v in self.options.items() if k not in names})

    def companion(self, option: str) -> "Move":
        """The move that an option names, for the same target, and the same fix unless `other` names one."""
        return Move(self[option], {"fix": self["other"] or str(self.fix), "to": self.target})

    @staticmethod
    def parse(text: str) -> "Move":
        """`pick fix=3 local`"""
        name, *words = text.split()
        return Move(name, {key: value or "yes" for key, _, value in (word.partition("=") for word in words)})


def parse_moves(text: str) -> list[Move]:
    return [Move.parse(part) for part in text.split(";") if part.strip()]


def format_moves(moves: Iterable[Move]) -> str:
    return "; ".join(map(str, moves))
