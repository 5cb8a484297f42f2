"""The search for the earlier changes that a conflicting pick needs."""

import pytest


@pytest.fixture
def pick(backhaul, repo):
    def run(commit, *options, code=1):
        return backhaul(repo, "pick", commit, "--to", "rel", "--local", *options, code=code).result

    return run


def start(repo, files):
    repo.commit("main", files)
    repo.branch("rel")


def needs(result):
    return [each["commit"] for each in result["prerequisites"]]


def settings(limit=1, other=1):
    return f"limit = {limit}\n\nmiddle\n\nother = {other}\n"


def test_it_names_the_chain_oldest_first_and_nothing_else(repo, pick):
    start(repo, {"a": settings(), "b": "x = 1\n"})
    helper = repo.commit("main", {"b": "x = 2\n"}, "Prepare (#1)")
    repo.commit("main", {"a": settings(other=2)}, "Unrelated (#2)")
    first = repo.commit("main", {"a": settings(2, 2), "b": "x = 3\n"}, "Raise (#3)")
    fix = repo.commit("main", {"a": settings(3, 2)}, "Raise again (#4)")

    assert [(each["commit"], each["pr"]) for each in pick(fix)["prerequisites"]] == [(helper, 1), (first, 3)]

    result = pick(fix, "--with-prerequisites", code=0)

    assert result["status"] == "clean"
    assert [repo.read(result["head"], path) for path in "ab"] == [settings(3), "x = 3\n"]


def test_a_change_that_a_later_one_undid_is_not_needed(repo, pick):
    start(repo, {"a": settings()})
    needed = repo.commit("main", {"a": settings(2)})
    repo.commit("main", {"a": settings(7)})
    repo.commit("main", {"a": settings(2)})
    fix = repo.commit("main", {"a": settings(3)})

    assert needs(pick(fix)) == [needed]


def test_a_missing_file_needs_the_change_that_added_it(repo, pick):
    start(repo, {"other": "x\n"})
    added = repo.commit("main", {"a": settings()})
    repo.commit("main", {"a": settings(other=2)})
    fix = repo.commit("main", {"a": settings(2, 2)})

    assert needs(pick(fix)) == [added]


def test_a_change_that_was_backported_in_another_form_is_not_asked_for_again(repo, pick):
    start(repo, {"a": settings(), "b": "x = 1\n"})
    earlier = repo.commit("main", {"a": settings(2), "b": "x = 2\n"})
    repo.commit(
        "rel", {"a": settings(5), "b": "x = 5\n"}, f"Adapted\n\n(cherry picked from commit {earlier})"
    )
    fix = repo.commit("main", {"a": settings(3)})

    result = pick(fix)

    assert needs(result) == []
    assert result["warnings"] == [
        "the search for prerequisites gave up: no earlier change on the source explains the conflict in a"
    ]


@pytest.mark.parametrize("infer", [True, False])
def test_a_prerequisite_may_apply_by_inference_alone(repo, pick, infer):
    start(repo, {"a": settings(), "b": "x = 1\ny = 1\n"})
    repo.commit("rel", {"b": "x = 1\ny = 2\n"})
    first = repo.commit("main", {"a": settings(2), "b": "x = 2\ny = 1\n"})
    fix = repo.commit("main", {"a": settings(3)})

    result = pick(fix, "--with-prerequisites", *([] if infer else ["--no-infer"]), code=None)

    assert (result["status"], needs(result)) == (("resolved", [first]) if infer else ("conflict", []))


def test_it_gives_up_on_a_long_chain_and_says_so(repo, pick):
    start(repo, {"a": settings()})
    chain = [repo.commit("main", {"a": settings(limit)}) for limit in range(2, 24)]

    result = pick(chain[-1])

    assert needs(result) == []
    assert "more than 20 changes" in result["warnings"][0]


def test_it_can_be_skipped(repo, pick):
    start(repo, {"a": settings()})
    repo.commit("main", {"a": settings(2)})

    result = pick(repo.commit("main", {"a": settings(3)}), "--no-prerequisites")

    assert (needs(result), result["warnings"]) == ([], [])


@pytest.mark.parametrize("shape", ["--depth=1", "--filter=blob:none"])
def test_it_works_in_a_shallow_or_partial_clone(backhaul, project, shape):
    start(project, {"a": settings()})
    first = project.merged_pull({"a": settings(2)})
    fix = project.merged_pull({"a": settings(3)})

    result = backhaul(project.clone(shape), "pick", fix.number, "--to", "rel", code=1).result

    assert [each["pr"] for each in result["prerequisites"]] == [first.number]
