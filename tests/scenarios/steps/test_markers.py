"""A conflict is not settled while a line of its markers is left, whoever settled it."""

from pathlib import Path

import pytest

from support.samples import start

SETTLED = [
    ("a.c", "int f() {\n}\n=======\nint g();\n", "", False),
    ("a.c", "int f() {\n}\n" + "=" * 12 + "\n", "a.c conflict-marker-size=12\n", False),
    ("a.md", "ours\n=======\ntheirs\n", "", False),
    ("a.md", "Known problems\n=======\n\nours and theirs\n", "", True),
    ("a.rst", "Usage\n=======\n\nours and theirs\n", "", True),
]


@pytest.mark.parametrize("by", ["a person", "the resolver"])
@pytest.mark.parametrize(("name", "content", "attributes", "is_accepted"), SETTLED)
def test_a_lone_divider_is_refused_and_a_heading_is_not(
    repo, backhaul, tmp_path, by, name, content, attributes, is_accepted
):
    (tmp_path / "settled").write_text(content)
    policy = {"resolve": {"command": f"cp {tmp_path}/settled {name}"}} if by == "the resolver" else {}
    start(repo, {name: "base\n", ".gitattributes": attributes}, policy)
    repo.commit("rel", {name: "ours\n"})
    pick = ("pick", repo.commit("main", {name: "theirs\n"}), "--to", "rel", "--local", "--pause")
    code = 0 if is_accepted else 1
    if by == "the resolver":
        run = backhaul(repo, *pick, code=code)
    else:
        Path(backhaul(repo, *pick, code=1).result["worktree"], name).write_text(content)
        run = backhaul(repo, "continue", code=code)

    if is_accepted:
        assert repo.read(run.result["head"], name) == content
    else:
        assert "markers" in run.text
