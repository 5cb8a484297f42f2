"""Where a message leaves in doubt whether it reverts a change, the lines decide."""

import pytest

from support.history import CHECK, LABEL, TEST, cited, status
from support.samples import start, text

OTHER_WORK = {"other.c": text(name="other")}
AUTO_MERGE = {"pull_request": {"auto_merge": "squash"}, "verify": ["true"]}
CODE = text(name="x")


def inserted(code, line=CHECK):
    lines = code.splitlines(keepends=True)
    return "".join([*lines[:10], f"{line}\n", *lines[10:]])


def rows(backhaul, project):
    return {row["pr"]: row for row in status(backhaul, project.clone())["changes"]}


def pick(backhaul, project):
    result = backhaul(project.clone("--depth=1"), "pick", 1).result
    return result["status"], [concern["kind"] for concern in result["concerns"]]


@pytest.mark.parametrize("method", ["squash", "merge"])
@pytest.mark.parametrize(
    ("fixed", "later"),
    [
        (text({3: CHECK}, "x"), CODE),
        (text({3: CHECK}, "x"), text({4: "an edit just below it"}, "x")),
        (inserted(CODE), text({25: "an edit far away"}, "x")),
        (inserted(CODE), text({10: "an edit above", 11: "and one below"}, "x")),
        (inserted(CODE), inserted(CODE, f"// {CHECK}")),
        (CODE.replace(CODE.splitlines(keepends=True)[7], ""), CODE),
    ],
    ids=["replaced", "replaced, beside an edit", "added", "added, beside edits", "commented out", "removed"],
)
def test_a_change_that_other_work_takes_out_is_a_draft(project, backhaul, method, fixed, later):
    start(project, {"x.c": CODE}, AUTO_MERGE)
    project.merged_pull({"x.c": fixed} | TEST, labels=LABEL)
    project.merged_pull({"x.c": later} | OTHER_WORK, title="Tidy up", method=method)

    row = rows(backhaul, project)[1]
    assert row["state"] == "owed" and "took its code out again in #2" in row["evidence"]
    assert pick(backhaul, project) == ("clean", ["reverted"])
    [backport] = project.open_pulls()
    assert (backport.draft, backport.auto_merge) == (True, None)

    project.land(backport)
    later = rows(backhaul, project)[2]
    assert (later["state"], later["suggested"], later["blocks"]) == ("not-requested", True, False)


@pytest.mark.parametrize(
    "versions",
    [
        [inserted(CODE), inserted(CODE, "check it in other words"), CODE],
        [text({3: CHECK}, "x"), text({3: "check it in other words"}, "x"), CODE],
    ],
    ids=["added", "replaced"],
)
def test_a_branch_does_not_have_a_change_because_the_source_undid_it_in_steps(project, backhaul, versions):
    start(project, {"x.c": CODE}, AUTO_MERGE)
    project.merged_pull({"x.c": versions[0]}, labels=LABEL)
    project.merged_pull({"x.c": versions[1]}, title="Reword it")
    project.merged_pull({"x.c": versions[2]} | OTHER_WORK, title="Tidy up")

    row = rows(backhaul, project)[1]
    assert row["state"] == "owed" and "took its code out again in #3" in row["evidence"]
    assert pick(backhaul, project) == ("clean", ["reverted"])


@pytest.mark.parametrize(
    "later",
    [
        [{"x.c": inserted(CODE, "check it in a better way")}],
        [{"x.c": CODE, "checks.c": f"{CHECK}\n"}],
        [{"x.c": "all of it is written anew\n"}],
        [{"x.c": None}],
        [{"tests/test_x.py": None}],
        [{"x.c": CODE}, {"x.c": inserted(CODE), "more.c": text(name="more")}],
    ],
    ids=["edited", "moved", "rewritten", "deleted", "only its test", "put back"],
)
def test_other_later_work_takes_nothing_out(project, backhaul, later):
    start(project, {"x.c": CODE}, AUTO_MERGE)
    project.merged_pull({"x.c": inserted(CODE)} | TEST, labels=LABEL)
    for files in later:
        project.merged_pull(files | OTHER_WORK, title="Tidy up")

    assert pick(backhaul, project) == ("clean", [])


@pytest.mark.parametrize(
    "words", ["* Revert it\n\nThis reverts commit {id}.\n\n* Tidy", "Reverts #1 because it hangs."]
)
@pytest.mark.parametrize(
    ("left", "state", "picked"),
    [
        ({}, "excluded", ("skipped", [])),
        ({3: CHECK}, "owed", ("clean", ["reverted"])),
        ({3: CHECK, 20: "release the lock after"}, "owed", ("clean", [])),
    ],
    ids=["all", "a part", "nothing"],
)
def test_words_under_another_title_count_as_far_as_the_lines_go(
    project, backhaul, words, left, state, picked
):
    start(project)
    fix = project.merged_pull({"a.txt": text({3: CHECK, 20: "release the lock after"})}, labels=LABEL)
    message = f"Tidy up (#2)\n\n{words.format(id=fix.merge_commit)}"
    project.merged_pull({"a.txt": text(left | {27: "tidied"})} | OTHER_WORK, title="Tidy up", message=message)

    assert rows(backhaul, project)[1]["state"] == state
    assert pick(backhaul, project) == picked


