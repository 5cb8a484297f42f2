"""What a record says of a change is checked against the branch's files."""

import pytest

from support import events
from support.samples import start, text

LABEL = ["backport rel"]
CHECK = "check the pointer for null first"
FIX = {"a.txt": text({3: CHECK})}
CODE = {"x.c": text(name="x"), "y.c": text(name="y")}
TEST = {"tests/test_x.py": "assert the_fix_works()\n"}


def status(backhaul, where, *flags, code=0):
    return backhaul(where, "status", "rel", "--all", *flags, code=code).json["branches"][0]


def state(backhaul, where, number, *flags):
    [row] = [row for row in status(backhaul, where, *flags)["changes"] if row["pr"] == number]
    [place] = backhaul(where, "where", number, "rel", *flags).json["branches"]
    assert place["state"] == row["state"]
    return row["state"]


def merge_as(repo, branch, other, files=None):
    """A merge whose files are the branch's own but for `files`, as `-s ours` or a settled conflict leaves."""
    before = repo.rev(branch)
    tree = repo.tree(repo.commit(branch, files or {}))
    merge = repo.write_commit(tree, [before, repo.rev(other)], f"Merge {other}\n", author="a", signed=False)
    repo.branch(branch, merge)


def cited(pull):
    return f"{pull.title}\n\n(cherry picked from commit {pull.merge_commit})"


@pytest.mark.parametrize("shape", ["--no-tags", "--depth=1"])
@pytest.mark.parametrize("method", ["squash", "merge"])
def test_a_merge_that_drops_a_change_does_not_bring_it(project, backhaul, shape, method):
    start(project, policy={"branches": {"rel": {}}})
    project.merged_pull(FIX, labels=LABEL, method=method)
    merge_as(project, "rel", "main")
    project.git("tag", "v1.0.1", "rel")
    clone = project.clone(shape)

    backhaul(clone, "status", "--check", code=1)
    [place] = backhaul(clone, "where", 1).json["branches"]
    assert (place["state"], place["tags"]) == ("owed", [])

    assert backhaul(project.clone(shape), "pick", 1).result["status"] == "clean"
    project.land(project.open_pulls()[0])
    project.git("tag", "v1.0.2", "rel")
    [place] = backhaul(clone, "where", 1).json["branches"]
    assert (place["state"], place["tags"]) == ("backported", ["v1.0.2"])


@pytest.mark.parametrize(
    ("merged", "expected"),
    [
        ({3: CHECK, 20: "and release the lock after"}, "backported"),
        ({3: "check it in the older way", 20: "and release the lock after"}, "backported"),
        ({20: "and release the lock after"}, "partial"),
        ({10: "something else entirely"}, "owed"),
    ],
    ids=["whole", "adapted", "one hunk", "none"],
)
def test_a_merge_has_as_much_of_a_change_as_its_files_do(project, backhaul, merged, expected):
    start(project)
    project.merged_pull({"a.txt": text({3: CHECK, 20: "and release the lock after"})}, labels=LABEL)
    merge_as(project, "rel", "main", {"a.txt": text({27: "the branch's own", **merged})})

    assert state(backhaul, project.clone(), 1) == expected


def test_a_merge_brings_a_change_as_later_ones_left_it(project, backhaul):
    start(project)
    project.commit("rel", {"a.txt": text({27: "the branch's own"})})
    project.merged_pull(FIX, title="First", labels=LABEL)
    project.merged_pull({"a.txt": text({3: "check it better than that"})}, title="Better", labels=LABEL)
    project.merged_pull({"new.c": "int mistake;\n"}, title="Oops", labels=LABEL)
    project.merged_pull({"new.c": None}, title='Revert "Oops"')
    project.merge("rel", "main")
    clone = project.clone()

    assert [state(backhaul, clone, number) for number in (1, 2, 3)] == ["backported"] * 2 + ["excluded"]
    backhaul(clone, "status", "rel", "--check")


