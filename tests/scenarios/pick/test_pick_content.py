"""The tree of a backport is the one that `git cherry-pick` makes on the target, or else backhaul stops."""

import pytest

from support import executable, submodule, symlink
from support.samples import start, text, tree_from_git

FIX = {"a.txt": text({3: "fixed"})}
AS_GIT = ("--to", "rel", "--local", "--no-infer", "--no-prerequisites")
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12\n"
MANY = {f"many/{index}.txt": f"{index}\n" for index in range(1100)}
PACKAGE = {f"old/{name}.txt": text(name=name) for name in "xyz"}
MOVED_PACKAGE = {"old": None} | {path.replace("old/", "new/"): content for path, content in PACKAGE.items()}


def crlf(content):
    return content.replace("\n", "\r\n")


# name: (files at the cut, the target's change, the change to pick)
CASES = {
    "edits far apart": ({}, {"a.txt": text({25: "rel"})}, FIX),
    "edits to one line": ({}, {"a.txt": text({3: "rel"})}, FIX),
    "file against directory, with a sibling": ({}, {"d/x": "x\n", "d.c": "c\n"}, {"d": "file\n"}),
    "directory against file, with a sibling": ({}, {"d": "file\n", "d.c": "c\n"}, {"d/x": "x\n"}),
    "directory replaced by a file": ({"d/x": "x\n"}, {"d/y": "y\n"}, {"d/x": None, "d": "file\n"}),
    "rename with two candidates": (
        {"src/z.txt": text(name="z")},
        {"src/z.txt": None, "lib/other.txt": text(name="z"), "new/z.txt": text(name="z")},
        {"src/z.txt": text({3: "fixed"}, "z")},
    ),
    "one content added with two modes": ({}, {"run": executable("x\n")}, {"run": "x\n"}),
    "empty file renamed and edited": ({"empty": ""}, {"empty": None, "moved": ""}, {"empty": "x\n"}),
    "rename on the target": ({}, {"a.txt": None, "moved.txt": text({25: "rel"})}, FIX),
    "rename among many edits": (
        MANY,
        dict.fromkeys(MANY, "edited\n") | {"a.txt": None, "moved.txt": text({25: "rel"})},
        FIX,
    ),
    "rename in the change": ({}, {"a.txt": text({25: "rel"})}, {"a.txt": None, "moved.txt": text()}),
    "rename against rename": ({}, {"a.txt": None, "x.txt": text()}, {"a.txt": None, "y.txt": text()}),
    "rename against delete": ({}, {"a.txt": None}, {"a.txt": None, "y.txt": text()}),
    "edit against delete": ({}, {"a.txt": None}, FIX),
    "delete against edit": ({}, {"a.txt": text({25: "rel"})}, {"a.txt": None}),
    "delete": ({}, {}, {"b.txt": None}),
    "mode against edit": ({}, {"a.txt": text({25: "rel"})}, {"a.txt": executable(text())}),
    "symbolic link": ({"link": symlink("a.txt")}, {}, {"link": symlink("b.txt")}),
    "symbolic link on both sides": (
        {"l": symlink("a.txt")},
        {"l": symlink("c.txt")},
        {"l": symlink("b.txt")},
    ),
    "submodule pointer": ({"sub": submodule("1" * 40)}, {}, {"sub": submodule("2" * 40)}),
    "submodule that differs": ({"sub": submodule("1" * 40)}, {"sub": submodule("3" * 40)}, FIX),
    "binary": ({"bin": b"\0a"}, {}, {"bin": b"\0b"}),
    "binary on both sides": (
        {"f": "\0" + text()},
        {"f": "\0" + text({25: "x"})},
        {"f": "\0" + text({3: "y"})},
    ),
    "CRLF": ({"w": crlf(text())}, {"w": crlf(text({25: "rel"}))}, {"w": crlf(text({3: "fixed"}))}),
    "no final line end": ({"n": text() + "end"}, {"n": text({3: "rel"}) + "end"}, {"n": text() + "END"}),
    "union on the target only": (
        {},
        {".gitattributes": "a.txt merge=union\n", "a.txt": text({3: "rel"})},
        FIX,
    ),
    "union on the source only": (
        {".gitattributes": "a.txt merge=union\n"},
        {".gitattributes": None, "a.txt": text({3: "rel"})},
        FIX,
    ),
    "union in a subdirectory": (
        {"d/log": text()},
        {"d/.gitattributes": "log merge=union\n", "d/log": text({3: "rel"})},
        {"d/log": text({3: "fixed"})},
    ),
    "binary by attribute": ({}, {".gitattributes": "a.txt binary\n", "a.txt": text({25: "rel"})}, FIX),
}


