"""A verdict on a change stays true after squashes, stacks, reverts and other later changes."""

import pytest

from support import events
from support.samples import start, text

LABEL = ["backport rel"]
FIX = {"a.txt": text({3: "check the pointer for null first"})}
UNDO = {"a.txt": text()}
RISKY = {"risky.c": "int the_part_that_goes_wrong;\n"}


def rows(backhaul, clone, *flags):
    return backhaul(clone, "status", "rel", "--all", *flags).json["branches"][0]["changes"]


def blockers(backhaul, clone):
    return [(row["pr"], row["state"]) for row in rows(backhaul, clone) if row["blocks"]]


def where(backhaul, clone, pull):
    return backhaul(clone, "where", pull.number, "rel").json["branches"][0]["state"]


def backport(project, backhaul, clone, *words):
    result = backhaul(clone, "pick", *words).result
    [pull] = project.open_pulls("rel")
    project.land(pull)
    return result


def test_the_sweep_leaves_a_change_from_before_the_cut_that_the_branch_reverted(project, backhaul, bot):
    start(project)
    fix = project.merged_pull(FIX, labels=LABEL)
    project.branch("rel")
    project.commit("rel", UNDO, f"Back it out\n\nThis reverts commit {fix.merge_commit}.")

    bot(events.schedule())

    assert not project.open_pulls()
    assert backhaul(project.clone(), "pick", 1).result["status"] == "clean"


@pytest.mark.parametrize("labelled", [0, 1], ids=["the lower layer", "the top layer"])
def test_each_layer_of_a_stack_that_one_merge_landed_has_its_own_state(project, backhaul, labelled):
    start(project)
    lower = project.open_pull({"x.c": "draft\n"}, {"x.c": "the lower layer\n"}, title="Lower")
    layers = [lower, project.open_pull(FIX, title="Top", base=lower.head)]
    wanted, other = layers[labelled], layers[1 - labelled]
    project.label(wanted, *LABEL)
    project.land_stack(layers, "merge")
    clone = project.clone()

    assert set(blockers(backhaul, clone)) == {(wanted.number, "owed")}
    assert [where(backhaul, clone, pull) for pull in (wanted, other)] == ["owed", "not-requested"]

    backport(project, backhaul, clone, "--pending")

    assert blockers(backhaul, clone) == []
    assert [where(backhaul, clone, pull) for pull in (wanted, other)] == ["backported", "not-requested"]


def test_a_revert_of_a_stacks_merge_reverts_every_layer(project, backhaul):
    start(project)
    lower = project.open_pull(RISKY, title="Lower", labels=LABEL)
    project.land_stack([lower, project.open_pull(FIX, title="Top", base=lower.head)], "merge")
    project.commit("main", UNDO | {"risky.c": None}, f"Undo\n\nThis reverts commit {lower.merge_commit}.")

    assert blockers(backhaul, project.clone()) == []
    backhaul(project.clone(), "pick", "--pending")
    assert not project.open_pulls()


@pytest.mark.parametrize(
    "message",
    [
        'Partially revert "Both"',
        "Revert a part of #1",
        "Too risky\n\nThis partially reverts commit {merge}.",
        "Too risky\n\nThis reverts commit {second}.",
    ],
)
def test_a_revert_of_a_part_is_a_concern_and_then_owed(project, backhaul, message):
    start(project)
    fix = project.merged_pull(FIX, RISKY, title="Both", method="merge", labels=LABEL)
    undo = project.commit(
        "main", {"risky.c": None}, message.format(merge=fix.merge_commit, second=fix.head_sha)
    )
    clone = project.clone()
    assert backhaul(clone, "pick", undo, "--to", "rel").result["status"] == "skipped"

    [concern] = backport(project, backhaul, clone, "--pending")["concerns"]

    assert "reverted a part of #1" in concern["detail"]
    assert [row["commit"] for row in rows(backhaul, clone) if row["blocks"]] == [undo]
    backport(project, backhaul, clone, undo, "--to", "rel")
    assert blockers(backhaul, clone) == []


def test_a_pull_request_is_backported_without_the_commit_that_the_source_reverted(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX, RISKY, method="rebase", labels=LABEL)
    project.commit("main", {"risky.c": None}, f"Too risky\n\nThis reverts commit {fix.landed[1]}.")
    clone = project.clone()

    backport(project, backhaul, clone, "--pending")

    assert "risky.c" not in project.paths("rel")
    assert where(backhaul, clone, fix) == "backported"


