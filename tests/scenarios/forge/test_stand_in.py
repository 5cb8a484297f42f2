"""The stand-in refuses what GitHub refuses; the other scenarios prove little if it does not."""

import json
import urllib.error
import urllib.request

import pytest

from support import GitHub, faults, symlink
from support.git import GitError


def call(github, method, path, body=None, token=None):
    """The logged response to one API request."""
    request = urllib.request.Request(
        path if path.startswith(github.url) else github.api_url + path,
        json.dumps(body).encode() if body else None,
        {"Authorization": f"Bearer {(token or github.token).secret}"},
        method=method,
    )
    try:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    except urllib.error.HTTPError as error:
        error.close()
    return github.requests[-1].response


@pytest.fixture
def project(project):
    project.commit("main", {"a.txt": "a\n", "b.txt": "b\n" * 9, "c.txt": "c\n"})
    return project


@pytest.mark.parametrize(
    ("method", "landed", "parents"), [("squash", 1, 1), ("rebase", 2, 1), ("merge", 1, 2)]
)
def test_lands_as_github_does(github, project, method, landed, parents):
    pull = project.open_pull({"a.txt": "1\n"}, {}, {"a.txt": "2\n"}, fork=project.fork())
    project.commit("main", {"other.txt": "x\n"})
    project.land(pull, method)

    shown = call(github, "GET", "/repos/example/widget/pulls/1").json
    assert (shown["merged"], shown["commits"], shown["changed_files"]) == (True, 3, 1)
    assert shown["merge_commit_sha"] == project.rev("main")
    assert shown["head"]["sha"] == project.rev("refs/pull/1/head")
    assert (len(pull.landed), len(project.show("main").parents)) == (landed, parents)
    assert project.read("main", "a.txt") == "2\n"


def test_lists_files_with_patches(github, project):
    project.open_pull(
        {"a.txt": "1\n", "b.txt": None, "é d.txt": "b\n" * 9, "c.txt": symlink("a.txt"), "z": b"\0"}
    )
    files = {
        file["filename"]: file for file in call(github, "GET", "/repos/example/widget/pulls/1/files").json
    }

    assert {name: file["status"] for name, file in files.items()} == {
        "a.txt": "modified",
        "c.txt": "changed",
        "z": "added",
        "é d.txt": "renamed",
    }
    assert files["a.txt"]["patch"] == "@@ -1 +1 @@\n-a\n+1"
    assert "patch" not in files["z"]


def test_pages_through_links(github, project):
    for name in "xyz":
        project.add_label(name)
    first = call(github, "GET", "/repos/example/widget/labels?per_page=2")
    second = call(github, "GET", first.headers["Link"].partition(">")[0][1:])

    assert [label["name"] for label in first.json + second.json] == ["x", "y", "z"]
    assert 'rel="next"' not in second.headers["Link"]


def test_refuses_bad_pull_requests(github, project):
    pull = project.open_pull({"a.txt": "1\n"})
    project.branch("same")

    def refusal(head):
        response = call(
            github, "POST", "/repos/example/widget/pulls", {"title": "t", "base": "main", "head": head}
        )
        assert response.status == 422
        return str(response.json["errors"])

    assert "already exists" in refusal(pull.head)
    assert "No commits" in refusal("same")
    assert "invalid" in refusal("missing")


@pytest.mark.parametrize("options", [(), ("--depth=1",), ("--filter=blob:none",)])
def test_a_pull_request_follows_pushes(project, options):
    clone = project.clone(*options, credentials="helper")
    pull = project.open_pull({"a.txt": "1\n"})
    clone.git("fetch", "origin", "refs/pull/1/head:refs/heads/work")
    commit = clone.commit("work", {"a.txt": "2\n"})
    clone.git("push", "origin", f"work:refs/heads/{pull.head}")

    assert pull.head_sha == project.rev("refs/pull/1/head") == commit


def test_refuses_pushes(github, project):
    def push(branch, **credentials):
        clone = project.clone(**credentials)
        clone.commit("main", {".github/workflows/ci.yml": "on: push\n"})
        clone.git("push", "origin", f"main:refs/heads/{branch}")

    project.protected = ["*.x"]
    with pytest.raises(GitError, match="could not read Username"):
        push("work", credentials=None)
    with pytest.raises(GitError, match="denied to reviewer"):
        push("work", token=github.add_token("reviewer", write=False))
    with pytest.raises(GitError, match="without `workflows` permission"):
        push("work", token=github.actions_token())
    with pytest.raises(GitError, match="GH006"):
        push("work-1.x")
    assert list(project.branches()) == ["main"]


def test_a_fault_hits_the_chosen_requests(github, project):
    github.inject(faults.status(502), "GET", "/user$", nth=2, times=2)
    assert [call(github, "GET", "/user").status for _ in range(4)] == [200, 502, 502, 200]


def test_an_unknown_route_is_a_failure(tmp_path):
    with pytest.raises(AssertionError, match="GET /nowhere"), GitHub(tmp_path) as github:
        call(github, "GET", "/nowhere")
