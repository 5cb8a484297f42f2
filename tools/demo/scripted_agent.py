"""Plays the agent in `tools/dev demo repair`. It is right only once the brief has the failure."""

import sys
from pathlib import Path

has_failed = "the delay is not capped\n" in sys.stdin.read()
cap = 5 if has_failed else 5000
Path("client.py").write_text(f"def delay(attempt):\n    return min(0.1 * 2**attempt, {cap})\n")
print(
    "This branch counts in seconds, so the cap is 5." if has_failed else "Added the cap to the old formula."
)
