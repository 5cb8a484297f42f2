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


@pytest.mark.parametrize("meanwhile", EVENTS)
def test_during_a_command(project, backhaul, tmp_path, meanwhile):
    started, go_on = tmp_path / "started", tmp_path / "go-on"
    policy = AUTO_MERGE | {"verify": [f"touch {started}; until test -e {go_on}; do sleep 0.05; done"]}
    start(project, policy=policy)
    fix = project.merged_pull(FIX, labels=["backport rel"])

    process = backhaul.start(project.clone("--depth=1"), "pick", fix.number)
    wait_until(started.exists)
    meanwhile(project, fix, policy)
    go_on.touch()
    status = backhaul.finish(process).result["status"]

    opened = [backport.auto_merge for backport in project.open_pulls()]
    assert (status, opened) == (
        ("clean", ["squash"]) if meanwhile is merge_something_else else ("skipped", [])
    )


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
