"""`triage` at a terminal: each answer, leaving, and coming back."""

import re

import pytest

from support.samples import start, text
from support.terminal import at_a_terminal

LABEL = ["backport rel"]


@pytest.fixture
def clone(project):
    """#1 applies, #3 needs the unlabelled #2, #4 conflicts with the branch, and #5 is an unlabelled fix."""
    start(project, policy={"branches": {"rel": {}}, "resolve": {"infer": False}})
    project.commit("rel", {"c.txt": "the branch's own\n"})
    project.merged_pull({"b.txt": "fixed\n"}, title="Mend b", labels=LABEL)
    project.merged_pull({"a.txt": text({3: "new"})}, title="Add a feature")
    project.merged_pull({"a.txt": text({3: "newer"})}, title="Mend the feature", labels=LABEL)
    project.merged_pull({"c.txt": "fixed\n"}, title="Mend c", labels=LABEL)
    project.merged_pull({"a.txt": text({3: "newer", 25: "safe"})}, title="Fix a crash")
    return project.clone()


def offered(shown):
    return [int(number) for number in re.findall(r"\[\d+ of \d+\] #(\d+)", shown)]


def test_pick_take_prerequisites_and_exclude(project, backhaul, clone):
    shown = at_a_terminal(backhaul, clone, "triage", typed="what\nd\np\nw\ne\nnot for this line\n")

    assert offered(shown) == [1, 3, 4] and "+fixed" in shown
    assert shown.count("it is not built or tested yet") == 1
    first, second = project.open_pulls("rel")
    assert project.read(first.head, "b.txt") == "fixed\n"
    assert project.read(second.head, "a.txt") == text({3: "newer"})
    [exclusion] = project.open_pulls("main")
    assert "not for this line" in project.read(exclusion.head, ".github/backhaul.yml")


def test_the_next_run_lists_what_is_paused_and_offers_the_skipped_last(project, backhaul, clone):
    assert offered(at_a_terminal(backhaul, clone, "triage", "rel", typed="n\ns\nq\n")) == [1, 3, 4]

    shown = at_a_terminal(backhaul, clone, "triage", typed="n\nn\n")

    assert "backhaul continue backport-3-to-rel" in shown and offered(shown) == [4, 1]
    assert project.open_pulls() == []


def test_a_reason_can_be_repeated_and_an_open_exclusion_is_not_asked_again(project, backhaul, clone):
    shown = at_a_terminal(backhaul, clone, "triage", typed="n\ne\ntoo new\ne\n=\n")

    [exclusion] = project.open_pulls("main")
    assert project.read(exclusion.head, ".github/backhaul.yml").count("too new") == 2
    assert "Proposed for exclusion: #3, #4" in shown
    assert offered(at_a_terminal(backhaul, clone, "triage", typed="n\n")) == [1]


def test_a_change_that_was_backported_in_part_is_offered(project, backhaul):
    start(project, policy={"branches": {"rel": {}}})
    pull = project.merged_pull({"x.txt": "one half\n", "y.txt": "the other half\n"}, labels=LABEL)
    project.commit("rel", {"x.txt": "one half\n"}, f"Half\n\n(cherry picked from commit {pull.merge_commit})")

    shown = at_a_terminal(backhaul, project.clone(), "triage", typed="p\n")

    [rest] = project.open_pulls()
    assert "only in part" in shown and project.changed("rel", rest.head) == ["y.txt"]


def test_unlabelled_fixes_are_offered_on_request(backhaul, clone):
    assert offered(at_a_terminal(backhaul, clone, "triage", "--unlabelled", typed="n\n" * 4)) == [1, 3, 4, 5]


def test_repair(project, backhaul, clone):
    project.set_policy({"branches": {"rel": {}}, "repair": {"command": "echo adapted >c.txt"}})

    at_a_terminal(backhaul, clone, "triage", typed="n\nn\nr\n")

    [backport] = project.open_pulls("rel")
    assert project.read(backport.head, "c.txt") == "adapted\n"


def test_it_needs_a_terminal(backhaul, clone):
    assert "needs a terminal" in backhaul(clone, "triage", code=2).error["message"]
