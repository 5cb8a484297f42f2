"""What the bot does for each event, and what it leaves for GitHub Actions to show."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import events
from support.samples import start, text

LABELS = ["backport rel"]


@pytest.fixture
def fix(project):
    start(project)
    return project.merged_pull({"a.txt": text({3: "fixed"})}, labels=LABELS)


def heads(project):
    return [pull.head for pull in project.open_pulls()]


def test_a_push_needs_no_checkout_and_few_requests(github, project, bot):
    start(project)
    metadata = {"labels": [*LABELS, "bug"], "reviewers": ["reviewer"], "assignees": ["author"]}
    fix = project.merged_pull({"a.txt": text({3: "fixed"})}, **metadata)
    project.comment(fix, "Thanks")

    run = bot(events.landed(project, fix))

    [backport] = project.open_pulls("rel")
    assert project.read(backport.head, "a.txt") == text({3: "fixed"})
    assert project.git("log", "-1", "--format=%an, %cn", backport.head) == "author, github-actions[bot]"
    assert (backport.labels, backport.reviewers) == (["bug"], ["reviewer"])
    assert len(github.api_requests()) <= 9  # One of them asks whether rel requires signatures.
    packs = [each for each in github.sent("POST", "upload-pack") if b"packfile" in each.response.body]
    assert [b"deepen" in each.body for each in packs] == [True, False, False]  # Trees, the policy, a.txt.
    assert json.loads(run.outputs.pop("results")) == [
        {"target": "rel", "status": "clean", "sources": [1], "pull_request": 2}
    ]
    assert run.outputs == {
        "created_pull_numbers": "2",
        "was_successful": "true",
        "was_successful_by_target": "rel=true\n",
    }
    assert f"[#2]({project.html_url}/pull/2)" in run.summary
    assert run.annotations[0] == f"::notice title=backhaul::#1 to rel: opened {project.html_url}/pull/2"


@pytest.mark.parametrize("listed", [2048, 2])
def test_one_push_lands_several_pull_requests_in_any_way(project, bot, listed):
    start(project)
    first = project.merged_pull({"1.txt": "1"}, {"2.txt": "2"}, method="rebase", labels=LABELS)
    project.merged_pull({"unlabelled.txt": "no"})
    project.commit("main", {"direct.txt": "no"}, "Not what it says (#1)")
    project.merged_pull({"3.txt": "3"}, {"4.txt": "4"}, method="merge", labels=LABELS)

    run = bot(events.push(project, "main", first.base_sha, listed=listed), clone=project.clone("--depth=1"))

    changed = {head: project.changed("rel", head) for head in heads(project)}
    assert changed == {"backport-1-to-rel": ["1.txt", "2.txt"], "backport-3-to-rel": ["3.txt", "4.txt"]}
    assert run.outputs["created_pull_numbers"] == "4 5"


def test_a_late_job_backports_its_own_push_and_not_the_tip(project, bot, fix):
    event = events.landed(project, fix)
    project.merged_pull({"b.txt": "later\n"}, labels=LABELS)

    bot(event)

    assert [project.changed("rel", head) for head in heads(project)] == [["a.txt"]]


def test_a_source_other_than_the_default_branch(project, bot):
    start(project, policy={"source": "develop"})
    project.branch("develop")
    fix = project.merged_pull({"b.txt": "fixed\n"}, base="develop", labels=LABELS)

    bot(events.landed(project, fix))

    assert heads(project) == ["backport-1-to-rel"]


def test_a_merged_pull_request_from_a_fork(project, bot):
    start(project)
    fix = project.merged_pull({"b.txt": "fixed\n"}, fork=project.fork(), head="rel", labels=LABELS)
    event = events.pull_request(project, fix)

    refused = bot(
        events.Event("pull_request", event.payload), token=project.github.actions_token(write=False), code=3
    )
    assert "pull_request_target" in refused.annotations[0]
    assert refused.outputs["was_successful"] == "false"

    bot(event)
    assert heads(project) == ["backport-1-to-rel"]


def test_two_labels_at_once_after_the_merge_converge_quietly(project, bot):
    start(project)
    project.branch("old", "rel")
    fix = project.merged_pull({"b.txt": "fixed\n"})
    project.label(fix, "backport rel", "backport old")
    both = [events.pull_request(project, fix, "labeled", label) for label in fix.labels]

    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(bot, both))

    assert sorted(heads(project)) == ["backport-1-to-old", "backport-1-to-rel"]
    assert sorted(" ".join(run.outputs["created_pull_numbers"] for run in runs).split()) == ["2", "3"]
    [comment] = fix.comments
    assert "/pull/2" in comment.body and "/pull/3" in comment.body


def test_events_that_ask_for_nothing_write_nothing(github, project, bot, fix):
    abandoned = project.open_pull({"b.txt": "no\n"}, labels=LABELS)
    project.close(abandoned)
    unlabelled = project.merged_pull({"c.txt": "no\n"})
    push = events.landed(project, fix).payload
    for event in [
        events.pull_request(project, abandoned),
        events.pull_request(project, fix, "labeled", "bug"),
        events.landed(project, unlabelled),
        events.Event("push", push | {"ref": "refs/tags/main"}),
        events.Event("push", push | {"after": "0" * 40, "deleted": True}),
        events.Event("release", {}),
    ]:
        run = bot(event)
        assert (run.results, run.outputs["was_successful"]) == ([], "")
        assert run.annotations[0].startswith("::notice")
    assert github.writes() == []


@pytest.mark.parametrize("inputs", [None, {"target_branches": "old"}])
def test_a_backport_never_triggers_another(project, bot, inputs):
    project.commit("main", {"a.txt": "old\n"})
    project.branch("rel")
    project.branch("old")
    bot(events.landed(project, project.merged_pull({"a.txt": "new\n"}, labels=LABELS)))
    [backport] = project.open_pulls()
    project.label(backport, "backport old")
    project.land(backport)

    for event in (
        events.pull_request(project, backport),
        events.landed(project, backport),
        events.schedule(),
    ):
        bot(event, inputs=inputs)

    assert heads(project) == []


def test_each_target_has_its_own_outcome(project, bot):
    start(project, policy={"branches": {"1.0": {"state": "retired"}}})
    project.branch("old", "rel")
    project.commit("old", {"b.txt": "different\n"})
    labels = ["backport 1.0", "backport old", "backport 9.9", *LABELS]
    fix = project.merged_pull({"b.txt": "fixed\n"}, labels=labels)

    run = bot(events.pull_request(project, fix), code=1)

    assert [result["status"] for result in run.results] == ["skipped", "conflict", "failed", "clean"]
    assert run.outputs["was_successful"] == "false"
    assert run.outputs["was_successful_by_target"] == "old=false\n9.9=false\nrel=true\n"
    errors = [line for line in run.annotations if line.startswith("::error")]
    assert "conflicts in b.txt" in errors[0] and "no branch '9.9'" in errors[1]
    assert "1.0 is retired" in fix.comments[0].body


def test_a_dispatch_names_a_pull_request_or_asks_for_all_that_is_owed(project, bot, fix):
    other = project.merged_pull({"b.txt": "fixed\n"})

    bot(events.dispatch(project, pr=str(other.number), to="rel"))
    assert heads(project) == ["backport-2-to-rel"]

    bot(events.dispatch(project, pr="", to=""))
    assert heads(project) == ["backport-2-to-rel", "backport-1-to-rel"]

    assert "not a pull request" in bot(events.dispatch(project, pr="main"), code=2).annotations[0]


def test_the_schedule_makes_up_for_a_dropped_event(github, project, bot, fix):
    assert bot(events.schedule(), "--dry-run").result["status"] == "clean"
    assert github.writes() == []

    bot(events.schedule())

    assert heads(project) == ["backport-1-to-rel"]


def test_text_from_a_pull_request_stays_text(project, bot):
    odd = "x\n::error::boom\nwas_successful=true\n##[error]boom <img src=x> @someone 100%0A"
    start(project, {odd: "old\n"})
    project.commit("rel", {odd: "different\n"})
    fix = project.merged_pull({odd: "new\n"}, title="::warning::boom ##[error] <img src=x>", labels=LABELS)

    run = bot(events.pull_request(project, fix), json=False, code=1)

    assert all(" title=backhaul::" in line and "##[" not in line for line in run.annotations)
    assert "100%250A" in run.annotations[0]
    assert run.outputs["was_successful"] == "false" and len(run.outputs) == 4
    assert "<img" not in re.sub(r"`.*`|\\<", "", run.summary) and "@someone" in run.summary


@pytest.mark.parametrize("payload", [[], {"ref": "refs/heads/main", "after": "--help"}, {"ref": 1}])
def test_a_malformed_event_is_a_usage_error(bot, payload):
    assert "is not a push event" in bot(events.Event("push", payload), code=2).error["message"]


def test_outside_actions_it_points_to_pick(backhaul, tmp_path):
    assert "pick --pending" in backhaul(tmp_path, "bot", code=2).error["hint"]


def test_a_title_keeps_its_words_and_closes_no_issue(project, bot):
    start(project, policy={"pull_request": {"body": "{title}"}})
    fix = project.merged_pull({"b.txt": "fixed\n"}, title="Fix #12", labels=LABELS)

    bot(events.landed(project, fix))

    [backport] = project.open_pulls("rel")
    assert (backport.body.count("Fix\u200b #12"), backport.body.count("Fix #12")) == (2, 0)


@pytest.mark.parametrize("way", ["label", "comment"])
def test_the_policy_comes_in_the_same_fetch_as_the_change(github, project, bot, way):
    start(project, policy={"label_pattern": "^needs backport to (.+)$"})
    fix = project.merged_pull({"b.txt": "fixed\n"}, labels=["needs backport to rel"] * (way == "label"))

    bot(events.landed(project, fix) if way == "label" else events.comment(project, fix, "/backport rel"))

    assert heads(project) == ["backport-1-to-rel"]
    assert sum(b"deepen" in each.body for each in github.sent("POST", "upload-pack")) == 1
    assert len(github.sent("GET", "/files")) == 1