def test_a_merge_into_the_source_that_drops_a_fix_does_not_port_it(repo, backhaul):
    start(repo)
    fix = repo.commit("rel", FIX, "Hot fix")
    merge_as(repo, "main", "rel")

    assert [one["commit"] for one in status(backhaul, repo, "--local")["branch_only"]] == [fix]
    assert backhaul(repo, "pick", fix, "--to", "main", "--local").result["status"] == "clean"


@pytest.mark.parametrize("conflicts", [False, True])
def test_a_line_far_from_the_missing_one_is_no_adaptation(project, backhaul, conflicts):
    start(project, CODE)
    own = {3: "the branch spells it differently"} if conflicts else {}
    project.commit("rel", {"y.c": text(own, "y")})
    fix = project.merged_pull(
        {"x.c": text({3: CHECK}, "x"), "y.c": text({3: "unlock(it);"}, "y")}, labels=LABEL
    )
    files = {"x.c": text({3: CHECK}, "x"), "y.c": text(own | {12: "// A comment."}, "y")}
    project.commit("rel", files, f"{fix.title} (#1)")

    assert state(backhaul, project.clone(), 1) == "partial"
    assert backhaul(project.clone(), "pick", 1, code=None).result["status"] != "present"


@pytest.mark.parametrize(
    ("kept", "expected"),
    [({"x.c": text({3: CHECK, 20: "old"}, "x"), **TEST}, "backported"), (TEST, "partial")],
    ids=["the rest of the code", "only the test"],
)
@pytest.mark.parametrize("method", ["squash", "rebase", "merge"])
def test_a_merged_pull_request_may_leave_out_what_conflicted(project, backhaul, kept, expected, method):
    start(project, CODE)
    project.commit("rel", {"x.c": text({20: "old"}, "x")})
    edits = {20: "use the newer interface"} | ({3: CHECK} if "x.c" in kept else {})
    fix = project.merged_pull({"x.c": text(edits, "x"), **TEST}, labels=LABEL)
    project.merged_pull(
        kept, base="rel", title="Backport", body="Backport of #1", messages=[cited(fix)], method=method
    )

    assert state(backhaul, project.clone(), 1) == expected


def test_a_pull_request_may_not_leave_out_what_did_not_conflict(project, backhaul):
    start(project)
    project.merged_pull({"a.txt": text({3: CHECK, 4: "and then the size"})}, labels=LABEL)
    project.merged_pull(FIX, base="rel", title="Backport", body="Backport of #1")

    assert state(backhaul, project.clone(), 1) == "partial"


@pytest.mark.parametrize("fragment", ["changelog/1.bugfix.rst", "news/1.bugfix", ".changeset/brave-cats.md"])
def test_a_release_may_clear_a_news_fragment(project, backhaul, fragment):
    start(project)
    files = FIX | {fragment: "Fixed a crash on a null pointer.\n"}
    project.commit("rel", files, cited(project.merged_pull(files, labels=LABEL)))
    project.commit("rel", {fragment: None}, "Clear the fragments")

    assert state(backhaul, project.clone(), 1) == "backported"
    assert backhaul(project.clone(), "pick", 1).result["status"] == "present"


def test_a_backport_that_other_work_overwrote_is_not_there(project, backhaul):
    start(project)
    project.commit("rel", FIX, cited(project.merged_pull(FIX, labels=LABEL)))
    project.commit("rel", {"a.txt": text({20: "other", 25: "work"})}, "Update from an old copy")

    assert state(backhaul, project.clone(), 1) == "partial"
    assert backhaul(project.clone(), "pick", 1).result["status"] == "clean"


@pytest.mark.parametrize("ask", ["label", "name", "unmerged commit"])
def test_conflict_markers_that_a_backport_brought_block_the_release(project, backhaul, ask):
    start(project, policy={"pull_request": {"on_conflict": "draft"}})
    project.commit("rel", {"a.txt": text({3: "the branch's own"})})
    if ask == "unmerged commit":
        project.branch("topic")
        change = project.commit("topic", FIX, "Fix")
    else:
        change = project.merged_pull(FIX, labels=LABEL * (ask == "label")).number
    clone = project.clone()
    backhaul(clone, "pick", change, "--to", "rel", code=1)
    project.land(project.open_pulls()[0])
    project.set_policy({"branches": {"rel": {"exclude": [{"change": change, "reason": "no"}]}}})

    branch = status(backhaul, clone, "--check", code=1)
    [row] = [row for row in branch["changes"] + branch["unsettled"] if row["blocks"]]
    assert (row["state"], "markers" in row["evidence"]) == ("partial", True)

    project.commit("rel", FIX, "Settle it")
    backhaul(clone, "status", "--check")


