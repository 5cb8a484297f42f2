"""GitHub Actions events about a project on the stand-in, made from GitHub's example payloads.

bot = Bot(backhaul, project, tmp_path)
run = bot(events.landed(project, pull))              # in an empty folder, with GITHUB_TOKEN's rights
run = bot(events.comment(project, pull, "/backport rel"), inputs={"add_labels": "backport"})
run.outputs["created_pull_numbers"], run.summary, run.annotations
"""

import copy
import functools
import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .api import pulls, shapes
from .backhaul import ROOT, Backhaul, Overrides, Run, Where
from .model import Issue, Pull, Token
from .project import Project


@dataclass
class Event:
    name: str
    payload: dict[str, Any]


@functools.cache
def _examples() -> dict[str, list[dict[str, Any]]]:
    path = ROOT / "node_modules/@octokit/webhooks-examples/api.github.com/index.json"
    return {each["name"]: each["examples"] for each in json.loads(path.read_text())}


def _example(
    project: Project, name: str, action: str | None = None, having: str = "sender"
) -> dict[str, Any]:
    found = next(each for each in _examples()[name] if each.get("action") == action and each.get(having))
    payload = copy.deepcopy(found)
    payload["repository"] |= shapes.repository(project)
    return payload


def push(project: Project, branch: str, before: str, *, listed: int = 2048) -> Event:
    """The push that took a branch from `before` to where it is now."""
    payload = _example(project, "push", having="commits")
    commits = [
        payload["commits"][0] | {"id": commit.id, "message": commit.message}
        for commit in project.log(f"{before}..{branch}")
    ]
    payload |= {
        "ref": f"refs/heads/{branch}",
        "before": before,
        "after": project.rev(branch),
        "created": False,
    }
    return Event("push", payload | {"commits": commits[:listed], "head_commit": commits[-1]})


def landed(project: Project, first: Pull) -> Event:
    """The push that landed this pull request and all that came after it."""
    return push(project, first.base, first.base_sha)


def pull_request(project: Project, pull: Pull, action: str = "closed", label: str = "") -> Event:
    payload = _example(project, "pull_request", action)
    payload["number"] = pull.number
    payload["pull_request"] |= pulls.full(project, pull)
    if label:
        payload["label"]["name"] = label
    return Event("pull_request_target", payload)


def comment(
    project: Project, issue: Issue, body: str, author: str = "maintainer", action: str = "created"
) -> Event:
    payload = _example(project, "issue_comment", action)
    payload["issue"] |= shapes.issue(project, issue)
    payload["comment"] |= {"body": body, "user": shapes.user(project, author), "author_association": "MEMBER"}
    project.comment(issue, body, author)
    return Event("issue_comment", payload)


def dispatch(project: Project, **inputs: object) -> Event:
    return Event("workflow_dispatch", _example(project, "workflow_dispatch") | {"inputs": inputs})


def schedule() -> Event:
    """It has no webhook, and so no example."""
    return Event("schedule", {"schedule": "17 4 * * *"})


def runner_variables(project: Project, event: Event, folder: Path) -> dict[str, str]:
    """Lays out a job in an empty `folder`, and gives the variables that the runner would set."""
    for name in ("workspace", "temp"):
        (folder / name).mkdir()
    for name in ("output", "summary", "path"):
        (folder / name).touch()
    (folder / "event.json").write_text(json.dumps(event.payload))
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": event.name,
        "GITHUB_EVENT_PATH": str(folder / "event.json"),
        "GITHUB_REPOSITORY": project.full_name,
        "GITHUB_SERVER_URL": project.github.url,
        "GITHUB_GRAPHQL_URL": project.github.graphql_url,
        "GITHUB_WORKSPACE": str(folder / "workspace"),
        "GITHUB_OUTPUT": str(folder / "output"),
        "GITHUB_STEP_SUMMARY": str(folder / "summary"),
        "GITHUB_PATH": str(folder / "path"),
        "RUNNER_TEMP": str(folder / "temp"),
        "GIT_CONFIG_GLOBAL": "/dev/null",  # A runner has no git identity.
    }


def read_outputs(path: Path) -> dict[str, str]:
    """A GITHUB_OUTPUT file, as the runner reads it."""
    outputs = {}
    lines = iter(path.read_text().split("\n")[:-1])
    for line in lines:
        name, is_plain, value = line.partition("=")
        if not is_plain or "<<" in name:
            name, end = line.split("<<", 1)
            value = "\n".join(iter(lines.__next__, end))
        outputs[name] = value
    return outputs


@dataclass
class BotRun(Run):
    outputs: dict[str, str]
    summary: str

    @property
    def annotations(self) -> list[str]:
        """Every line that the runner would take for a command."""
        return [line for line in self.text.splitlines() if line.lstrip().startswith("::") or "##[" in line]


class Bot:
    def __init__(self, backhaul: Backhaul, project: Project, folder: Path) -> None:
        self.backhaul, self.project, self.folder = backhaul, project, folder
        self.token = project.github.actions_token()

    def __call__(
        self,
        event: Event,
        *args: object,
        inputs: Mapping[str, object] | None = None,
        clone: Where | None = None,
        code: int | None = 0,
        json: bool = True,
        env: Overrides | None = None,
        token: Token | None = None,
    ) -> BotRun:
        job = Path(tempfile.mkdtemp(dir=self.folder))
        variables: Overrides = {
            **runner_variables(self.project, event, job),
            **{f"INPUT_{name.upper()}": value for name, value in (inputs or {}).items()},
            **(env or {}),
        }
        where, token = clone or job / "workspace", token or self.token
        run = self.backhaul(where, "bot", *args, code=code, json=json, env=variables, token=token)
        return BotRun(run.code, run.out, run.err, read_outputs(job / "output"), (job / "summary").read_text())
