"""A repository on a real Gitea, with the methods of the stand-in's `Project` that the shared stories use.

Commits are read straight from the server's own git directory, and are written by pushing. Pull requests
are snapshots, so read one again with `pull(number)` after something has changed it.
"""

import base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .model import Comment, Issue, Pull, Release, Status
from .repository import Files, Repository
from .wire import Request, Response, Server

if TYPE_CHECKING:
    from .gitea import Gitea

MERGE_STYLES = ["merge", "squash", "rebase", "rebase-merge", "fast-forward-only", "manually-merged"]


class GiteaProject(Repository):
    def __init__(self, gitea: "Gitea", full_name: str) -> None:
        super().__init__(gitea.folder / f"data/gitea-repositories/{full_name}.git")
        self.gitea, self.full_name = gitea, full_name
        self.html_url = f"{gitea.url}/{full_name}"
        self.clone_url = f"{self.html_url}.git"
        # Where commits are made before they are pushed. Clones are made beside it.
        self._draft = Repository.create(gitea.folder / f"users/{full_name}.git")
        self._draft.adopt(self.path, {})

    def api(self, method: str, path: str = "", body: object = None, *, user: str = "maintainer") -> Any:
        return self.gitea.api(method, f"/repos/{self.full_name}{path}", body, user=user)

    # Commits

    def commit(
        self,
        branch: str,
        files: Files,
        message: str | bytes = "Change files",
        *,
        author: str = "author",
        encoding: str | None = None,
    ) -> str:
        if tip := self.find(f"refs/heads/{branch}"):
            self._draft.branch(branch, tip)
        commit = self._draft.commit(branch, files, message, author=author, encoding=encoding)
        self._push(self._draft.path, {branch: commit})
        return commit

    def branch(self, name: str, start: str = "main") -> None:
        self._push(self._draft.path, {name: self.rev(start)})

    def adopt(self, source: Path, branches: Mapping[str, str]) -> None:
        self._push(source, branches)

    def clone(self, *options: str) -> Repository:
        """A clone with no credentials of its own."""
        path = self._draft._unused("clone")
        self._draft.git(*self._log_in(), "clone", "--quiet", "--template=", *options, self.clone_url, path)
        return Repository(path)

    def _log_in(self) -> list[str]:
        basic = base64.b64encode(f"maintainer:{self.gitea.token.secret}".encode()).decode()
        return ["-c", f"http.extraheader=Authorization: Basic {basic}"]

    def _push(self, source: Path, branches: Mapping[str, str]) -> None:
        refs = [f"+{commit}:refs/heads/{name}" for name, commit in branches.items()]
        Repository(source).git(*self._log_in(), "push", "--quiet", self.clone_url, *refs)
        self.gitea.wait_for(lambda: not self.api("GET")["empty"], "the first push to be noticed")

    # Pull requests

    @property
    def pulls(self) -> list[Pull]:
        return sorted(map(self._read_pull, self.api("GET", "/pulls?state=all")), key=lambda pull: pull.number)

    def open_pulls(self, base: str | None = None) -> list[Pull]:
        return [pull for pull in self.pulls if pull.state == "open" and base in (None, pull.base)]

    def pull(self, number: int) -> Pull:
        return self._read_pull(self.api("GET", f"/pulls/{number}"))

    def open_pull(
        self,
        *commits: Files,
        title: str = "Fix the widget",
        base: str = "main",
        head: str | None = None,
        body: str = "",
        labels: Sequence[str] = (),
        assignees: Sequence[str] = (),
        reviewers: Sequence[str] = (),
        milestone: str | None = None,
    ) -> Pull:
        """Opens a pull request with one commit for each mapping of files, on a new branch from `base` or on
        the existing branch `head`."""
        head = head or f"topic-{len(self.refs('refs/pull/')) + 1}"
        self._draft.branch(head, self.find(f"refs/heads/{head}") or self.rev(base))
        for index, files in enumerate(commits):
            self._draft.commit(head, files, title if len(commits) == 1 else f"{title}, part {index + 1}")
        if commits:
            self._push(self._draft.path, {head: head})
        wanted = {"title": title, "body": body, "base": base, "head": head}
        details = {
            "labels": [self.add_label(name) for name in labels],
            "assignees": assignees,
            "reviewers": reviewers,
            "milestone": self._find_or_make("milestones", "title", milestone) if milestone else 0,
        }
        return self._read_pull(self.api("POST", "/pulls", wanted | details, user="author"))

    def land(self, pull: Pull, method: str = "squash") -> str:
        """Merges a pull request in one of MERGE_STYLES and returns its `merge_commit_sha`."""
        pull.base_sha, how = self.rev(pull.base), {"Do": method}
        if method == "manually-merged":
            self.api("PATCH", "", {"has_pull_requests": True, "allow_manual_merge": True})
            self._draft.branch(pull.base, pull.base_sha)
            how["MergeCommitID"] = self._draft.merge(pull.base, self.rev(pull.head), f"Merge {pull.head}")
            self._push(self._draft.path, {pull.base: pull.base})
            # By the time that a person marks it as merged, Gitea has found that it has no commits left.
            self.gitea.wait_for(lambda: not self.api("GET", f"/pulls/{pull.number}/commits"), "its check")

        def try_to_merge() -> bool:
            try:
                self.api("POST", f"/pulls/{pull.number}/merge", how)
            except RuntimeError as refusal:
                if "try again later" not in str(refusal):
                    raise
                return False
            return True

        self.gitea.wait_for(try_to_merge, f"#{pull.number} to be mergeable")
        merged = self.pull(pull.number)
        pull.state, pull.merged_at, pull.landed = merged.state, merged.merged_at, merged.landed
        return pull.merge_commit

    def merged_pull(self, *commits: Files, method: str = "squash", **details: Any) -> Pull:
        pull = self.open_pull(*commits, **details)
        self.land(pull, method)
        return pull

    def add_label(self, name: str) -> int:
        return self._find_or_make("labels", "name", name, color="ededed")

    def label(self, issue: Issue, *names: str) -> None:
        self.api("POST", f"/issues/{issue.number}/labels", {"labels": [self.add_label(n) for n in names]})

    def comment(self, issue: Issue, body: str, author: str = "maintainer") -> None:
        self.api("POST", f"/issues/{issue.number}/comments", {"body": body}, user=author)

    def _find_or_make(self, kind: str, key: str, name: str, **details: str) -> int:
        known = [each for each in self.api("GET", f"/{kind}?limit=50") if each[key] == name]
        return int((known[0] if known else self.api("POST", f"/{kind}", {key: name, **details}))["id"])

    def _read_pull(self, found: Any) -> Pull:
        comments = self.api("GET", f"/issues/{found['number']}/comments") if found["comments"] else []
        return Pull(
            **{key: found[key] for key in ("number", "title", "body", "state", "draft", "merged_at")},
            author=found["user"]["login"],
            labels=[label["name"] for label in found["labels"]],
            assignees=[user["login"] for user in found["assignees"] or []],
            reviewers=[user["login"] for user in found["requested_reviewers"] or []],
            team_reviewers=[team["name"] for team in found["requested_reviewers_teams"] or []],
            milestone=found["milestone"] and found["milestone"]["title"],
            comments=[Comment(each["user"]["login"], each["body"]) for each in comments],
            base=found["base"]["ref"],
            base_sha=found["base"]["sha"],
            head=found["head"]["ref"],
            head_sha=found["head"]["sha"],
            head_project=self,  # type: ignore[arg-type]
            landed=[found["merge_commit_sha"]] if found["merged"] else [],
        )

    # Checks, releases and events

    def add_check(self, rev: str, name: str, conclusion: str | None = "success") -> None:
        self.api("POST", f"/statuses/{self.rev(rev)}", {"context": name, "state": conclusion or "pending"})

    def statuses_of(self, commit: str) -> list[Status]:
        found = self.api("GET", f"/commits/{commit}/statuses")
        return [Status(commit, each["context"], each["status"], each["description"]) for each in found]

    @property
    def releases(self) -> list[Release]:
        keys = ("tag_name", "target_commitish", "name", "body", "draft", "prerelease")
        return [Release(**{key: each[key] for key in keys}) for each in self.api("GET", "/releases")]

    @contextmanager
    def webhook(self, *events: str) -> Iterator[list[Request]]:
        """The deliveries of these events to a server on loopback, as they arrive."""
        deliveries: list[Request] = []

        def receive(request: Request) -> Response:
            deliveries.append(request)
            return Response(204)

        server = Server(receive)
        config = {"url": server.url, "content_type": "json"}
        hook = self.api(
            "POST", "/hooks", {"type": "gitea", "active": True, "events": events, "config": config}
        )
        try:
            yield deliveries
        finally:
            self.api("DELETE", f"/hooks/{hook['id']}")
            server.stop()
