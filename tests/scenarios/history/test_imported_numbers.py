"""The number in a subject may be an issue's, or come with history from another repository."""

import time

import pytest

from support.history import CHECK, FIX, LABEL, status
from support.samples import start, text
from support.terminal import at_a_terminal

OLD = {"old.txt": "from the old server\n"}
EXCLUDES_6 = {"branches": {"rel": {"exclude": [{"change": 6, "reason": "too risky"}]}}}
METHODS = ["squash", "merge", "rebase"]
LONG_AGO = "2020-01-01T00:00:00Z"


def import_six(project, policy=None):
    start(project, policy=policy)
    return project.commit("main", OLD, "Imported (#6)")


def rows(backhaul, project, *flags):
    return {row["commit"]: row for row in status(backhaul, project.clone(), *flags)["changes"]}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("between", [False, True])
def test_an_exclusion_is_of_the_pull_request(project, backhaul, method, between):
    imported = import_six(project, EXCLUDES_6)
    if between:
        project.commit("main", {"c.txt": "between\n"})
    own = project.merged_pull(FIX, number=6, method=method).merge_commit

    found = rows(backhaul, project)

    assert (found[imported]["state"], found[imported]["pr"]) == ("not-requested", None)
    assert (found[own]["state"], found[own]["pr"]) == ("excluded", 6)
    assert backhaul(project.clone(), "pick", imported, "--to", "rel").result["concerns"] == []
    [concern] = backhaul(project.clone(), "pick", 6, "--to", "rel").result["concerns"]
    assert concern["kind"] == "excluded"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("is_backported", [False, True])
def test_a_label_is_of_the_pull_request(project, backhaul, method, is_backported):
    imported = import_six(project)
    if is_backported:
        project.commit("rel", OLD, f"Imported (#6)\n\n(cherry picked from commit {imported})")
    own = project.merged_pull(FIX, number=6, method=method, labels=LABEL).merge_commit

    found = rows(backhaul, project)

    assert found[imported]["state"] == ("backported" if is_backported else "not-requested")
    assert (found[own]["state"], found[own]["next"]) == ("owed", "backhaul pick 6 --to rel")
    assert "mentions" not in found[own]["evidence"]
    backhaul(project.clone(), "pick", "--pending")
    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [["a.txt"]]


def test_not_even_the_same_title_makes_an_older_commit_the_pull_request(project, backhaul):
    imported = import_six(project)
    project.commit("rel", OLD, f"Imported (#6)\n\n(cherry picked from commit {imported})")
    own = project.merged_pull(FIX, number=6, title="Imported", method="rebase", labels=LABEL).merge_commit

    assert rows(backhaul, project)[own]["state"] == "owed"


def test_nor_a_later_one(project, backhaul):
    start(project)
    own = project.merged_pull(FIX, title="Update", messages=["Update"], method="rebase", labels=LABEL)
    project.commit("rel", FIX, f"Update\n\n(cherry picked from commit {own.merge_commit})")
    later = project.commit("main", OLD, "Update (#1)")

    found = rows(backhaul, project)

    assert (found[own.merge_commit]["state"], found[later]["state"]) == ("backported", "not-requested")


@pytest.mark.parametrize(("title", "seconds_after_merge"), [("Update", 5), ("Prepare for it", -600)])
def test_nor_one_from_about_the_time_of_the_merge(project, backhaul, title, seconds_after_merge):
    start(project)
    own = project.merged_pull(FIX, title="Update", method="rebase", labels=LABEL, created_at=LONG_AGO)
    other = project.commit("main", OLD, f"{title} (#1)")
    committed = int(project.git("show", "--no-patch", "--format=%ct", other))
    own.merged_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(committed - seconds_after_merge))

    found = rows(backhaul, project)

    assert (found[own.merge_commit]["state"], found[other]["state"]) == ("owed", "not-requested")


