"""Every move by its name. The modules in `moves` fill the table."""

from collections.abc import Callable

from .move import Move
from .world import World

Play = Callable[[World, Move], bool]
MOVES: dict[str, Play] = {}
COMMANDS: set[str] = set()  # The moves that run the command of the same name.


def move(play: Play) -> Play:
    MOVES[play.__name__] = play
    return play


def command(*names: str) -> Callable[[Play], Play]:
    def register(play: Play) -> Play:
        MOVES.update(dict.fromkeys(names, play))
        COMMANDS.update(names)
        return play

    return register
