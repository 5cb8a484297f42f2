"""`/backport` in a comment."""

import pytest

from support import events
from support.samples import start


@pytest.fixture
def fix(project):
    start(project)
    project.branch("old", "rel")
    return project.merged_pull({"b.txt": "fixed\n"})


def bases(project):
    return [pull.base for pull in project.open_pulls() if pull.base != "main"]


def test_it_backports_to_the_named_branches_and_always_ends_with_a_link(project, bot, fix):
    bot(events.comment(project, fix, "Needed there too.\r\n/backport rel, `old`\r\nThanks"))
    assert bases(project) == ["rel", "old"]

    again = bot(events.comment(project, fix, "/backport rel"))
    assert (again.result["status"], again.result["pull_request"]["number"]) == ("open", 2)
    assert bases(project) == ["rel", "old"]


def test_without_a_branch_it_follows_the_labels_or_says_what_is_missing(project, bot, fix):
    bot(events.comment(project, fix, "/backport"))
    assert bases(project) == []
    assert "Name a branch" in fix.comments[-1].body

    project.label(fix, "backport old")
    bot(events.comment(project, fix, "/backport"))
    assert bases(project) == ["old"]


def test_a_mistyped_branch_gets_a_suggestion(project, bot, fix):
    bot(events.comment(project, fix, "/backport rell"), code=2)

    assert "Did you mean 'rel'?" in fix.comments[-1].body


@pytest.mark.parametrize(("role", "allowed"), [("maintain", True), ("triage", False), (None, False)])
def test_it_takes_write_permission_whatever_the_association(github, project, bot, fix, role, allowed):
    project.collaborators |= {"someone": role} if role else {}

    run = bot(events.comment(project, fix, "/backport rel", "someone"))

    assert bool(github.writes()) == allowed
    assert ("takes write permission" in run.summary) != allowed


def test_other_comments_are_not_commands(github, project, bot, fix):
    texts = [
        "See tools/backport rel",
        "/backports rel",
        "> /backport rel\n\nWhy?",
        "Like this:\n```\n/backport rel\n```",
        "<!--\n/backport rel\n-->",
        "<!-- backhaul:status -->\n/backport rel",
    ]
    for event in [
        *(events.comment(project, fix, text) for text in texts),
        events.comment(project, fix, "/backport rel", "github-actions[bot]"),
        events.comment(project, fix, "/backport rel", action="edited"),
        events.comment(project, project.open_issue("A bug"), "/backport rel"),
    ]:
        assert bot(event).results == []
    assert github.requests == []


@pytest.mark.parametrize(
    ("policy", "label"),
    [
        ({}, "backport rel"),
        ({"label_pattern": "^port: (.+)$"}, "port: rel"),
        ({"branches": {"rel": {"labels": "to-be-backported"}}}, "to-be-backported"),
        ({"branches": {"rel": {"state": "frozen"}}}, "backport-queued rel"),
    ],
)
def test_on_an_open_pull_request_it_queues_the_request(project, bot, policy, label):
    start(project, policy=policy)
    fix = project.open_pull({"b.txt": "fixed\n"})

    bot(events.comment(project, fix, "/backport rel"))
    assert (bases(project), fix.labels) == ([], [label])
    assert "queued until the merge" in fix.comments[-1].body

    project.land(fix)
    bot(events.landed(project, fix))
    [backport] = project.open_pulls("rel")
    assert backport.labels == []
    assert "queued" not in fix.comments[-1].body


def test_a_pull_request_that_was_closed_gets_a_reason(project, bot):
    start(project)
    abandoned = project.open_pull({"b.txt": "no\n"})
    project.close(abandoned)

    bot(events.comment(project, abandoned, "/backport rel"))

    assert "without being merged" in abandoned.comments[-1].body
    assert abandoned.labels == []