def test_markers_that_the_source_has_too_block_nothing(project, backhaul):
    start(project)
    sample = {"sample.txt": "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs\n"}
    project.commit("rel", sample, cited(project.merged_pull(sample, labels=LABEL)))

    backhaul(project.clone(), "status", "rel", "--check")


@pytest.mark.parametrize("flags", [[], ["--local"]])
def test_a_backport_may_cite_a_commit_from_before_the_squash(project, backhaul, flags):
    start(project)
    project.commit("rel", {"a.txt": text({3: "an older spelling"})})
    message = "Fix the widget (#1)" + "\n\n* Guard it" * bool(flags)
    fix = project.merged_pull(FIX, messages=["Guard it"], message=message, labels=LABEL)
    adapted = {"a.txt": text({3: "guard it in the older way"})}
    project.commit("rel", adapted, f"Guard it\n\n(cherry picked from commit {fix.head_sha})")
    clone = project.clone("--bare" if flags else "--depth=1")

    assert state(backhaul, clone, 1, *flags) == "backported"
    assert flags or backhaul(clone, "pick", "--pending").results == []


def test_a_commit_of_a_merge_is_not_on_the_branch_because_its_neighbour_is(repo, backhaul):
    start(repo)
    repo.branch("topic")
    first = repo.commit("topic", {"b.txt": "tidied\n"}, "Tidy")
    second = repo.commit("topic", FIX, "Fix")
    repo.merge("main", "topic", "Merge pull request #1 from example/topic")
    repo.commit("rel", {"b.txt": "tidied\n"}, f"Tidy\n\n(cherry picked from commit {first})")
    repo.commit("main", {"a.txt": text({3: CHECK, 20: "later"})})

    result = backhaul(repo, "pick", second, "--to", "rel", "--local").result
    assert (result["status"], result["warnings"]) == ("clean", [])


def test_a_change_from_before_the_cut_is_present_with_its_revert_named(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX)
    project.branch("rel")
    project.merged_pull({"a.txt": text()}, title=f'Revert "{fix.title}"')

    result = backhaul(project.clone("--depth=1"), "pick", 1, "--to", "rel").result
    assert result["status"] == "present"
    assert "reverted #1 in #2" in result["warnings"][0]


@pytest.mark.parametrize("first", ["open", "excluded"])
def test_a_change_that_silently_repeats_a_reverted_one_gets_one_answer(project, backhaul, first):
    exclude = [{"change": 1, "reason": "too risky"}] * (first == "excluded")
    start(project, policy={"branches": {"rel": {"exclude": exclude}}})
    project.merged_pull(FIX, title="Fix", labels=LABEL)
    backhaul(project.clone(), "pick", 1)
    project.merged_pull({"a.txt": text()}, title='Revert "Fix"')
    again = project.merged_pull(FIX, title="Something else", labels=LABEL).number
    opened = project.open_pulls()

    assert state(backhaul, project.clone(), again) == "excluded"
    assert backhaul(project.clone("--depth=1"), "pick", again).result["status"] == "skipped"
    assert project.open_pulls() == opened


def test_a_labelled_change_in_a_squashed_feature_branch_is_owed(project, backhaul):
    start(project)
    project.branch("feature")
    project.merged_pull(FIX, base="feature", labels=LABEL)
    project.merged_pull({"new.c": text(name="feature")}, head="feature", title="A feature")
    clone = project.clone("--depth=1")

    [row] = [row for row in status(backhaul, clone, "--check", code=1)["changes"] if row["blocks"]]
    assert (row["pr"], state(backhaul, clone, 1)) == (1, "owed")

    backhaul(clone, *row["next"].split()[1:])
    assert state(backhaul, clone, 1) == "open"
    project.land(project.open_pulls()[0])
    backhaul(clone, "status", "rel", "--check")