def assert_same_as_git(repo, backhaul, where, fix, config=None):
    expected = tree_from_git(repo, "rel", fix, config=config)
    result = backhaul(where, "pick", fix, *AS_GIT, code=0 if expected else 1).result
    if expected:
        assert (result["status"], where.tree(result["head"])) == ("clean", expected)
    else:
        assert result["status"] == "conflict"
        assert result["conflicts"]
    return expected


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_git(repo, backhaul, case):
    base, target, change = CASES[case]
    start(repo, base)
    repo.commit("rel", target)
    fix = repo.commit("main", change)

    assert_same_as_git(repo, backhaul, repo, fix)
    if "union" in case or "attribute" in case:  # A checkout of main offers the wrong attributes.
        assert_same_as_git(repo, backhaul, repo.clone(), fix)


@pytest.mark.parametrize(
    ("target", "config"),
    [
        (
            {".gitattributes": "a.txt merge=joined\n", "a.txt": text({25: "rel"})},
            {"merge.joined.driver": "cat %B >> %A"},
        ),
        (
            {".gitattributes": "a.txt text\n", "a.txt": crlf(text({25: "rel"}))},
            {"merge.renormalize": "false"},
        ),
    ],
    ids=["merge driver", "no renormalizing"],
)
def test_agrees_with_git_under_the_users_configuration(repo, backhaul, target, config):
    start(repo)
    repo.commit("rel", target)
    fix = repo.commit("main", FIX)
    clone = repo.clone(*(f"--config={key}={value}" for key, value in config.items()))

    assert_same_as_git(repo, backhaul, clone, fix, config)


def test_follows_a_package_that_moved_on_the_source(repo, backhaul):
    start(repo, PACKAGE)
    repo.commit("main", MOVED_PACKAGE)
    fix = repo.commit("main", {"new/x.txt": text({3: "fixed"}, "x"), "new/added.txt": "added\n"})
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert repo.changed("rel", result["head"]) == ["old/added.txt", "old/x.txt"]


def test_a_conflict_names_its_files_and_publishes_nothing(project, backhaul):
    start(project)
    project.commit("rel", {"a.txt": text({3: "something else"})})
    fix = project.merged_pull({"a.txt": text({3: "fixed", 25: "fixed too"}), "b.txt": "fixed\n"})
    clone = project.clone()
    result = backhaul(clone, "pick", fix.number, "--to", "rel", code=1).result

    assert (result["status"], result["pull_request"]) == ("conflict", None)
    assert [conflict["path"] for conflict in result["conflicts"]] == ["a.txt"]
    assert "backport-1-to-rel" not in project.branches()
    assert "a.txt" in backhaul(clone, "pick", fix.number, "--to", "rel", code=1, json=False).text


def test_an_edit_to_a_later_file_names_the_change_that_added_it(repo, backhaul):
    start(repo)
    repo.commit("main", {"new.txt": text(name="new")}, "Add a file (#5)")
    repo.commit("main", {"new.txt": text({3: "fixed"}, "new")}, "Fix it (#6)")
    result = backhaul(repo, "pick", 6, "--to", "rel", "--local", code=1).result

    assert result["conflicts"] == [{"path": "new.txt", "kind": "modify/delete"}]
    assert [prerequisite["pr"] for prerequisite in result["prerequisites"]] == [5]


def test_a_union_merge_across_line_endings_does_not_duplicate_lines_silently(repo, backhaul):
    start(repo, {".gitattributes": "a.txt merge=union\n"})
    repo.commit("rel", {"a.txt": crlf(text())})
    result = backhaul(repo, "pick", repo.commit("main", FIX), "--to", "rel", "--local", code=1).result

    assert result["conflicts"] == [{"path": "a.txt", "kind": "merge-driver"}]


@pytest.mark.parametrize("side", ["rel", "main"])
def test_lfs_on_one_branch_only_is_named(repo, backhaul, side):
    start(repo, {"data.bin": "real content\n"})
    repo.commit(side, {".gitattributes": "*.bin filter=lfs -text\n", "data.bin": POINTER.format("1" * 64)})
    fix = repo.commit("main", {"data.bin": POINTER.format("2" * 64) if side == "main" else "new content\n"})
    run = backhaul(repo, "pick", fix, "--to", "rel", "--local", "--no-prerequisites", code=1)

    assert "data.bin" in run.out
    assert "lfs" in run.out.lower()