def test_a_label_on_an_ordinary_squash_costs_no_request(github, project, backhaul):
    start(project)
    own = project.merged_pull(FIX, message="In other words (#1)", labels=LABEL, created_at=LONG_AGO)
    committed = int(project.git("show", "--no-patch", "--format=%ct", own.merge_commit))
    own.merged_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(committed))

    assert rows(backhaul, project)[own.merge_commit]["state"] == "owed"
    assert not [one for one in github.requests if "/pulls/1" in one.path]


def test_offline_a_revert_of_a_commit_excludes_that_commit(project, backhaul):
    imported = import_six(project, {"branches": {"rel": {}}})
    project.commit("rel", OLD, f"Imported (#6)\n\n(cherry picked from commit {imported})")
    clone = project.clone()

    run = backhaul(clone, "revert", imported, "--to", "rel", "--reason", "no", "--local")

    assert imported in clone.read(run.results[-1]["branch"], ".github/backhaul.yml")


def test_a_pull_request_from_a_feature_branch_does_not_lend_its_label(project, backhaul):
    imported = import_six(project)
    project.commit("rel", OLD, f"Imported (#6)\n\n(cherry picked from commit {imported})")
    project.branch("feature")
    project.merged_pull(FIX, number=6, base="feature", labels=LABEL)
    project.merged_pull(head="feature", title="Add a feature")

    found = rows(backhaul, project)

    assert (found[imported]["state"], found[imported]["pr"]) == ("backported", None)
    assert [row["state"] for row in found.values() if row["pr"] == 6] == ["owed"]


def test_check_names_the_commit_that_was_picked(project, backhaul):
    imported = import_six(project)
    project.merged_pull(FIX, number=6)
    number = backhaul(project.clone(), "pick", imported, "--to", "rel").result["pull_request"]["number"]

    assert f"It backports {imported[:9]}," in backhaul(project.clone(), "check", number, json=False).out


def test_a_later_commit_with_the_number_does_not_take_the_label(project, backhaul):
    start(project)
    own = project.merged_pull(FIX, number=6, labels=LABEL).merge_commit
    project.commit("main", {"c.txt": "between\n"})
    later = project.commit("main", OLD, "From upstream (#6)")

    found = rows(backhaul, project)

    assert (found[own]["state"], found[later]["state"]) == ("owed", "not-requested")


def test_a_commit_from_upstream_may_come_after_the_projects_own(project, backhaul):
    start(project)
    project.merged_pull({"b.txt": "own\n"}, labels=LABEL)
    imported = project.commit("main", OLD, "From upstream (#6)")
    own = project.merged_pull(FIX, number=6, method="rebase").merge_commit
    project.set_policy(EXCLUDES_6)

    found = rows(backhaul, project)

    assert (found[imported]["state"], found[own]["state"]) == ("not-requested", "excluded")


def test_a_subject_that_was_reworded_at_the_merge_keeps_its_number(project, backhaul):
    start(project, policy=EXCLUDES_6)
    own = project.merged_pull(FIX, number=6, message="In other words (#6)").merge_commit

    assert rows(backhaul, project)[own]["state"] == "excluded"


@pytest.mark.parametrize("is_an_issue", [False, True])
def test_a_number_of_no_pull_request_excludes_each_commit_that_has_it(project, backhaul, is_an_issue):
    start(project, policy={"branches": {"rel": {"exclude": [{"change": 1, "reason": "no"}]}}})
    if is_an_issue:
        project.open_issue("It crashes", created_at=LONG_AGO)
    first = project.commit("main", FIX, "One half (#1)")
    project.commit("main", {"c.txt": "between\n"})
    second = project.commit("main", OLD, "The other half (#1)")

    found = rows(backhaul, project)

    assert found[first]["state"] == found[second]["state"] == "excluded"


