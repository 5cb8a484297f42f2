"""What a record says of a change is checked against the branch's files."""

import pytest

from support import events
from support.history import CHECK, FIX, LABEL, TEST, cited, state, status
from support.samples import start, text

CODE = {"x.c": text(name="x"), "y.c": text(name="y")}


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


@pytest.mark.parametrize("squash", [False, True])
def test_conflict_markers_still_block_after_a_merge_back(project, backhaul, squash):
    start(project)
    fix = project.merged_pull(FIX, labels=LABEL)
    marked = {"b.txt": "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> 1234567\n"}
    project.commit("rel", FIX | marked, f"[Backport rel] {cited(fix)}")
    listed = f"\n\n* [Backport rel] {fix.title}" * squash
    project.merge("main", "rel", f"Merge rel into main{listed}", squash=squash)

    branch = status(backhaul, project.clone(), "--check", code=1)

    assert any("markers" in row["evidence"] for row in branch["changes"] + branch["unsettled"])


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


def test_a_change_from_before_the_cut_is_present_with_its_revert_named(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX)
    project.branch("rel")
    project.merged_pull({"a.txt": text()}, title=f'Revert "{fix.title}"')

    result = backhaul(project.clone("--depth=1"), "pick", 1, "--to", "rel").result
    assert result["status"] == "present"
    assert "reverted #1 in #2" in result["warnings"][0]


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


@pytest.mark.parametrize("output", [{}, {"out.c": "generated for rel\n"}])
def test_a_refreshed_output_does_not_stand_for_a_fix_that_was_left_out(project, backhaul, output):
    policy = {"generate": [{"name": "out", "run": "true", "outputs": ["out.c"]}]}
    start(project, {**CODE, "out.c": "generated for main\n"}, policy)
    project.commit("rel", {"x.c": text({3: "the branch's own way"}, name="x")}, "Differ")
    fix = project.merged_pull({"x.c": text({3: f"{CHECK}\nthen return early"}, name="x")}, labels=LABEL)
    kept = {"x.c": text({3: "the branch's own way\nand a note of theirs"}, name="x")}
    project.commit("rel", kept | output, f"Fix (#9)\n\n(cherry picked from commit {fix.merge_commit})")

    assert state(backhaul, project.clone(), 1) == "partial"


@pytest.mark.parametrize(("line", "expected"), [(CHECK, "backported"), ("mend another thing", "partial")])
def test_an_edit_to_another_file_stands_for_a_fix_only_with_its_lines(project, backhaul, line, expected):
    start(project, CODE)
    project.commit("rel", {"x.c": text({3: "the branch spells it differently"}, "x")})
    fix = project.merged_pull({"x.c": text({3: CHECK}, "x")} | TEST, labels=LABEL)
    project.merged_pull({"y.c": text({9: line}, "y")} | TEST, base="rel", message=cited(fix))

    assert state(backhaul, project.clone(), 1) == expected


@pytest.mark.parametrize("method", ["squash", "merge", "rebase"])
def test_an_excluded_change_is_not_present_because_one_of_its_commits_is(project, backhaul, method):
    start(project, CODE)
    first, second = {"x.c": text({3: CHECK}, "x")}, {"y.c": text({3: "unlock it on every path"}, "y")}
    fix = project.merged_pull(first, second, method=method, labels=LABEL)
    project.commit("rel", first, "Harden it")
    project.set_policy({"branches": {"rel": {"exclude": [{"change": fix.number, "reason": "too risky"}]}}})

    assert backhaul(project.clone(), "pick", fix.number).result["status"] == "skipped"