def test_status_names_a_label_for_no_branch_and_a_line_that_the_policy_lacks(project, backhaul):
    start(project, policy={"branches": {"rel": {}}})
    project.branch("unlisted", "rel")
    project.merged_pull(FIX, labels=["backport vrel", "backport unlisted"])

    rel, unlisted = backhaul(project.clone(), "status", "--check", code=1).json["branches"]

    assert (unlisted["name"], unlisted["ready"]) == ("unlisted", False)
    assert "'backport vrel' names no branch, so nothing backports #1" in rel["warnings"][0]


@pytest.mark.parametrize("hidden", [True, False], ids=["with its hidden comments", "as it is shown"])
def test_the_reason_for_an_exclusion_is_no_fix(project, backhaul, hidden):
    start(project, policy={"branches": {"rel": {}, "old": {}}})
    project.branch("old", "rel")
    project.commit("rel", FIX, cited(project.merged_pull(FIX)))
    backhaul(project.clone(), "exclude", 1, "--to", "old", "--reason", "#1 broke Windows")
    [pull] = project.open_pulls()
    project.land(pull, message=f"{pull.title} (#2)\n\n{pull.body if hidden else '#1 broke Windows'}")

    backhaul(project.clone(), "status", "--check")


@pytest.mark.parametrize(
    "words", ["Merge branch 'fix-{}'", "Merge example/fix/{}", "Mend it\n\nFixes: f9410fddc"]
)
def test_only_a_commit_can_be_fixed(repo, backhaul, words):
    start(repo)
    repo.commit("main", FIX, words.format(repo.rev("rel^")[:12]))

    assert not any(row["suggested"] for row in status(backhaul, repo, "--local")["changes"])


def test_a_trial_pick_that_fails_is_not_checked(project, backhaul):
    rules = [{"match": "new/**", "rule": "move", "to": "old"}]
    start(project, {"old/a.c": text()}, {"branches": {"rel": {"paths": rules}}})
    project.commit("main", {"new/a.c": text()})
    project.merged_pull({"old/a.c": text({3: CHECK}), "new/a.c": text({3: CHECK})}, labels=LABEL)

    assert state(backhaul, project.clone(), 1) == "not-checked"
    backhaul(project.clone(), "status", "--check", code=1)


def test_a_pick_says_when_the_clone_lacks_the_history_to_check_it(repo, backhaul):
    start(repo)
    fix = repo.commit("main", FIX, "Fix")
    for name in "123":
        repo.commit("rel", {name: "later\n"})
    clone = repo.clone("--depth=2", "--no-single-branch")

    result = backhaul(clone, "pick", fix, "--to", "rel", "--local").result
    assert [concern["kind"] for concern in result["concerns"]] == ["not-checked"]


def test_the_changes_that_status_does_not_list_add_up(repo, backhaul):
    start(repo)
    for number in range(12):
        repo.commit("rel", {f"{number}.c": "int only_here;\n"}, f"Hot fix {number}")

    shown = backhaul(repo, "status", "rel", "--local", json=False).out
    assert "Not listed: 1 change on main, and 2 made on a release branch alone." in shown
    assert "(1 change on main since" in shown


def test_a_topic_branch_of_several_commits_is_not_taken_for_its_last(repo, backhaul):
    start(repo)
    repo.branch("fix-cve")
    repo.commit("fix-cve", FIX, "Fix")
    backhaul(repo, "pick", "fix-cve", "--to", "rel", "--local", "--dry-run")
    repo.commit("fix-cve", TEST, "Test")

    hint = backhaul(repo, "pick", "fix-cve", "--to", "rel", "--local", code=2).error["hint"]

    both = hint.split()[4].rstrip(",")
    head = backhaul(repo, "pick", both, "--to", "rel", "--local").result["head"]
    assert repo.changed("rel", head) == [*FIX, *TEST]


