"""Runs the binary on a pseudo-terminal."""

import contextlib
import os
import pty
import subprocess
from pathlib import Path

from .backhaul import Backhaul, Overrides
from .repository import Repository


def at_a_terminal(
    backhaul: Backhaul, clone: Repository | Path, *args: str, typed: str = "", env: Overrides | None = None
) -> str:
    """Everything that the screen got."""
    screen, terminal = pty.openpty()
    process = subprocess.Popen(
        [backhaul.binary, *args],
        cwd=clone,
        env=backhaul.environment({"TERM": "xterm", **(env or {})}),
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
    )
    os.close(terminal)
    os.write(screen, typed.encode() + b"\x04")
    shown = b""
    with contextlib.suppress(OSError):  # Reading fails once the program has ended.
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert process.wait() == 0, shown.decode()
    return shown.decode()
