"""The files that differ between two commits, as GitHub lists them."""

import functools
import itertools
import re

from ..git import git_bytes, to_text
from ..project import Project
from .shapes import Json, fill

_STATUS = {"A": "added", "D": "removed", "M": "modified", "R": "renamed", "T": "changed"}
_LARGEST_PATCH = 400_000


@functools.lru_cache(maxsize=256)
def files(project: Project, base: str, head: str) -> list[Json]:
    """From the merge base of two commit ids to the second."""
    output = git_bytes(
        project.path, "diff", "-M", "-z", "--raw", "--no-abbrev", "--patch", f"{base}...{head}"
    )
    raw, _, patch = to_text(output).partition("\0\0")
    fields = iter(raw.split("\0"))
    entries = []
    for hunks in _hunks_by_file(patch):
        *_, old_blob, new_blob, status = next(fields).split()
        entry = {"previous_filename": next(fields)} if status[0] == "R" else {}
        entry |= {"filename": next(fields), "status": _STATUS[status[0]]}
        entry["sha"] = old_blob if status == "D" else new_blob
        entries.append(entry | _summary(hunks) | fill("blob_url raw_url contents_url", project.html_url))
    return entries


def _hunks_by_file(patch: str) -> list[str]:
    sections = re.split(r"(?m)^diff --git ", patch)[1:]
    # A change of type shows as two sections with one heading.
    by_file = itertools.groupby(sections, key=lambda section: section.partition("\n")[0])
    return ["".join("".join(section.partition("\n@@")[1:])[1:] for section in group) for _, group in by_file]


def _summary(hunks: str) -> Json:
    added, deleted = hunks.count("\n+"), hunks.count("\n-")
    counts = {"additions": added, "deletions": deleted, "changes": added + deleted}
    return {**counts, "patch": hunks.removesuffix("\n")} if 0 < len(hunks) < _LARGEST_PATCH else counts
