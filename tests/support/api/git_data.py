"""The git data API, which makes blobs, trees and commits and moves no ref."""

import base64
import tempfile
from typing import Any

from ..git import GitError, to_bytes
from ..project import Project
from ..wire import Response
from . import shapes
from .routing import ApiError, Call, route

MOST_TREE_ENTRIES = 100


def _made(call: Call, kind: str, sha: str, **more: object) -> Response:
    return Response.of(dict(more, sha=sha, url=f"{shapes.api_url(call.project)}/git/{kind}/{sha}"), 201)


@route("POST", "~/git/blobs")
def create_blob(call: Call) -> Response:
    call.require_write()
    content = call.required("content")
    raw = (
        base64.b64decode(content, validate=True)
        if call.body.get("encoding") == "base64"
        else to_bytes(content)
    )
    return _made(call, "blobs", call.project.git("hash-object", "-w", "--stdin", stdin=raw))


def _write_tree(project: Project, base: str, entries: list[Any]) -> str:
    lines = "".join(
        f"{entry['mode']} {entry['sha']}\t{entry['path']}\0"
        if entry["sha"]
        else f"0 {'0' * 40}\t{entry['path']}\0"
        for entry in entries
    )
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": f"{folder}/index"}
        project.git("read-tree", base, env=index)
        project.git("update-index", "-z", "--index-info", stdin=to_bytes(lines), env=index)
        return project.git("write-tree", env=index)


@route("POST", "~/git/trees")
def create_tree(call: Call) -> Response:
    call.require_write()
    entries = call.required("tree")
    if len(entries) > MOST_TREE_ENTRIES:
        raise ApiError(422, "Sorry, your request timed out. It's likely that your input was too large.")
    assert call.token
    if not call.token.workflows and any(entry["path"].startswith(".github/workflows/") for entry in entries):
        raise ApiError(403, "Resource not accessible by integration")
    try:
        tree = _write_tree(call.project, call.body.get("base_tree", "--empty"), entries)
    except GitError:
        raise ApiError(422, "tree.sha is not a valid blob") from None
    return _made(call, "trees", tree, truncated=False, tree=[])


@route("POST", "~/git/commits")
def create_commit(call: Call) -> Response:
    """It is signed only for an App, and only if the request names no author and no committer."""
    call.require_write()
    assert call.token
    project, tree, parents = call.project, call.required("tree"), call.body.get("parents", [])
    signs = call.token.is_app and not {"author", "committer", "signature"} & set(call.body)
    sha = project.write_commit(tree, parents, call.required("message"), author=call.login, signed=signs)
    shape = shapes.commit(project, project.show(sha))
    verification = {
        **shapes.fill("signature payload verified_at", None),
        "verified": signs,
        "reason": "valid" if signs else "unsigned",
    }
    details = {
        **{key: shape["commit"][key] for key in ("author", "committer", "message", "tree")},
        **{key: shape[key] for key in ("node_id", "html_url")},
        "parents": [parent | {"html_url": project.html_url} for parent in shape["parents"]],
    }
    return _made(call, "commits", sha, verification=verification, **details)
