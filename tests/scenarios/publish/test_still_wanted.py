"""A change that is called off while its steps run is not made ready, and not merged automatically."""

import pytest

from support import faults
from support.samples import start, text
from support.steps import wait_until

FIX = {"a.txt": text({3: "fixed"})}
AUTO_MERGE = {"pull_request": {"auto_merge": "squash"}}


def revert(project, fix, policy):
    project.commit("main", {"a.txt": text()}, f"Revert\n\nThis reverts commit {fix.merge_commit}.")


def exclude(project, fix, policy):
    project.set_policy(
        policy | {"branches": {"rel": {"exclude": [{"change": fix.number, "reason": "too risky"}]}}}
    )


def retire(project, fix, policy):
    project.set_policy(policy | {"branches": {"rel": {"state": "retired"}}})


def unlabel(project, fix, policy):
    fix.labels.clear()


def merge_something_else(project, fix, policy):
    project.merged_pull({"other.txt": "1"})


EVENTS = [revert, exclude, retire, unlabel, merge_something_else]


def pick_while(project, backhaul, tmp_path, meanwhile):
    started, go_on = tmp_path / "started", tmp_path / "go-on"
    policy = AUTO_MERGE | {"verify": [f"touch {started}; until test -e {go_on}; do sleep 0.05; done"]}
    start(project, policy=policy)
    fix = project.merged_pull(FIX, labels=["backport rel"])

    process = backhaul.start(project.clone("--depth=1"), "pick", fix.number)
    wait_until(started.exists)
    meanwhile(project, fix, policy)
    go_on.touch()
    return backhaul.finish(process).result


@pytest.mark.parametrize("meanwhile", EVENTS)
def test_during_a_command(project, backhaul, tmp_path, meanwhile):
    status = pick_while(project, backhaul, tmp_path, meanwhile)["status"]

    opened = [backport.auto_merge for backport in project.open_pulls()]
    assert (status, opened) == (
        ("clean", ["squash"]) if meanwhile is merge_something_else else ("skipped", [])
    )


@pytest.mark.parametrize(
    ("files", "message", "concern"),
    [
        ({"a.txt": text(), "other.txt": text()}, "Tidy up", "reverted"),
        ({"b.txt": "mended\n"}, "Mend it\n\n#1 broke the build.", "fixed-later"),
    ],
)
def test_a_doubt_that_arises_during_a_command_is_a_concern(
    project, backhaul, tmp_path, files, message, concern
):
    result = pick_while(project, backhaul, tmp_path, lambda *_: project.commit("main", files, message))

    [backport] = project.open_pulls()
    assert [one["kind"] for one in result["concerns"]] == [concern]
    assert (backport.draft, backport.auto_merge) == (concern == "reverted", None)
    assert "main has since" in backport.body


@pytest.mark.parametrize("meanwhile", EVENTS)
def test_during_the_wait_for_a_check(github, project, backhaul, meanwhile):
    policy = AUTO_MERGE | {"verify": [{"name": "CI", "check": "CI"}]}
    start(project, policy=policy)
    fix = project.merged_pull(FIX, labels=["backport rel"])

    def pass_the_check():
        meanwhile(project, fix, policy)
        project.add_check(project.open_pulls()[0].head, "CI")

    github.inject(faults.before(pass_the_check), "GET", "/check-runs")
    backhaul(project.clone("--depth=1"), "pick", fix.number)

    [backport] = project.open_pulls()
    is_wanted = meanwhile is merge_something_else
    assert (backport.draft, backport.auto_merge) == ((False, "squash") if is_wanted else (True, None))


@pytest.mark.parametrize("flags", [["1"], ["--pending"], ["--pending", "--roll-up"]])
def test_a_change_whose_exclusion_is_being_reviewed(project, backhaul, flags):
    start(project, policy=AUTO_MERGE | {"verify": ["true"]})
    project.merged_pull(FIX, labels=["backport rel"])
    backhaul(project.clone(), "exclude", 1, "--to", "rel", "--reason", "too risky")

    [concern] = backhaul(project.clone("--depth=1"), "pick", *flags).result["concerns"]

    [backport] = project.open_pulls("rel")
    assert concern["detail"] == "#2 is open to exclude #1 from rel: too risky"
    assert (backport.draft, backport.auto_merge) == (True, None)


@pytest.mark.parametrize("since", [revert, exclude])
def test_a_draft_whose_steps_pass_only_later(project, backhaul, since):
    policy = {"verify": [{"name": "test", "run": "true"}], "pull_request": {"require": ["test"]}}
    start(project, policy=policy)
    fix = project.merged_pull(FIX)
    backhaul(project.clone(), "pick", 1, "--to", "rel", "--no-steps")
    since(project, fix, policy)

    result = backhaul(project.clone(), "pick", 1, "--to", "rel").result

    assert result["steps"][0]["status"] == "passed" and project.open_pulls()[0].draft


def test_a_draft_that_a_person_chose_gets_no_auto_merge(project, backhaul):
    start(project, policy=AUTO_MERGE | {"verify": ["true"]})
    project.merged_pull(FIX)
    backhaul(project.clone(), "pick", 1, "--to", "rel", "--draft")
    project.commit("rel", {"later.txt": "1"})

    assert backhaul(project.clone(), "pick", 1, "--to", "rel", "--refresh").result["warnings"] == []

    assert [(pull.draft, pull.auto_merge) for pull in project.open_pulls()] == [(True, None)]