def test_offline_an_exclusion_that_fits_two_changes_is_not_guessed_at(project, backhaul):
    imported = import_six(project, EXCLUDES_6)
    project.commit("main", {"c.txt": "between\n"})
    own = project.merged_pull(FIX, number=6).merge_commit

    row = rows(backhaul, project, "--local")[imported]

    assert row["state"] == "not-checked" and own[:9] in row["evidence"] and imported[:9] in row["next"]


@pytest.mark.parametrize(("opened", "state"), [(LONG_AGO, "not-requested"), ("2099-01-01T00:00:00Z", "owed")])
def test_a_fix_means_the_imported_change_only_if_it_is_older_than_the_issue(project, backhaul, opened, state):
    start(project)
    long_ago = dict.fromkeys(["GIT_COMMITTER_DATE", "GIT_AUTHOR_DATE"], "2019-01-01T00:00:00Z")
    tree = project.rev(project.commit("main", FIX) + "^{tree}")
    imported = project.git("commit-tree", tree, "-p", "main~", "-m", "Imported (#1)", env=long_ago)
    project.branch("main", imported)
    project.commit("rel", FIX, f"Imported (#1)\n\n(cherry picked from commit {imported})")
    project.open_issue("It crashes", created_at=opened)
    fix = project.commit("main", OLD, "Stop the crash\n\nFixes #1")

    assert rows(backhaul, project)[fix]["state"] == state


def test_a_branch_that_was_named_offline_does_not_block_the_pull_request(project, backhaul):
    imported = import_six(project)
    clone = project.clone()
    backhaul(clone, "pick", imported, "--to", "rel", "--local")
    backhaul(clone, "publish", "backport-6-to-rel")
    project.merged_pull(FIX, number=6, labels=LABEL)

    assert [backhaul(clone, "pick", 6).result["status"] for _ in range(2)] == ["clean", "open"]
    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [["old.txt"], ["a.txt"]]


def test_nor_does_the_pull_request_block_that_branch(project, backhaul):
    imported = import_six(project)
    clone = project.clone()
    backhaul(clone, "pick", imported, "--to", "rel", "--local")
    project.merged_pull(FIX, number=6, labels=LABEL)
    backhaul(project.clone(), "pick", 6)

    backhaul(clone, "publish", "backport-6-to-rel")

    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [["a.txt"], ["old.txt"]]


def test_commits_that_were_joined_offline_are_not_published_as_the_pull_request(project, backhaul):
    import_six(project)
    project.merged_pull(FIX, number=6)
    clone = project.clone()
    backhaul(clone, "pick", 6, "--to", "rel", "--local")

    [source] = backhaul(clone, "publish", "backport-6-to-rel").result["sources"]

    assert (source["pr"], len(source["commits"])) == (None, 2)


def test_triage_picks_the_commit_that_it_shows(project, backhaul):
    start(project, policy={"branches": {"rel": {}}})
    tested = {"a.txt": text({3: CHECK}), "tests/test_a.py": "assert True\n"}
    project.commit("main", tested, "Fix a crash (#6)")
    project.merged_pull({"new.txt": "a feature\n"}, number=6, title="Add a feature", method="rebase")

    at_a_terminal(backhaul, project.clone(), "triage", "--unlabelled", typed="p\n")

    assert [project.changed("rel", pull.head) for pull in project.open_pulls()] == [sorted(tested)]


def test_the_requests_for_many_exclusions_are_bounded(github, project, backhaul):
    start(project)
    pulls = [project.merged_pull({f"{n}.txt": f"{n}\n"}, title=f"Add {n}") for n in range(30)]
    project.set_policy(
        {"branches": {"rel": {"exclude": [{"change": p.number, "reason": "no"} for p in pulls]}}}
    )

    found = rows(backhaul, project)

    assert {found[pull.merge_commit]["state"] for pull in pulls} == {"excluded"}
    assert len([one for one in github.requests if "/issues/" in one.path or "/pulls/" in one.path]) <= 21
