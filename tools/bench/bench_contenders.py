"""The tools that are raced, each as the command that a job would run, and how one run is measured."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

import bench_sorenlouv
from bench_cases import Case
from support import Backhaul
from support.api import pulls, shapes

# The same work for both actions: all of the metadata is copied.
COPYING = {
    "copy_labels_pattern": ".*",
    "copy_assignees": "true",
    "copy_requested_reviewers": "true",
    "copy_milestone": "true",
}
# The least that git needs. It stops at the push: it opens nothing.
PLAIN_GIT = """
    git fetch --quiet --depth=2 origin "$MERGED" "$TARGET:refs/remotes/origin/$TARGET"
    ours=$(git commit-tree "origin/$TARGET^{tree}" -p "$MERGED^" -m ours)
    tree=$(git merge-tree --write-tree "$ours" "$MERGED")
    git push --quiet origin "$(git commit-tree "$tree" -p "origin/$TARGET" -m Backport):refs/heads/by-git"
"""


@dataclass
class Measure:
    seconds: float
    megabytes: float  # The peak of the largest process, git's included.
    cpu: float  # Seconds, git's included and the stand-in's not.
    requests: int = 0


@dataclass
class Contender:
    name: str
    command: list[str]
    inputs: Mapping[str, str]
    opens: bool = True
    copies_milestone: bool = True
    clone_options: Sequence[str] = ("--depth=1",)
    configure: Callable[[Case, Path, Path], Mapping[str, str]] | None = None


def contenders(binary: Path, korthout: Path | None, sorenlouv: Path | None, node: str) -> list[Contender]:
    found = [Contender("backhaul", [str(binary), "bot"], COPYING)]
    if korthout:
        declared = yaml.safe_load((korthout.parent.parent / "action.yml").read_text())["inputs"]
        defaults = {name: _as_input(about.get("default", "")) for name, about in declared.items()}
        found.append(Contender("korthout", [node, str(korthout)], defaults | COPYING))
    if sorenlouv:
        command = [node, str(sorenlouv), "--non-interactive"]
        found.append(
            Contender(
                "sorenlouv",
                command,
                {},
                copies_milestone=False,
                clone_options=bench_sorenlouv.CLONE_OPTIONS,
                configure=bench_sorenlouv.configure,
            )
        )
    return [*found, Contender("plain git", ["sh", "-ec", PLAIN_GIT], {}, opens=False)]


def measure(command: list[str], folder: Path, env: Mapping[str, str]) -> Measure:
    # A child of this process would count this process's memory as its own; one of `time` does not.
    began = time.perf_counter()
    done = subprocess.run(
        ["time", "-f", "%M %U %S", *command], cwd=folder, env=env, capture_output=True, text=True
    )
    seconds = time.perf_counter() - began
    if done.returncode:
        raise SystemExit(f"{command[0]} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    kilobytes, user, system = map(float, done.stderr.split()[-3:])
    return Measure(seconds, kilobytes / 1024, user + system)


def run_job(contender: Contender, case: Case, user: Backhaul, workspace: Path) -> tuple[Measure, str]:
    """Acts on the event of the merge. Also returns the tree that was pushed."""
    project, github = case.project, case.project.github
    event = {
        "action": "closed",
        "number": case.pull.number,
        "pull_request": pulls.full(project, case.pull),
        "repository": shapes.repository(project),
    }
    (user.home / "event.json").write_text(json.dumps(event))
    (user.home / "output").write_text("")
    inputs = {**contender.inputs, "github_token": github.token.secret, "github_workspace": workspace}
    env = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": "pull_request_target",
        "GITHUB_EVENT_PATH": user.home / "event.json",
        "GITHUB_OUTPUT": user.home / "output",
        "GITHUB_REPOSITORY": project.full_name,
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_GRAPHQL_URL": github.graphql_url,
        "MERGED": case.pull.merge_commit,
        "TARGET": case.target,
    } | {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
    if contender.configure:
        env |= contender.configure(case, user.home, workspace)
    result = measure(contender.command, workspace, user.environment(env))
    result.requests = len(github.api_requests())

    if not contender.opens:
        tree = project.tree("by-git")
        project.delete_branch("by-git")
        return result, tree
    assert project.open_pulls(case.target), [comment.body for comment in case.pull.comments]
    [backport] = project.open_pulls(case.target)
    assert "bug" in backport.labels and backport.reviewers, contender.name
    assert backport.milestone or not contender.copies_milestone, contender.name
    return result, project.tree(backport.head)


def _as_input(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
