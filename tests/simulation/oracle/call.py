"""One run of the binary, as the checks see it."""

import functools
import json
from dataclasses import dataclass, field
from typing import Any

from ..world import World
from .truth import Truth


@dataclass
class Call:
    world: World
    args: list[str]
    local: bool
    by_name: bool  # A person named both the change and its target, which overrules the policy.
    before: Truth
    code: int = 0
    out: str = ""
    err: str = ""
    killed: bool = False
    raced: bool = False
    faulted: bool = False
    requests: list[str] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    described: set[int] = field(default_factory=set)  # The pull requests whose text or head it wrote.

    @property
    def command(self) -> str:
        return self.args[0]

    @property
    def dry_run(self) -> bool:
        return "--dry-run" in self.args

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """Empty if it printed no JSON."""
        try:
            return dict(json.loads(self.out))
        except ValueError:
            return {}

    @property
    def results(self) -> list[dict[str, Any]]:
        return list(self.report.get("results") or [])