def test_a_change_waits_for_an_open_backport_and_not_for_what_that_did_without(project, bot):
    start(project, {"m.py": "size = int(get(1))\n"})
    project.merged_pull({"m.py": "size: int = get(1)\n"}, title="Newer syntax")
    needed = project.merged_pull({"m.py": "size: int = get(2)\n"}, title="Needed", labels=LABEL)
    by_hand = project.open_pull(
        {"m.py": "size = int(get(2))\n"}, base="rel", body=f"Backport of #{needed.number}"
    )
    fix = project.merged_pull({"m.py": "size: int = get(3)\n"}, title="Fix", labels=LABEL)

    bot(events.landed(project, fix))

    assert f"whose backport #{by_hand.number} is open" in fix.comments[0].body
    assert "Newer syntax" not in fix.comments[0].body


@pytest.mark.parametrize(("other_is_open", "fetches"), [(False, 1), (True, 2)])
def test_a_fresh_change_is_picked_without_the_history(project, github, backhaul, other_is_open, fetches):
    start(project)
    project.commit("rel", {"a.txt": text({25: "released"})})
    for step in range(8):
        project.commit("main", {"steps": f"{step}\n"})
    if other_is_open:
        backhaul(project.clone(), "pick", project.merged_pull({"b.txt": "other\n"}, labels=LABEL).number)
    fix = project.merged_pull({"a.txt": text({3: f"line 3\n{CHECK}"})}, title="Fresh", labels=LABEL)
    clone = project.clone("--depth=1")
    github.requests.clear()

    assert backhaul(clone, "pick", fix.number).result["status"] == "clean"

    assert sum(b"packfile\n" in request.response.body for request in github.requests) == fetches
    assert not clone.find(project.rev("main~6"))


def test_a_commit_picked_downstream_names_the_sources_numbers_in_full(project, github, backhaul):
    start(project, policy={"downstream_repo": "vendor/widget-lts"})
    downstream = github.create_project("vendor/widget-lts")
    downstream.adopt(project.path, project.branches())
    project.merged_pull(FIX, message="Guard it (#1)\n\nFix #7, like other/project#8.", labels=LABEL)

    backhaul(project.clone(), "pick", 1)

    [pull] = downstream.open_pulls()
    message = downstream.show(pull.head).message
    assert message.startswith("Guard it (example/widget#1)\n\nFix example/widget#7, like other/project#8.")
    downstream.land(pull, "rebase")
    assert state(backhaul, project.clone(), 1) == "backported"


def test_a_wrong_date_on_the_source_costs_a_clean_pick_no_history(project, backhaul):
    start(project)
    for number in range(40):
        project.commit("main", {"b.txt": f"{number}\n"})
    project.merged_pull(FIX, labels=LABEL)
    work = project.clone()
    dates = {"GIT_AUTHOR_DATE": "2001-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2001-01-01T00:00:00Z"}
    work.git("commit", "--allow-empty", "--message=Made on a machine whose clock is wrong", env=dates)
    work.git("push", "origin", "main")
    clone = project.clone("--depth=1")

    assert backhaul(clone, "pick", 1).result["status"] == "clean"
    assert clone.git("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").count("commit") < 30


@pytest.mark.parametrize(
    ("backported", "missing"),
    [([5, 8, 3], [5]), ([5, 8], [3, 5]), ([5, 8], [3, 5, 9])],
    ids=["applies cleanly", "conflicts", "replaced since"],
)
def test_the_backport_of_an_earlier_value_is_not_that_of_a_return_to_it(
    project, backhaul, backported, missing
):
    def files(value):
        return {"a.txt": text({3: f"MAX_RETRY_COUNT = {value}"})}

    start(project, files(3))
    for at, value in enumerate(backported + missing):
        pull = project.merged_pull(files(value), title=f"Step {at}", labels=LABEL)
        if at < len(backported):
            project.commit("rel", files(value), cited(pull))
    clone = project.clone()

    states = [state(backhaul, clone, at + 1) for at in range(len(backported + missing))]
    assert states == ["backported"] * len(backported) + ["owed"] * len(missing)


