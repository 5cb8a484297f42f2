"""A small history that most scenarios start from, and real git as a reference."""

from collections.abc import Mapping

from .git import GitError
from .repository import Files, Repository


def text(edits: Mapping[int, str] | None = None, name: str = "line") -> str:
    """Thirty numbered lines, some replaced: `text({3: "fixed"})`."""
    return "".join(f"{(edits or {}).get(number, f'{name} {number}')}\n" for number in range(1, 31))


def start(repo: Repository, files: Files | None = None, policy: Mapping[str, object] | None = None) -> None:
    """`main` with a.txt (`text()`), b.txt, c.txt and `files`; `rel` cut from it, with a commit of its own;
    then a policy on `main` only."""
    repo.commit("main", {"a.txt": text(), "b.txt": "b\n", "c.txt": "c\n", **(files or {})}, "Start")
    repo.branch("rel")
    repo.commit("rel", {"version.txt": "1.0\n"}, "Release 1.0")
    repo.set_policy(policy or {})


def tree_from_git(
    repo: Repository, target: str, *commits: str, config: Mapping[str, str] | None = None
) -> str | None:
    """The tree that `git cherry-pick` makes with the target checked out, or None if it stops."""
    clone = repo.clone(
        f"--branch={target}", *(f"--config={key}={value}" for key, value in (config or {}).items())
    )
    try:
        clone.git("cherry-pick", *commits)
    except GitError:
        return None
    return clone.tree("HEAD")
