"""How the cost of one pick grows with its files, its commits, the path rules and the remote's other refs."""

import json
import signal
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from bench_contenders import measure
from support import Backhaul, GitHub, Project
from support.samples import text

ROUNDS = 3
LOCAL = ["--to", "rel", "--local", "--no-steps", "--dry-run"]


def module(number: int, edits: dict[int, str]) -> str:
    """Code, so that every check for concerns has work to do."""
    body = "".join(f"    {edits.get(line, f'step_{line}({number})')}\n" for line in range(12))
    return f"def function_{number}():\n{body}"


def with_changes(github: GitHub, name: str, files: int, commits: int) -> tuple[Project, list[str]]:
    """`commits` commits that edit `files` files between them. The target has edited one in ten."""
    project = github.create_project(f"example/{name}")
    paths = {number: f"d{number // 2000}/d{number // 20 % 100}/f{number}.py" for number in range(files)}
    project.commit("main", {path: module(number, {}) for number, path in paths.items()})
    project.branch("rel")
    project.commit("rel", {paths[number]: module(number, {10: "own()"}) for number in range(0, files, 10)})
    made = [
        project.commit("main", {paths[n]: module(n, {2: "fixed()"}) for n in range(first, files, commits)})
        for first in range(commits)
    ]
    project.git("repack", "-adq")
    return project, made


def cpu_of(user: Backhaul, folder: Path, arguments: Sequence[str]) -> float:
    command = [str(user.binary), "pick", *arguments]
    return statistics.median(measure(command, folder, user.environment()).cpu for _ in range(ROUNDS))


def compare(title: str, small: float, large: float) -> None:
    print(f"| {title} | {small:.2f} s | {large:.2f} s | {large / small:.1f} |", flush=True)


def by_size(github: GitHub, user: Backhaul, files: int, commits: int) -> float:
    project, made = with_changes(github, f"growth-{files}-{commits}", files, commits)
    return cpu_of(user, project.path, [*made, *LOCAL])


def by_rules(github: GitHub, user: Backhaul) -> float:
    """Returns how long the pick with many rules takes to stop after Ctrl-C."""
    project, made = with_changes(github, "growth-rules", 1000, 1)
    none = cpu_of(user, project.path, [*made, *LOCAL])
    shapes = ["other{}/**", "**/name{}.c", "d0/*/{{a{0},b{0}}}.py", "d0/d1/g{}.py"]
    rules = [{"match": shapes[number % 4].format(number), "rule": "skip"} for number in range(5000)]
    # Indented, it would be larger than a policy may be.
    project.set_policy(json.dumps({"schema": 1, "branches": {"rel": {"paths": rules}}}))
    many = cpu_of(user, project.path, [*made, *LOCAL])
    compare("1,000 files with no path rule and with 5,000", none, many)
    process = user.start(project.path, "pick", *made, *LOCAL)
    time.sleep(many / 2)
    began = time.perf_counter()
    process.send_signal(signal.SIGINT)
    user.finish(process, -signal.SIGINT)
    return time.perf_counter() - began


def by_refs(github: GitHub, user: Backhaul, refs: int) -> float:
    """Seconds on the clock, since the server does most of this work."""
    project = github.create_project(f"example/growth-refs-{refs}")
    root = project.commit("main", {"a.txt": text()})
    project.branch("rel")
    fix = project.commit("main", {"a.txt": text({3: "fixed"})})
    clone = project.clone()
    lines = sorted(f"{root} refs/pull/{number}/head\n" for number in range(refs))
    (project.path / "packed-refs").write_text(
        "# pack-refs with: peeled fully-peeled sorted \n" + "".join(lines)
    )
    command = [str(user.binary), "pick", fix, "--to", "rel", "--no-steps", "--dry-run"]
    return statistics.median(measure(command, clone.path, user.environment()).seconds for _ in range(ROUNDS))


def run(github: GitHub, user: Backhaul, files: int) -> None:
    print(f"\nGrowth of one pick, in own CPU time\n\n| | Small | Large | Ratio |\n{'|---' * 4}|")
    sizes = [by_size(github, user, count, 1) for count in (files, 10 * files)]
    compare(f"one commit of {files:,} and {10 * files:,} files", *sizes)
    commits = max(files // 60, 1)
    sizes = [by_size(github, user, count, count) for count in (commits, 10 * commits)]
    compare(f"{commits:,} and {10 * commits:,} commits", *sizes)
    stopped = by_rules(github, user)
    sizes = [by_refs(github, user, count) for count in (0, 200_000)]
    compare("no pull request refs and 200,000, by the clock", *sizes)
    print(f"\nThe pick with 5,000 path rules stops {stopped:.2f} s after Ctrl-C.")
