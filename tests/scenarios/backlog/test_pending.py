"""`pick --pending`: all that is labelled and still owed, and nothing else."""

import pytest

from support import faults
from support.samples import start, text

LABELS = ["backport rel"]


def served(run):
    return [(result["sources"][0]["pr"], result["target"]) for result in run.results]


def test_it_goes_in_landing_order_and_a_second_run_costs_nothing_for_each(github, project, backhaul):
    start(project, policy={"branches": {"old": {"labels": "to-be-backported"}}})
    project.branch("old", "rel")
    pulls = [project.open_pull({f"{name}.txt": name}, labels=[*LABELS, "to-be-backported"]) for name in "xyz"]
    project.land_queue([pulls[2], pulls[0], pulls[1]])
    for pull in pulls:
        pull.merged_at = pulls[0].merged_at
    github.page_size = 2
    clone = project.clone("--depth=1")

    assert served(backhaul(clone, "pick", "--pending", "--to", "old")) == [(3, "old"), (1, "old"), (2, "old")]
    assert served(backhaul(clone, "pick", "--pending")) == [(3, "rel"), (1, "rel"), (2, "rel")]

    github.requests.clear()
    assert backhaul(clone, "pick", "--pending").results == []
    assert github.writes() == github.sent("GET", r"/pulls/\d") == []
    assert len(github.sent("GET", r"/issues/\d")) == 1  # Whether the last source was told.


def test_it_leaves_what_is_not_owed(github, project, backhaul):
    project.commit("main", {"early.txt": "old\n"})
    project.merged_pull({"early.txt": "landed before the branch was cut\n"}, labels=LABELS)
    branches = {"rel": {"exclude": [{"change": 2, "reason": "too risky"}]}, "cold": {"state": "frozen"}}
    start(project, policy={"branches": branches})
    project.branch("cold", "rel")
    project.merged_pull({"excluded.txt": "x"}, labels=LABELS)
    project.merged_pull({"frozen.txt": "x"}, labels=["backport cold", "backport deleted-long-ago"])
    project.open_pull({"unmerged.txt": "x"}, labels=LABELS)
    project.close(project.open_pull({"abandoned.txt": "x"}, labels=LABELS))
    project.close(project.open_issue("Not a pull request", labels=LABELS))
    declined = project.merged_pull({"declined.txt": "x"}, labels=LABELS)
    project.close(
        project.open_pull({"declined.txt": "x"}, base="rel", body=f"Backport of #{declined.number}.")
    )
    rolled_up = project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)
    project.merged_pull({"b.txt": "adapted\n"}, base="rel", title=f"Backport #90 and #{rolled_up.number}")
    by_hand = project.merged_pull({"a.txt": text({3: "check the pointer for null first"})}, labels=LABELS)
    project.commit("rel", {"a.txt": text({3: "check the pointer for null first"})}, by_hand.title)
    project.commit("rel", {"a.txt": text({3: "and later it was rewritten"})})

    run = backhaul(project.clone("--depth=1"), "pick", "--pending")

    assert [result["status"] for result in run.results] in ([], ["present"])
    assert github.writes() == []


def test_a_strangers_closed_pull_request_settles_nothing(project, backhaul):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)
    claim = {"base": "rel", "fork": project.fork(), "author": "contributor", "body": "Backport of #1"}
    project.close(project.open_pull({"c.txt": "x"}, **claim))

    assert served(backhaul(project.clone(), "pick", "--pending")) == [(1, "rel")]


def test_it_stops_when_the_quota_runs_out_and_carries_on_later(github, project, backhaul):
    start(project)
    pulls = [project.merged_pull({f"{name}.txt": name}, labels=[*LABELS, "bug"]) for name in "wxyz"]
    limit = faults.primary_limit(reset_in=3000)
    github.inject(
        faults.after(lambda: github.inject(limit, path="^/repos/", times=None)), "POST", "/pulls$", nth=2
    )
    clone = project.clone()

    stopped = backhaul(clone, "pick", "--pending", code=3)
    assert [result["status"] for result in stopped.results] == ["clean", "clean", "failed"]
    assert "resets at" in stopped.results[-1]["error"]["message"]
    assert "not reached" in stopped.err

    github.injections.clear()
    backhaul(clone, "pick", "--pending")
    assert [(pull.head, pull.labels) for pull in project.open_pulls()] == [
        (f"backport-{pull.number}-to-rel", ["bug"]) for pull in pulls
    ]
    assert [len(pull.comments) for pull in pulls] == [1] * 4