@pytest.mark.parametrize("source_too", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        {"x.c": text({3: "x 4", 4: "x 3"}, "x")},
        {"x.c": text({3: "x 4", 4: "x 3", 20: CHECK}, "x")},
        {"x.c": None, "z.c": CODE["x.c"]},
        {"x.c": None, "z.c": text({20: CHECK}, "x")},
    ],
    ids=["order", "order and a line", "name", "name and a line"],
)
def test_a_larger_commit_may_undo_an_order_or_a_name(project, backhaul, change, source_too):
    start(project, CODE)
    project.commit("rel", change, cited(project.merged_pull(change, labels=LABEL)))
    kept = {20: CHECK} if CHECK in "".join(filter(None, change.values())) else {}
    restored = dict.fromkeys(change) | {"x.c": text(kept, "x"), "y.c": text({5: "other", 9: "work"}, "y")}
    for branch in ["rel"] + ["main"] * source_too:
        project.commit(branch, restored, "Restore the old behaviour")
    clone = project.clone()

    assert state(backhaul, clone, 1) == ("backported" if source_too else "partial")
    assert backhaul(clone, "pick", 1).result["status"] == ("present" if source_too else "clean")


@pytest.mark.parametrize(
    "later",
    [{"a.txt": text({9: f"line 9\n{CHECK}"})}, {"a.txt": None, "z.txt": text({3: f"line 3\n{CHECK}"})}],
    ids=["its line", "its file"],
)
def test_the_branch_may_move_what_a_backport_added(project, backhaul, later):
    start(project)
    added = {"a.txt": text({3: f"line 3\n{CHECK}"})}
    project.commit("rel", added, cited(project.merged_pull(added, labels=LABEL)))
    project.commit("rel", later, "Tidy")

    assert state(backhaul, project.clone(), 1) == "backported"


@pytest.mark.parametrize("message", ["Restore the old behaviour", "Revert it"])
@pytest.mark.parametrize("alone", [False, True])
def test_undoing_the_same_edit_elsewhere_reverts_no_backport(project, backhaul, message, alone):
    def files(*flushing):
        bodies = {
            at: "fill(buffer)\n" + "handle.flush()\n" * (at in flushing) + "log(done)" for at in (5, 20)
        }
        return {"a.txt": text(bodies)}

    start(project, files(5, 20))
    first = project.merged_pull(files(20), title="No flush in read", labels=LABEL)
    project.merged_pull(files(), title="No flush in write", labels=LABEL)
    project.commit("rel", files(20), cited(first))
    project.commit("rel", files(5, 20) | ({} if alone else {"b.txt": "other work\n"}), message)
    clone = project.clone()

    assert "reverted" not in status(backhaul, clone)["changes"][-1]["evidence"]
    swept = backhaul(clone, "pick", "--pending", "--dry-run").results
    assert 2 in [result["sources"][0]["pr"] for result in swept]


@pytest.mark.parametrize(
    ("reset", "why"), [(True, "no longer in the branch's history"), (False, "reverted in")]
)
def test_pending_names_an_owed_change_whose_backport_was_merged(project, backhaul, reset, why):
    start(project)
    project.merged_pull(FIX, labels=LABEL)
    before = project.rev("rel")
    backhaul(project.clone(), "pick", 1)
    project.land(project.open_pulls()[0])
    assert "skipped" not in backhaul(project.clone(), "pick", "--pending", json=False).err
    if reset:
        project.branch("rel", before)
    else:
        project.commit("rel", {"a.txt": text()}, "Take it out")

    said = backhaul(project.clone("--depth=1"), "pick", "--pending", json=False).err
    assert "skipped #1 for rel" in said
    assert why in said
    assert project.open_pulls() == []


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
@pytest.mark.parametrize("by", ["number", "merge_commit"])
@pytest.mark.parametrize("repeats", [False, True])
def test_an_exclusion_costs_the_history_only_if_it_may_be_the_same_change(
    project, backhaul, method, by, repeats
):
    start(project)
    risky = project.merged_pull(FIX, title="Risky", method=method, labels=LABEL)
    project.commit("main", {"a.txt": text()}, 'Revert "Risky"')
    project.commit("main", {"a.txt": None, "z.txt": text()}, "Rename it")
    project.commit("rel", {"a.txt": None, "z.txt": text()}, "Rename it")
    project.set_policy({"branches": {"rel": {"exclude": [{"change": getattr(risky, by), "reason": "no"}]}}})
    for step in range(24):
        project.commit("main", {"steps": f"{step}\n"})
    line = CHECK if repeats else "release the lock afterwards"
    fix = project.merged_pull({"z.txt": text({3: line})}, title="Fresh", labels=LABEL)
    clone = project.clone("--depth=1")

    assert backhaul(clone, "pick", fix.number).result["status"] == ("skipped" if repeats else "clean")
    assert bool(clone.find(project.rev("main~20"))) == repeats


