"""A dry run lists the writes of the real one, and makes none."""

from support import events
from support.samples import start, text

POLICY = {"verify": ["true"], "pull_request": {"auto_merge": "squash", "labels": ["backported"]}}
FIX = {"a.txt": text({3: "fixed"})}


def verbs(run):
    return [write.split()[0] for write in run.json["writes"]]


def test_a_backport(github, project, backhaul):
    start(project, policy=POLICY)
    project.merged_pull(FIX)
    before = project.refs()

    run = backhaul(project.clone(), "pick", 1, "--to", "rel", "--dry-run")

    assert verbs(run) == ["push", "open", "turn", "set", "comment"] and run.result["pull_request"] is None
    assert project.refs() == before and {request.method for request in github.api_requests()} == {"GET"}
    shown = backhaul(project.clone(), "pick", 1, "--to", "rel", "--dry-run", json=False).out
    assert "A real run would:" in shown and "open a pull request into rel: [Backport rel]" in shown


def test_a_run_with_nothing_to_do_lists_nothing(project, backhaul):
    start(project, policy=POLICY)
    project.merged_pull(FIX)
    assert "writes" not in backhaul(project.clone(), "pick", 1, "--to", "rel").json

    assert backhaul(project.clone(), "pick", 1, "--to", "rel", "--dry-run").json["writes"] == []


def test_a_local_backport(project, backhaul):
    start(project)
    project.merged_pull(FIX)
    clone = project.clone()
    before = clone.refs()

    assert verbs(backhaul(clone, "pick", 1, "--to", "rel", "--local", "--dry-run")) == ["keep"]
    assert clone.refs() == before


def test_the_bot(project, bot):
    start(project)
    fix = project.merged_pull(FIX, labels=["backport rel"])

    assert verbs(bot(events.pull_request(project, fix), "--dry-run")) == ["push", "open", "comment"]
    assert (project.open_pulls(), fix.comments) == ([], [])