def test_commits_whose_backport_was_squashed_are_present(repo, backhaul):
    start(repo)
    first = repo.commit("main", {"a.txt": text({3: "a first try"})}, "First try")
    repo.commit("main", {"b.txt": "other work\n"})
    second = repo.commit("main", FIX, "Second try")
    repo.commit("rel", FIX, "Squashed")
    third = repo.commit("main", RISKY, "More")

    def pick(*commits):
        return backhaul(repo, "pick", *commits, "--to", "rel", "--local", "--dry-run", code=None).result

    assert pick(first, second)["status"] == "present"
    assert pick(first, second, third)["status"] == "conflict"


def test_a_line_that_the_branch_lost_by_following_the_source_is_backported_again(project, backhaul):
    start(project)
    clone = project.clone()
    for files in (FIX, UNDO | RISKY, FIX):
        project.merged_pull(files, title=f"Step {len(project.issues)}", labels=LABEL)
        backport(project, backhaul, clone, "--pending")

    assert project.read("rel", "a.txt") == FIX["a.txt"]


def test_the_revert_of_a_fix_is_not_a_fix(project, backhaul):
    start(project)
    project.merged_pull(FIX, labels=LABEL)
    project.merged_pull(RISKY, title="Fix a regression from #1")
    project.merged_pull({"risky.c": None}, title='Revert "Fix a regression from #1"')

    assert backhaul(project.clone(), "pick", 1).result["concerns"] == []


@pytest.mark.parametrize("excluded", [1, 3])
def test_an_exclusion_holds_for_each_landing_of_the_same_lines(project, backhaul, excluded):
    start(project, policy={"branches": {"rel": {"exclude": [{"change": excluded, "reason": "too risky"}]}}})
    project.merged_pull(FIX, title="Fix", labels=LABEL)
    project.merged_pull(UNDO, title='Revert "Fix"')
    project.merged_pull(FIX, title='Reapply "Fix"', labels=LABEL)
    clone = project.clone()

    assert [row["pr"] for row in rows(backhaul, clone) if "too risky" in row["evidence"]] == [1, 3]
    assert backhaul(clone, "pick", "--pending").results == []


def test_the_concern_about_a_revert_names_the_reland(project, backhaul):
    start(project)
    project.merged_pull(FIX, title="Fix")
    project.merged_pull(UNDO, title='Revert "Fix"')
    project.merged_pull(FIX | RISKY, title='Reland "Fix"')

    [concern] = backhaul(project.clone(), "pick", 1, "--to", "rel").result["concerns"]

    assert concern["detail"].endswith("and landed it again in #3")


@pytest.mark.parametrize(("rest", "state"), [("last_step()\n", "backported"), ("", "partial")])
def test_a_backport_may_be_formatted_as_the_source_was_later(repo, backhaul, rest, state):
    start(repo)
    wrapped = "first_step()\ncheck_the_output(\n    expected_lines\n)\n"
    plain = "first_step()\ncheck_the_output(expected_lines)\n"
    fix = repo.commit("main", {"t.py": plain + "last_step()\n"}, "Test (#1)")
    repo.commit("main", {"t.py": wrapped + "last_step()\n"}, "Format (#2)")
    repo.commit("main", {"t.py": wrapped + "last_step()\nlater_work()\n"}, "More (#3)")
    repo.commit("rel", {"t.py": wrapped + rest}, f"Test\n\n(cherry picked from commit {fix})")

    assert {row["pr"]: row["state"] for row in rows(backhaul, repo, "--local")}[1] == state


def test_what_path_rules_left_of_a_change_is_not_picked_twice(project, backhaul):
    def module(helper="", user=""):
        return {"t.py": f"import os\n\n\n{helper}def old_test():\n    assert os.sep\n{user}"}

    policy = {"branches": {"rel": {"paths": [{"match": "t.py", "rule": "existing"}]}}}
    start(project, module(), policy)
    test = "\n\ndef new_test():\n    first_step()\n    assert {}\n    last_step()\n"
    project.commit("main", module(user=test.format("True")))
    project.merged_pull(
        module("def board_kind():\n    return os.name\n\n\n", test.format("board_kind()")), labels=LABEL
    )
    clone = project.clone()
    backport(project, backhaul, clone, 1)
    # The helper is no longer where the source put it, so git would add it again.
    project.commit("rel", module(user="\n\ndef board_kind():\n    return os.name\n"), "Tidy")

    assert blockers(backhaul, clone) == [(1, "partial")]
    assert backhaul(clone, "pick", 1).result["status"] == "skipped"


def test_a_partial_backport_says_when_a_pick_would_finish_it(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX | RISKY, labels=LABEL)
    project.commit("rel", FIX, f"Fix\n\n(cherry picked from commit {fix.merge_commit})")
    clone = project.clone()

    assert rows(backhaul, clone)[-1]["evidence"].endswith("picking it again gives no conflict")
    backport(project, backhaul, clone, 1)
    assert blockers(backhaul, clone) == []