@pytest.mark.parametrize(
    ("later", "expected"),
    [(f"# {CHECK}", "partial"), (f"/* {CHECK} */", "partial"), (f"{CHECK}  # Really.", "backported")],
)
def test_a_backport_that_is_commented_out_is_not_there(project, backhaul, later, expected):
    start(project, CODE)
    added = {"x.c": text({3: f"x 3\n{CHECK}"}, "x")}
    project.commit("rel", added, cited(project.merged_pull(added, labels=LABEL)))
    project.commit("rel", {"x.c": text({3: f"x 3\n{later}"}, "x")}, "Edit it")

    assert state(backhaul, project.clone(), 1) == expected


def test_the_same_patch_that_the_branch_replaced_earlier_is_no_backport(project, backhaul):
    start(project)
    project.commit("rel", FIX, "Try a check")
    project.commit("rel", {"a.txt": text({3: "do without any check"})}, "Think again")
    project.merged_pull(FIX, labels=LABEL)

    assert state(backhaul, project.clone(), 1) == "partial"
    assert backhaul(project.clone(), "pick", 1, code=1).result["status"] == "conflict"


@pytest.mark.parametrize(("merged", "expected"), [(FIX, "open"), ({"a.txt": text({3: "no"})}, "owed")])
def test_an_open_backport_may_be_of_a_commit_from_before_the_squash(project, backhaul, merged, expected):
    start(project)
    project.branch("topic")
    backhaul(project.clone(), "pick", project.commit("topic", FIX, "Fix"), "--to", "rel")
    number = project.merged_pull(merged, title="Fix", labels=LABEL).number

    assert state(backhaul, project.clone("--depth=1"), number) == expected
    backhaul(project.clone("--depth=1"), "pick", "--pending")
    backhaul(project.clone("--depth=1"), "pick", number)
    assert len(project.open_pulls()) == (1 if expected == "open" else 2)


def test_a_silent_re_land_of_a_rebased_pull_request_gets_one_answer(project, backhaul):
    start(project)
    project.merged_pull(FIX, TEST, labels=LABEL, method="rebase")
    project.merged_pull({"a.txt": text(), "tests/test_x.py": None}, title='Revert "Fix the widget"')
    again = project.merged_pull(FIX | TEST, title="Something else", labels=LABEL).number

    assert state(backhaul, project.clone(), again) == "owed"
    assert backhaul(project.clone("--depth=1"), "pick", again).result["status"] == "clean"
    project.land(project.open_pulls()[0])
    status(backhaul, project.clone(), "--check")


@pytest.mark.parametrize("output", [{}, {"out.c": "generated for rel\n"}])
def test_a_refreshed_output_does_not_stand_for_a_fix_that_was_left_out(project, backhaul, output):
    policy = {"generate": [{"name": "out", "run": "true", "outputs": ["out.c"]}]}
    start(project, {**CODE, "out.c": "generated for main\n"}, policy)
    project.commit("rel", {"x.c": text({3: "the branch's own way"}, name="x")}, "Differ")
    fix = project.merged_pull({"x.c": text({3: f"{CHECK}\nthen return early"}, name="x")}, labels=LABEL)
    kept = {"x.c": text({3: "the branch's own way\nand a note of theirs"}, name="x")}
    project.commit("rel", kept | output, f"Fix (#9)\n\n(cherry picked from commit {fix.merge_commit})")

    assert state(backhaul, project.clone(), 1) == "partial"