def test_a_change_that_the_target_has_is_present(github, project, backhaul):
    start(project)
    project.commit("rel", FIX | {"b.txt": "rolled up with it\n"}, "Several backports at once")
    fix = project.merged_pull(FIX)
    result = backhaul(project.clone("--depth=1"), "pick", fix.number, "--to", "rel").result

    assert (result["status"], result["pull_request"]) == ("present", None)
    assert not github.sent("POST", "/git-receive-pack$")


def test_a_change_from_before_the_cut_is_present_even_if_edited_since(repo, backhaul):
    repo.commit("main", {"a.txt": text()})
    fix = repo.commit("main", FIX)
    repo.branch("rel")
    repo.commit("rel", {"a.txt": text({3: "improved"})})

    assert backhaul(repo, "pick", fix, "--to", "rel", "--local").result["status"] == "present"


def test_a_backport_that_was_edited_since_is_present(repo, backhaul):
    start(repo)
    fix = repo.commit("main", FIX)
    repo.branch("rel", backhaul(repo, "pick", fix, "--to", "rel", "--local").result["head"])
    repo.commit("rel", {"a.txt": text({3: "improved"})})

    assert backhaul(repo, "pick", fix, "--to", "rel", "--local").result["status"] == "present"


def test_a_backport_that_was_reverted_can_be_made_again(repo, backhaul):
    start(repo)
    fix = repo.commit("main", FIX, "Fix a")
    backport = repo.commit("rel", FIX, f"Fix a\n\n(cherry picked from commit {fix})")
    repo.commit("rel", {"a.txt": text()}, f'Revert "Fix a"\n\nThis reverts commit {backport}.')

    assert backhaul(repo, "pick", fix, "--to", "rel", "--local").result["status"] == "clean"


def test_commits_that_the_target_has_are_left_out(repo, backhaul):
    start(repo)
    repo.commit("rel", FIX)
    commits = [repo.commit("main", FIX, "Has it"), repo.commit("main", {"b.txt": "fixed\n"}, "Lacks it")]
    result = backhaul(repo, "pick", *commits, "--to", "rel", "--local").result

    assert [commit.subject for commit in repo.log(f"rel..{result['head']}")] == ["Lacks it"]


def test_an_empty_commit_is_present(repo, backhaul):
    start(repo)

    assert (
        backhaul(repo, "pick", repo.commit("main", {}), "--to", "rel", "--local").result["status"]
        == "present"
    )


@pytest.mark.parametrize("revert", ["of the merge", "squashed", "of another merge"])
def test_a_reverted_backport_is_not_present_when_the_change_conflicts(repo, backhaul, revert):
    start(repo)
    fix = repo.commit("main", FIX, "Fix a")
    repo.branch("backport", "rel")
    repo.commit("backport", FIX, f"Fix a\n\n(cherry picked from commit {fix})")
    merge = repo.merge("rel", "backport")
    repo.branch("other", "rel")
    repo.commit("other", {"b.txt": "other\n"})
    other = repo.merge("rel", "other")
    message = {
        "of the merge": f"Back it out\n\nThis reverts commit {merge}, reversing",
        "squashed": 'Revert "[Backport rel] Fix a" (#3)',
        "of another merge": f"Back it out\n\nThis reverts commit {other}, reversing",
    }[revert]
    repo.commit("rel", {"a.txt": text({3: "another way"})}, message)
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local", code=None).result

    assert result["status"] == ("present" if revert == "of another merge" else "conflict")


def test_a_commit_that_is_left_out_for_a_citation_is_named_and_needs_review(repo, backhaul):
    start(repo)
    fix, more = repo.commit("main", FIX), repo.commit("main", {"b.txt": "fixed\n"})
    holder = repo.commit("rel", {"a.txt": text({3: "a part"})}, f"Fix\n\n(cherry picked from commit {fix})")

    for commits, status in (([fix], "present"), ([fix, more], "resolved")):
        result = backhaul(repo, "pick", *commits, "--to", "rel", "--local").result
        assert result["status"] == status
        assert any(fix[:9] in warning and holder[:9] in warning for warning in result["warnings"])
