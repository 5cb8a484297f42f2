"""Pull requests that build on each other, and backports that a moving release branch leaves behind."""

import pytest

from support import events
from support.samples import start, text

LABELS = ["backport rel"]


def stack(project, count=2, labels=LABELS):
    """Each rewrites the line that the one before wrote. Their numbers run against their landing order."""
    return [
        project.merged_pull({"a.txt": text({3: word})}, number=count - index, title=word, labels=labels)
        for index, word in enumerate(["one", "two", "three", "four"][:count])
    ]


def merge(project, bot, backport):
    project.land(backport)
    return bot(events.landed(project, backport))


@pytest.mark.parametrize("told_by", [events.landed, events.pull_request])
def test_the_later_one_waits_says_for_what_and_follows(project, bot, told_by):
    start(project)
    first, second = stack(project)

    run = bot(events.landed(project, first))

    [backport] = project.open_pulls()
    assert [result["status"] for result in run.results] == ["clean", "waiting"]
    assert [each["pr"] for each in run.results[1]["prerequisites"]] == [first.number]
    assert f"waits for #{first.number}, whose backport #{backport.number} is open" in second.comments[0].body

    project.land(backport)
    bot(told_by(project, backport))

    [backport] = project.open_pulls()
    assert project.read(backport.head, "a.txt") == text({3: "two"})
    assert "waits" not in second.comments[0].body


def test_four_dependent_pull_requests_and_two_targets(project, bot):
    start(project)
    project.branch("old", "rel")
    stack(project, 4, [*LABELS, "backport old"])

    bot(events.schedule())
    for word in ["one", "two", "three", "four"]:
        backports = project.open_pulls()
        assert [project.read(each.head, "a.txt") for each in backports] == [text({3: word})] * 2
        for backport in backports:
            merge(project, bot, backport)

    assert project.open_pulls() == []


def test_it_waits_even_if_its_job_runs_first(project, bot):
    start(project, policy={"pull_request": {"on_conflict": "draft"}})
    first, second = stack(project)

    bot(events.pull_request(project, second))

    assert project.open_pulls() == []
    assert f"waits for #{first.number}" in second.comments[0].body


def test_inference_does_not_jump_the_queue(project, bot):
    start(project)
    first = project.merged_pull({"a.txt": text({3: "one"})}, labels=LABELS)
    project.merged_pull({"a.txt": text({3: "one", 4: "two"})}, labels=LABELS)

    assert [result["status"] for result in bot(events.landed(project, first)).results] == ["clean", "waiting"]


def test_a_request_by_comment_is_kept_while_it_waits(project, bot):
    start(project)
    for pull in stack(project, labels=[]):
        bot(events.comment(project, pull, "/backport rel"))

    merge(project, bot, project.open_pulls()[0])

    [backport] = project.open_pulls()
    assert project.read(backport.head, "a.txt") == text({3: "two"})


def test_it_does_not_wait_for_a_backport_that_was_turned_down(project, bot):
    start(project)
    first, second = stack(project)
    bot(events.pull_request(project, first))
    project.close(project.open_pulls()[0])

    assert bot(events.pull_request(project, second), code=1).result["status"] == "conflict"


def test_dependents_can_join_the_same_backport(project, bot):
    start(project, policy={"resolve": {"dependents": "join"}})
    pulls = stack(project, 3)

    bot(events.landed(project, pulls[0]))

    [backport] = project.open_pulls()
    assert [commit.subject for commit in project.log(f"rel..{backport.head}")] == [
        "one (#3)",
        "two (#2)",
        "three (#1)",
    ]
    assert backport.title == "[Backport rel] one; two; three"
    assert backport.body.startswith("Backport of #3, #2, #1 to")
    assert all(f"/pull/{backport.number}" in pull.comments[0].body for pull in pulls)
    assert bot(events.pull_request(project, pulls[0])).result["status"] == "open"


def test_nothing_joins_a_backport_that_a_person_has_touched(project, bot):
    start(project, policy={"resolve": {"dependents": "join"}})
    first, second = stack(project)
    bot(events.pull_request(project, first))
    edit = project.commit(project.open_pulls()[0].head, {"b.txt": "by hand\n"})

    assert bot(events.pull_request(project, second)).result["status"] == "waiting"
    assert [pull.head_sha for pull in project.open_pulls()] == [edit]


@pytest.mark.parametrize("on_conflict", ["stop", "draft"])
def test_a_conflict_is_made_again_once_its_prerequisite_lands(project, bot, on_conflict):
    start(project, policy={"pull_request": {"on_conflict": on_conflict}})
    first, second = stack(project, labels=[])
    project.label(second, *LABELS)
    bot(events.pull_request(project, second), code=1)

    before = project.rev("rel")
    project.commit("rel", {"c.txt": "unrelated\n"})
    still = bot(events.push(project, "rel", before))
    assert still.result["status"] == "conflict" and still.annotations[0].startswith("::warning")

    bot(events.comment(project, first, "/backport rel"))
    merge(project, bot, project.open_pulls()[-1])

    [backport] = project.open_pulls()
    assert (project.read(backport.head, "a.txt"), backport.draft) == (text({3: "two"}), False)


def test_stale_backports_are_rebuilt_unless_a_person_has_touched_them(project, bot):
    start(project)
    first = project.merged_pull({"b.txt": "1\n"}, labels=LABELS)
    project.merged_pull({"c.txt": "2\n"}, labels=LABELS)
    bot(events.landed(project, first))
    untouched, touched = project.open_pulls()
    edit = project.commit(touched.head, {"c.txt": "by hand\n"})
    project.merged_pull({"d.txt": "its event is still to come\n"}, labels=LABELS)
    before = project.rev("rel")
    tip = project.commit("rel", {"version.txt": "1.1\n"})

    bot(events.push(project, "rel", before))

    assert project.show(untouched.head).parents == [tip]
    assert touched.head_sha == edit
    assert project.open_pulls() == [untouched, touched]


def test_auto_merge_ends_when_a_rebuild_has_to_settle_a_conflict(project, bot):
    start(project, policy={"pull_request": {"auto_merge": "squash"}})
    bot(events.landed(project, project.merged_pull({"a.txt": text({3: "fixed"})}, labels=LABELS)))
    [backport] = project.open_pulls()
    assert backport.auto_merge
    before = project.rev("rel")
    project.commit("rel", {"a.txt": text({4: "changed beside it"})})

    assert bot(events.push(project, "rel", before)).result["status"] == "resolved"

    assert (backport.auto_merge, backport.draft, backport.labels) == (None, True, ["backport-needs-review"])


def test_a_backport_that_the_branch_no_longer_needs_is_pointed_out(project, bot):
    start(project)
    bot(events.landed(project, project.merged_pull({"b.txt": "fixed\n"}, labels=LABELS)))
    before = project.rev("rel")
    project.commit("rel", {"b.txt": "fixed\n"})

    result = bot(events.push(project, "rel", before)).result

    assert result["status"] == "present" and "#2 is no longer needed" in result["warnings"][-1]
