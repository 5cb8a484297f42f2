"""What sorenlouv/backport needs to run against the stand-in: its options, and answers to its queries."""

import json
from pathlib import Path
from typing import Any

from bench_cases import Case
from support import faults
from support.wire import Request, Response

# It starts a telemetry agent before it reads its options.
NO_TELEMETRY = {"ELASTIC_APM_ACTIVE": "false", "ELASTIC_APM_CLOUD_PROVIDER": "none"}
# It fetches whole histories, and by itself would clone all of one. This is the least that it can work in.
CLONE_OPTIONS = ("--depth=2", "--no-single-branch")


def configure(case: Case, home: Path, workspace: Path) -> dict[str, str]:
    """Writes its options, which have it work in `workspace`. Returns the variables that it needs."""
    github = case.project.github
    owner, name = case.project.full_name.split("/")
    host = github.url.removeprefix("http://")
    options = {
        "accessToken": github.token.secret,
        "githubApiBaseUrlV3": github.api_url,
        "githubApiBaseUrlV4": github.graphql_url,
        "gitHostname": host,
        "repoOwner": owner,
        "repoName": name,
        "pullNumber": case.pull.number,
        "targetBranches": [case.target],
        "dir": str(workspace),
        "fork": False,
        "copySourcePRLabels": True,
        "assignees": ["author"],
        "reviewers": ["reviewer"],
    }
    (home / ".backport").mkdir(exist_ok=True)
    (home / ".backport" / "config.json").write_text(json.dumps(options))

    def answer(request: Request, _proceed: faults.Proceed) -> Response:
        return Response.of({"data": _data(case, request.json["operationName"])})

    github.inject(answer, "POST", "/graphql", times=None)
    address = f"x-access-token:{github.token.secret}@{host}/"
    return NO_TELEMETRY | {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.http://{address}.insteadOf",
        "GIT_CONFIG_VALUE_0": f"https://{address}",
    }


def _data(case: Case, operation: str) -> dict[str, Any]:
    project, pull = case.project, case.pull
    no_config = {"__typename": "Commit", "remoteConfigHistory": {"edges": []}}
    if operation == "GithubConfigOptions":
        default = {"name": "main", "target": no_config}
        repository = {"illegalBackportBranch": None, "isPrivate": False, "defaultBranchRef": default}
        return {"viewer": {"login": project.github.token.login}, "repository": repository}
    if operation == "GetBranchId":
        return {"repository": {"ref": {"id": case.target}}}
    log = project.git("log", "-1", "--format=%cI%n%an%n%ae%n%B", str(pull.merge_commit))
    date, author, email, message = log.split("\n", 3)
    commit = {"oid": pull.merge_commit, "sha": pull.merge_commit, "message": message, "committedDate": date}
    if operation == "CommitByPullNumber":
        commits = {"totalCount": 1, "edges": [{"node": {"commit": {"message": pull.title}}}]}
        merged = commit | {"history": {"edges": [{"node": commit}]}}
        return {"repository": {"pullRequest": {"commits": commits, "mergeCommit": merged}}}
    assert operation == "CommitsBySha", operation
    owner, name = project.full_name.split("/")
    source = {
        "title": pull.title,
        "url": f"{project.github.url}/{project.full_name}/pull/{pull.number}",
        "number": pull.number,
        "labels": {"nodes": [{"name": label} for label in pull.labels]},
        "baseRefName": "main",
        "mergeCommit": commit | no_config,
        "timelineItems": {"edges": []},
    }
    about = {
        "__typename": "Commit",
        "repository": {"name": name, "owner": {"login": owner}},
        "author": {"name": author, "email": email},
        "associatedPullRequests": {"edges": [{"node": source}]},
    }
    return {"repository": {"object": commit | about}}
