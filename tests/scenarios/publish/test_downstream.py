"""Backports into another repository, which has the release branches."""

import json

import pytest

from support import events
from support.samples import start, text

LTS = "vendor/widget-lts"
FIX = {"a.txt": text({3: "fixed"})}


@pytest.fixture
def downstream(github, project):
    """It has its own main, rel and #1. The project has a rel too, which must stay as it is."""
    start(project)
    other = github.create_project(LTS)
    other.adopt(project.path, project.branches())
    for branch in ("main", "rel"):
        other.commit(branch, {"private.txt": "ours\n", "a.txt": text({20: "ours"})}, "A private change")
    other.merged_pull({"c.txt": "own\n"}, base="rel", title="Backport #1", body="Backport of #1")
    return other


def the_backport(project, downstream, target="rel"):
    [backport] = downstream.open_pulls(target)
    assert downstream.show(backport.head).parents == [downstream.rev(target)]
    assert downstream.read(backport.head, "a.txt") == text({3: "fixed", 20: "ours"})
    assert project.open_pulls() == [] and backport.head not in project.branches()
    return backport


@pytest.mark.parametrize("target", ["rel", "main"])
def test_the_actions_input(project, downstream, bot, target):
    fix = project.merged_pull(FIX, labels=[f"backport {target}"])
    inputs = {"experimental": json.dumps({"downstream_repo": "widget-lts", "downstream_owner": "vendor"})}

    bot(events.pull_request(project, fix), inputs=inputs)

    backport = the_backport(project, downstream, target)
    assert f"Backport of example/widget#1 to `{target}`" in backport.body
    [comment] = fix.comments
    assert f"{LTS}/pull/{backport.number}" in comment.body
    assert bot(events.pull_request(project, fix), inputs=inputs).result["status"] == "open"


@pytest.mark.parametrize("depth", [[], ["--depth=1"]])
def test_the_policy_sends_a_backlog_there_and_status_follows_it(project, downstream, backhaul, depth):
    project.set_policy({"downstream_repo": LTS, "branches": {"rel": {}}})
    project.merged_pull(FIX, labels=["backport rel", "bug"], milestone="2.0")

    def state():
        return backhaul(project.clone(*depth), "where", 1).json["branches"][0]["state"]

    assert state() == "owed"
    backhaul(project.clone(*depth), "status", "rel", "--check", code=1)
    assert backhaul(project.clone(*depth), "pick", "--pending").result["warnings"] == []
    backport = the_backport(project, downstream)
    assert (backport.labels, backport.milestone, state()) == (["bug"], None, "open")

    downstream.land(backport)
    assert state() == "backported"
    assert backhaul(project.clone(*depth), "pick", 1).result["status"] == "present"
    backhaul(project.clone(*depth), "status", "rel", "--check")
    assert "works within one repository" in backhaul(project.clone(), "cut", "2.x", code=2).error["message"]


def test_a_pause_remembers_the_flag(project, downstream, backhaul):
    project.merged_pull({"a.txt": text({20: "theirs"})})
    clone = project.clone("--depth=1")
    paused = backhaul(clone, "--downstream-repo", LTS, "pick", 1, "--to", "rel", "--pause", code=1).result
    with open(f"{paused['worktree']}/a.txt", "w") as file:
        file.write(text({3: "fixed", 20: "ours"}))

    backhaul(clone, "continue")

    the_backport(project, downstream)


def test_a_local_backport_needs_a_remote_and_is_published_there(project, downstream, backhaul):
    project.merged_pull(FIX)
    clone = project.clone()
    pick = ["--downstream-repo", LTS, "pick", 1, "--to", "rel", "--local"]
    assert "has no remote for it" in backhaul(clone, *pick, code=2).error["message"]
    clone.git("remote", "add", "--fetch", "lts", downstream.clone_url)

    backhaul(clone, "publish", backhaul(clone, *pick).result["branch"])

    the_backport(project, downstream)