@pytest.mark.parametrize("named", [1, 999])
def test_a_sentence_about_reverting_makes_nothing_owed(project, backhaul, named):
    start(project)
    fix = project.merged_pull({"a.txt": text({3: CHECK})}, labels=LABEL)
    project.commit("rel", {"a.txt": text({3: CHECK})}, cited(fix))
    message = f"Add a switch (#2)\n\nReverts #{named} if the switch is off."
    project.merged_pull({"a.txt": text({3: CHECK, 20: "read the switch"})}, message=message)

    found = rows(backhaul, project)
    assert [found[number]["state"] for number in (1, 2)] == ["backported", "not-requested"]


def test_a_labelled_change_that_silently_undoes_another_gets_one_answer(project, backhaul):
    checked = text({3: CHECK}, "x")
    start(project, {"x.c": checked})
    project.commit("main", {"x.c": CODE, "new.c": text(name="new")}, "Add a file")
    project.commit("main", {"x.c": checked, "new.c": text({3: "one more line"}, "new")}, "Check")
    undo = project.merged_pull({"x.c": CODE, "new.c": text(name="new")}, title="Simplify", labels=LABEL)

    assert rows(backhaul, project)[undo.number]["state"] == "owed"
    assert backhaul(project.clone("--depth=1"), "pick", undo.number, code=1).result["status"] == "conflict"


@pytest.mark.parametrize("later", ["repeats it", "fixes a backport"])
def test_an_exclusion_by_number_holds_for_a_rebased_pull_request_without_a_label(project, backhaul, later):
    start(project)
    if later == "repeats it":
        project.merged_pull({"a.txt": text({3: CHECK})}, title="Risky", method="rebase")
        project.commit("main", {"a.txt": text()}, "Simplify")
        asked, excluded = project.merged_pull({"a.txt": text({3: CHECK})}, title="Other", labels=LABEL), 1
    else:
        fix = project.merged_pull({"a.txt": text({3: CHECK})})
        project.commit("rel", {"a.txt": text({3: CHECK})}, cited(fix))
        messages = [f"Mend it\n\nFixes: {fix.merge_commit}"]
        asked, excluded = project.merged_pull({"b.txt": "mended\n"}, messages=messages, method="rebase"), 2
    project.set_policy({"branches": {"rel": {"exclude": [{"change": excluded, "reason": "too risky"}]}}})

    assert rows(backhaul, project)[asked.number]["state"] == "excluded"
    backhaul(project.clone(), "status", "rel", "--check")
    if asked.labels:
        assert backhaul(project.clone("--depth=1"), "pick", asked.number).result["status"] == "skipped"


def test_an_exclusion_by_number_holds_for_each_commit_of_a_rebased_pull_request(project, backhaul):
    start(project, policy=AUTO_MERGE | {"branches": {"rel": {"exclude": [{"change": 1, "reason": "no"}]}}})
    project.merged_pull({"a.txt": text({3: CHECK})}, TEST, method="rebase")

    result = backhaul(project.clone("--depth=1"), "pick", project.rev("main~"), "--to", "rel").result

    assert [concern["kind"] for concern in result["concerns"]] == ["excluded"]
    assert project.open_pulls()[0].draft


@pytest.mark.parametrize("how", ["merge", "cherry-pick"])
@pytest.mark.parametrize("fixed", [inserted(CODE), CODE.replace("x 8\n", "")], ids=["added", "removed"])
def test_following_the_source_is_no_excuse_once_it_has_the_change_again(project, backhaul, how, fixed):
    start(project, {"x.c": CODE})
    fix = project.merged_pull({"x.c": fixed}, labels=LABEL)
    tidy = project.merged_pull({"x.c": CODE} | OTHER_WORK, title="Tidy")
    if how == "merge":
        project.merge("rel", "main", "Merge main")
    else:
        project.commit("rel", {"x.c": fixed}, cited(fix))
        project.commit("rel", {"x.c": CODE} | OTHER_WORK, cited(tidy))
    backhaul(project.clone(), "status", "rel", "--check")

    project.merged_pull({"x.c": fixed}, title="Try that again")

    assert rows(backhaul, project)[fix.number]["blocks"]
    assert backhaul(project.clone(), "where", fix.number, "rel").json["branches"][0]["state"] != "backported"
    assert pick(backhaul, project)[0] == "clean"
    project.land(project.open_pulls()[0])
    assert rows(backhaul, project)[fix.number]["state"] == "backported"
