"""How people merge the sample project's files. Blank lines divide a file into parts that merge apart."""

import re
from collections.abc import Callable, Mapping

Settle = Callable[[str, str, str], str]
"""Makes one text of a part's base, ours and theirs."""

_CONFLICT = re.compile(r"(?ms)^<{7} [^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7} [^\n]*\n")


class ConflictError(Exception):
    pass


def refuse(_base: str, _ours: str, _theirs: str) -> str:
    raise ConflictError


def keep_ours(_base: str, ours: str, _theirs: str) -> str:
    return ours


def keep_both(base: str, ours: str, theirs: str) -> str:
    """In a function, adds and removes the calls that they did. Anything else stays as we have it."""
    if not ours.startswith("def part_"):
        return ours
    old, new, lines = base.split("\n"), theirs.split("\n"), ours.split("\n")
    kept = [line for line in lines if "limit =" in line or line in new or line not in old]
    added = [line for line in new if line not in old and _is_new_call(line, ours)]
    end = next(at for at, line in enumerate(kept) if "flush" in line)
    return "\n".join(kept[:end] + added + kept[end:])


def merge(
    base: Mapping[str, str], ours: Mapping[str, str], theirs: Mapping[str, str], settle: Settle = keep_both
) -> dict[str, str]:
    def by_part(*texts: str) -> str:
        parts = [text.split("\n\n") for text in texts]
        if len({len(each) for each in parts}) > 1:
            return settle(*texts)
        return "\n\n".join(_choose(old, mine, other, settle) for old, mine, other in zip(*parts, strict=True))

    paths = sorted({*ours, *theirs})
    merged = {p: _choose(base.get(p, ""), ours.get(p, ""), theirs.get(p, ""), by_part) for p in paths}
    return {path: text for path, text in merged.items() if text}


def remove_markers(text: str, how: str) -> str:
    """`ours` drops their side, `stray` leaves one marker, and anything else keeps both sides' calls."""

    def settle(found: re.Match[str]) -> str:
        ours, theirs = found[1], found[2].splitlines(keepends=True)
        calls = "".join(line for line in theirs if _is_new_call(line, ours))
        return ours + {"ours": "", "stray": "=======\n" + calls}.get(how, calls)

    return _CONFLICT.sub(settle, text)


def _is_new_call(line: str, text: str) -> bool:
    """A call is known by its first argument, whatever became of the others."""
    return "(" in line and line.partition(",")[0] not in text


def _choose(base: str, ours: str, theirs: str, settle: Settle) -> str:
    return ours if theirs in (base, ours) else theirs if ours == base else settle(base, ours, theirs)