def test_a_backlog_larger_than_the_quota_still_shrinks(github, project, backhaul):
    start(project)
    for number in range(1, 27):
        project.declare_merged(project.commit("main", {f"{number}.txt": "x"}), labels=LABELS)
    github.inject(faults.primary_limit(reset_in=3000), path="^/repos/", nth=28, times=None)

    run = backhaul(project.clone(), "pick", "--pending", code=3)

    assert project.open_pulls()[0].head == "backport-1-to-rel"
    assert "not reached" in run.err


def test_a_source_with_other_comments_hears_after_an_interruption(github, project, backhaul):
    start(project)
    fix, clone = project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS), project.clone()
    project.comment(fix, "Looks good.")
    github.inject(faults.primary_limit(reset_in=3000), "POST", "/comments$")
    backhaul(clone, "pick", "--pending")
    assert len(fix.comments) == 1

    backhaul(clone, "pick", "--pending")

    assert "/pull/2" in fix.comments[-1].body


@pytest.mark.parametrize("path", ["/pulls/1$", "/pulls/1/files"])
def test_one_that_github_cannot_serve_does_not_hold_up_the_rest(github, project, backhaul, path):
    start(project)
    pulls = [project.merged_pull({f"{name}.txt": name}, labels=LABELS) for name in "xy"]
    github.inject(faults.status(500), "GET", path, times=None)

    run = backhaul(project.clone(), "pick", "--pending", code=3)

    assert [result["status"] for result in run.results] == ["failed", "clean"]
    assert [len(pull.comments) for pull in pulls] == [0, 1]


def test_it_gives_up_in_an_outage(github, project, backhaul):
    start(project)
    for name in "wxyz":
        project.merged_pull({f"{name}.txt": name}, labels=LABELS)
    github.inject(faults.status(500), "GET", r"/pulls/\d", times=None)

    run = backhaul(project.clone(), "pick", "--pending", code=3)

    assert served(run) == [(1, "rel"), (2, "rel"), (3, "rel")]


@pytest.mark.parametrize("fault", [None, faults.rejected_push(), faults.lost_answer(504)])
def test_a_push_that_fails_once_costs_no_backport(github, project, backhaul, fault):
    start(project)
    pulls = [project.merged_pull({f"{name}.txt": name}, labels=LABELS) for name in "xyz"]
    if fault:
        github.inject(fault, "POST", "/git-receive-pack$", nth=2)

    backhaul(project.clone("--depth=1"), "pick", "--pending")

    opened = [project.changed("rel", backport.head) for backport in project.open_pulls()]
    assert opened == [[f"{name}.txt"] for name in "xyz"]
    assert [len(pull.comments) for pull in pulls] == [1] * 3


def test_two_of_one_run_cannot_share_a_branch(project, backhaul):
    start(project, policy={"pull_request": {"branch": "backport-{title}"}})
    for name, title in {"x": "first", "y": "same", "z": "same"}.items():
        project.merged_pull({f"{name}.txt": name}, title=title, labels=LABELS)

    run = backhaul(project.clone(), "pick", "--pending", code=1)

    assert "backports something else" in run.results[2]["error"]["message"]
    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [["x.txt"], ["y.txt"]]


def test_loose_words_hold_back_a_sweep_but_not_a_request(project, backhaul):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)
    project.open_pull({"c.txt": "x"}, base="rel", body="Needed before we backport #1.")
    clone = project.clone()

    assert backhaul(clone, "pick", "--pending").results == []
    result = backhaul(clone, "pick", 1).result
    assert (result["status"], result["warnings"]) == (
        "clean",
        ["#2 is open and may backport the same change"],
    )


def test_a_link_to_another_repository_settles_nothing(github, project, backhaul):
    start(project)
    for name in "xy":
        project.merged_pull({f"{name}.txt": name}, labels=LABELS)
    links = f"{github.url}/example/library/pull/1 and {project.html_url}/pull/2"
    project.merged_pull({"c.txt": "x"}, base="rel", body=f"This backports {links}")

    assert served(backhaul(project.clone(), "pick", "--pending")) == [(1, "rel")]


def test_one_that_fails_does_not_hold_up_the_rest(github, project, backhaul):
    start(project)
    project.merged_pull({".github/workflows/ci.yml": "on: push\n"}, labels=LABELS)
    project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)

    run = backhaul(project.clone(credentials=None), "pick", "--pending", token=github.actions_token(), code=3)

    assert [result["status"] for result in run.results] == ["failed", "clean"]


def test_it_takes_no_change_and_needs_github(project, backhaul):
    start(project)
    clone = project.clone()

    assert "--to" in backhaul(clone, "pick", "--pending", 1, code=2).error["hint"]
    assert "labels" in backhaul(clone, "pick", "--pending", "--local", code=2).error["message"]
    assert "Did you mean" in backhaul(clone, "pick", "--pending", "--to", "rell", code=2).error["hint"]
