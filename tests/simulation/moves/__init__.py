"""Every move by its name. A move returns whether it found anything to do."""

from ..table import COMMANDS, MOVES
from . import commands, in_clone, on_backports, on_branches, on_main

__all__ = ["COMMANDS", "MOVES", "commands", "in_clone", "on_backports", "on_branches", "on_main"]
