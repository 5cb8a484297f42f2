"""A merge has only as much of a change as its files do."""

import pytest

from support.history import CHECK, FIX, LABEL, state, status
from support.samples import start, text


def merge_as(repo, branch, other, files=None):
    """A merge whose files are the branch's own but for `files`, as `-s ours` or a settled conflict leaves."""
    before = repo.rev(branch)
    tree = repo.tree(repo.commit(branch, files or {}))
    merge = repo.write_commit(tree, [before, repo.rev(other)], f"Merge {other}\n", author="a", signed=False)
    repo.branch(branch, merge)


@pytest.mark.parametrize("shape", ["--no-tags", "--depth=1"])
@pytest.mark.parametrize("method", ["squash", "merge"])
def test_a_merge_that_drops_a_change_does_not_bring_it(project, backhaul, shape, method):
    start(project, policy={"branches": {"rel": {}}})
    project.merged_pull(FIX, labels=LABEL, method=method)
    merge_as(project, "rel", "main")
    project.git("tag", "v1.0.1", "rel")
    clone = project.clone(shape)

    backhaul(clone, "status", "--check", code=1)
    [place] = backhaul(clone, "where", 1).json["branches"]
    assert (place["state"], place["tags"]) == ("owed", [])

    assert backhaul(project.clone(shape), "pick", 1).result["status"] == "clean"
    project.land(project.open_pulls()[0])
    project.git("tag", "v1.0.2", "rel")
    [place] = backhaul(clone, "where", 1).json["branches"]
    assert (place["state"], place["tags"]) == ("backported", ["v1.0.2"])


@pytest.mark.parametrize(
    ("merged", "expected"),
    [
        ({3: CHECK, 20: "and release the lock after"}, "backported"),
        ({3: "check it in the older way", 20: "and release the lock after"}, "backported"),
        ({20: "and release the lock after"}, "partial"),
        ({10: "something else entirely"}, "owed"),
    ],
    ids=["whole", "adapted", "one hunk", "none"],
)
def test_a_merge_has_as_much_of_a_change_as_its_files_do(project, backhaul, merged, expected):
    start(project)
    project.merged_pull({"a.txt": text({3: CHECK, 20: "and release the lock after"})}, labels=LABEL)
    merge_as(project, "rel", "main", {"a.txt": text({27: "the branch's own", **merged})})

    assert state(backhaul, project.clone(), 1) == expected


def test_a_merge_brings_a_change_as_later_ones_left_it(project, backhaul):
    start(project)
    project.commit("rel", {"a.txt": text({27: "the branch's own"})})
    project.merged_pull(FIX, title="First", labels=LABEL)
    project.merged_pull({"a.txt": text({3: "check it better than that"})}, title="Better", labels=LABEL)
    project.merged_pull({"new.c": "int mistake;\n"}, title="Oops", labels=LABEL)
    project.merged_pull({"new.c": None}, title='Revert "Oops"')
    project.merge("rel", "main")
    clone = project.clone()

    assert [state(backhaul, clone, number) for number in (1, 2, 3)] == ["backported"] * 2 + ["excluded"]
    backhaul(clone, "status", "rel", "--check")


def test_a_merge_into_the_source_that_drops_a_fix_does_not_port_it(repo, backhaul):
    start(repo)
    fix = repo.commit("rel", FIX, "Hot fix")
    merge_as(repo, "main", "rel")

    assert [one["commit"] for one in status(backhaul, repo, "--local")["branch_only"]] == [fix]
    assert backhaul(repo, "pick", fix, "--to", "main", "--local").result["status"] == "clean"


def test_a_commit_of_a_merge_is_not_on_the_branch_because_its_neighbour_is(repo, backhaul):
    start(repo)
    repo.branch("topic")
    first = repo.commit("topic", {"b.txt": "tidied\n"}, "Tidy")
    second = repo.commit("topic", FIX, "Fix")
    repo.merge("main", "topic", "Merge pull request #1 from example/topic")
    repo.commit("rel", {"b.txt": "tidied\n"}, f"Tidy\n\n(cherry picked from commit {first})")
    repo.commit("main", {"a.txt": text({3: CHECK, 20: "later"})})

    result = backhaul(repo, "pick", second, "--to", "rel", "--local").result
    assert (result["status"], result["warnings"]) == ("clean", [])


def test_a_labelled_change_in_a_squashed_feature_branch_is_owed(project, backhaul):
    start(project)
    project.branch("feature")
    project.merged_pull(FIX, base="feature", labels=LABEL)
    project.merged_pull({"new.c": text(name="feature")}, head="feature", title="A feature")
    clone = project.clone("--depth=1")

    [row] = [row for row in status(backhaul, clone, "--check", code=1)["changes"] if row["blocks"]]
    assert (row["pr"], state(backhaul, clone, 1)) == (1, "owed")

    backhaul(clone, *row["next"].split()[1:])
    assert state(backhaul, clone, 1) == "open"
    project.land(project.open_pulls()[0])
    backhaul(clone, "status", "rel", "--check")


@pytest.mark.parametrize("method", ["squash", "merge"])
@pytest.mark.parametrize("keeps_it", [True, False])
def test_a_feature_branch_does_not_bring_an_excluded_change_unseen(project, backhaul, method, keeps_it):
    policy = {"pull_request": {"auto_merge": "squash"}, "verify": ["true"]}
    start(project, policy=policy | {"branches": {"rel": {"exclude": [{"change": 1, "reason": "risky"}]}}})
    project.branch("feature")
    project.merged_pull(FIX, base="feature")
    rest = {"new.c": text(name="feature")} | ({} if keeps_it else {"a.txt": text()})
    feature = project.merged_pull(rest, head="feature", title="A feature", labels=LABEL, method=method)

    result = backhaul(project.clone("--depth=1"), "pick", feature.number).result

    found = [each["detail"] for each in result["concerns"] if each["kind"] == "excluded"]
    assert found == ["#2 contains #1, which is excluded from rel: risky"] * keeps_it
    assert project.open_pulls()[0].draft == keeps_it


@pytest.mark.parametrize("keeps_it", [True, False])
@pytest.mark.parametrize(("digits", "clone_flags"), [(40, ["--depth=1"]), (12, ["--depth=1"]), (12, [])])
def test_a_squash_does_not_bring_an_excluded_commit_unseen(project, backhaul, digits, clone_flags, keeps_it):
    start(project)
    project.branch("feature")
    risky = project.commit("feature", FIX)[:digits]
    rest = {"new.c": text(name="feature")} | ({} if keeps_it else {"a.txt": text()})
    feature = project.merged_pull(rest, head="feature", title="A feature", labels=LABEL)
    exclude = [{"change": risky, "reason": "risky"}, {"change": "ab" * 20, "reason": "no longer exists"}]
    project.set_policy({"branches": {"rel": {"exclude": exclude}}})

    result = backhaul(project.clone(*clone_flags), "pick", feature.number).result

    found = [each["detail"] for each in result["concerns"]]
    assert found == [f"#1 contains {risky}, which is excluded from rel: risky"] * keeps_it
    assert project.open_pulls()[0].draft == keeps_it
