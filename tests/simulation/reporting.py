"""A breach and a run's totals, as text."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from .move import Move, format_moves
from .oracle.verdicts import CHECKS, PROMISES, Breach
from .playing import Totals


def describe(moves: Sequence[Move], breach: Breach, seed_options: str = "") -> str:
    played = moves[: breach.position + 1]
    return "\n".join(
        [
            f"\nPromise {breach.promise} is broken: {PROMISES[breach.promise]}.",
            f"  {breach.check}: {breach.message}",
            *(f"    {move}" for move in played),
            *([f"  found by: tools/dev simulate {seed_options}"] if seed_options else []),
            f"  replay:   tools/dev simulate --replay '{format_moves(played)}'\n",
        ]
    )


def summarise(totals: Totals, failures: Counter[str], cpu_seconds: float) -> str:
    def row(title: str, items: Iterable[str]) -> str:
        text = ", ".join(item.replace(" ", "\0") for item in items)
        return textwrap.fill(f"{title}: {text}", 110, subsequent_indent="  ").replace("\0", " ")

    lines = [
        row("Moves that acted", (f"{m} {totals.acted[m]}/{n}" for m, n in sorted(totals.drawn.items()))),
        row("Results", (f"{name} {count}" for name, count in sorted(totals.outcomes.items()))),
        *(
            row(f"Judged for promise {promise}", (f"{check} {totals.judged[check]}" for check in checks))
            for promise, checks in CHECKS.items()
        ),
        f"{totals.sequences} sequences, {totals.drawn.total()} moves, {cpu_seconds:.0f} s of CPU",
        row("Sequences that failed", (f"{c} {n}" for c, n in failures.items())) if failures else "No breach.",
    ]
    return "\n".join(lines)
