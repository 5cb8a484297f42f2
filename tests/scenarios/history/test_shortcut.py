"""A pick reads the history only where it must, and gives the answer that `status` gives."""

import pytest

from support.history import CHECK, FIX, LABEL, TEST, cited, state, status
from support.samples import start, text


@pytest.mark.parametrize("first", ["open", "excluded"])
def test_a_change_that_silently_repeats_a_reverted_one_gets_one_answer(project, backhaul, first):
    exclude = [{"change": 1, "reason": "too risky"}] * (first == "excluded")
    start(project, policy={"branches": {"rel": {"exclude": exclude}}})
    project.merged_pull(FIX, title="Fix", labels=LABEL)
    backhaul(project.clone(), "pick", 1)
    project.merged_pull({"a.txt": text()}, title='Revert "Fix"')
    again = project.merged_pull(FIX, title="Something else", labels=LABEL).number
    opened = project.open_pulls()

    assert state(backhaul, project.clone(), again) == "excluded"
    assert backhaul(project.clone("--depth=1"), "pick", again).result["status"] == "skipped"
    assert project.open_pulls() == opened


def test_a_pick_says_when_the_clone_lacks_the_history_to_check_it(repo, backhaul):
    start(repo)
    fix = repo.commit("main", FIX, "Fix")
    for name in "123":
        repo.commit("rel", {name: "later\n"})
    clone = repo.clone("--depth=2", "--no-single-branch")

    result = backhaul(clone, "pick", fix, "--to", "rel", "--local").result
    assert [concern["kind"] for concern in result["concerns"]] == ["not-checked"]


@pytest.mark.parametrize(("other_is_open", "fetches"), [(False, 1), (True, 2)])
def test_a_fresh_change_is_picked_without_the_history(project, github, backhaul, other_is_open, fetches):
    start(project)
    project.commit("rel", {"a.txt": text({25: "released"})})
    for step in range(8):
        project.commit("main", {"steps": f"{step}\n"})
    if other_is_open:
        backhaul(project.clone(), "pick", project.merged_pull({"b.txt": "other\n"}, labels=LABEL).number)
    fix = project.merged_pull({"a.txt": text({3: f"line 3\n{CHECK}"})}, title="Fresh", labels=LABEL)
    clone = project.clone("--depth=1")
    github.requests.clear()

    assert backhaul(clone, "pick", fix.number).result["status"] == "clean"

    assert sum(b"packfile\n" in request.response.body for request in github.requests) == fetches
    assert not clone.find(project.rev("main~6"))


def test_a_wrong_date_on_the_source_costs_a_clean_pick_no_history(project, backhaul):
    start(project)
    for number in range(40):
        project.commit("main", {"b.txt": f"{number}\n"})
    project.merged_pull(FIX, labels=LABEL)
    work = project.clone()
    dates = {"GIT_AUTHOR_DATE": "2001-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"}
    work.git("commit", "--allow-empty", "--message=Made on a machine whose clock is wrong", env=dates)
    work.git("push", "origin", "main")
    clone = project.clone("--depth=1")

    assert backhaul(clone, "pick", 1).result["status"] == "clean"
    assert clone.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").count("commit") < 30


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
@pytest.mark.parametrize("by", ["number", "merge_commit"])
@pytest.mark.parametrize("repeats", [False, True])
def test_an_exclusion_costs_the_history_only_if_it_may_be_the_same_change(
    project, backhaul, method, by, repeats
):
    start(project)
    risky = project.merged_pull(FIX, title="Risky", method=method, labels=LABEL)
    project.commit("main", {"a.txt": text()}, 'Revert "Risky"')
    project.commit("main", {"a.txt": None, "z.txt": text()}, "Rename it")
    project.commit("rel", {"a.txt": None, "z.txt": text()}, "Rename it")
    project.set_policy({"branches": {"rel": {"exclude": [{"change": getattr(risky, by), "reason": "no"}]}}})
    for step in range(24):
        project.commit("main", {"steps": f"{step}\n"})
    line = CHECK if repeats else "release the lock afterwards"
    fix = project.merged_pull({"z.txt": text({3: line})}, title="Fresh", labels=LABEL)
    clone = project.clone("--depth=1")

    assert backhaul(clone, "pick", fix.number).result["status"] == ("skipped" if repeats else "clean")
    assert bool(clone.find(project.rev("main~20"))) == repeats


def test_a_silent_re_land_of_a_rebased_pull_request_gets_one_answer(project, backhaul):
    start(project)
    project.merged_pull(FIX, TEST, labels=LABEL, method="rebase")
    project.merged_pull({"a.txt": text(), "tests/test_x.py": None}, title='Revert "Fix the widget"')
    again = project.merged_pull(FIX | TEST, title="Something else", labels=LABEL).number

    assert state(backhaul, project.clone(), again) == "owed"
    assert backhaul(project.clone("--depth=1"), "pick", again).result["status"] == "clean"
    project.land(project.open_pulls()[0])
    status(backhaul, project.clone(), "--check")


def test_a_re_land_gets_one_answer_while_the_rebased_original_has_an_open_backport(project, backhaul):
    start(project)
    project.merged_pull(FIX, TEST, labels=LABEL, method="rebase", messages=["Guard it", "Test it"])
    backhaul(project.clone(), "pick", 1)
    undo = {"a.txt": text(), "tests/test_x.py": None}
    project.merged_pull(undo, message='Revert "Fix the widget" (#3)\n\nReverts example/widget#1')
    again = project.merged_pull(FIX | TEST, title='Reapply "Fix the widget"', labels=LABEL).number

    assert state(backhaul, project.clone(), again) == "excluded"
    assert backhaul(project.clone("--depth=1"), "pick", again).result["status"] == "skipped"


@pytest.mark.parametrize(
    ("commits", "expected"), [([FIX | TEST], ("excluded", "skipped")), ([FIX, TEST], ("owed", "clean"))]
)
def test_a_re_land_gets_one_answer_after_a_revert_among_other_work(project, backhaul, commits, expected):
    start(project)
    project.merged_pull(*commits, labels=LABEL, method="rebase")
    backhaul(project.clone(), "pick", 1)
    undo = {"a.txt": text(), "tests/test_x.py": None, "other.txt": text()}
    project.merged_pull(undo, message="Tidy up (#3)\n\nReverts example/widget#1\n\n* Tidy\n* Move things")
    again = project.merged_pull(FIX | TEST, title="Something else", labels=LABEL).number

    found = state(backhaul, project.clone(), again)

    assert (found, backhaul(project.clone("--depth=1"), "pick", again).result["status"]) == expected


def test_a_fix_that_names_a_rebased_pull_request_gets_one_answer(project, backhaul):
    start(project)
    project.commit("rel", FIX, cited(project.merged_pull(FIX, labels=LABEL, method="rebase")))
    later = project.merged_pull(
        {"a.txt": text({3: CHECK, 20: "and unlock"})}, message="Unlock (#2)\n\nFixes #1"
    )

    assert state(backhaul, project.clone(), later.number) == "owed"
