"""Runs git with none of the machine's configuration."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "LC_ALL": "C",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "file:http",
    "GIT_EDITOR": "true",
    "GIT_AUTHOR_NAME": "maintainer",
    "GIT_AUTHOR_EMAIL": "maintainer@example.com",
    "GIT_COMMITTER_NAME": "maintainer",
    "GIT_COMMITTER_EMAIL": "maintainer@example.com",
}


class GitError(RuntimeError):
    pass


def to_text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def to_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def git_bytes(where: Path, *args: object, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
    """git's standard output. Raises GitError unless it exits 0."""
    command = ["git", *map(str, args)]
    done = subprocess.run(
        command, cwd=where, input=stdin, capture_output=True, env={**ENVIRONMENT, **(env or {})}
    )
    if done.returncode:
        raise GitError(f"{' '.join(command)} exited {done.returncode}: {to_text(done.stderr + done.stdout)}")
    return done.stdout


def git(where: Path, *args: object, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    """git's standard output as text, without its final line ends."""
    return to_text(git_bytes(where, *args, stdin=stdin, env=env)).rstrip("\n")
