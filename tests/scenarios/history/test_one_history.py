"""`pick`, the sweep, the bot's events, `status` and `where` give one answer about a change."""

import pytest

from support import events
from support.samples import start, text

LABEL = ["backport rel"]
FIX = {"a.txt": text({3: "check the pointer for null first"})}
AMENDED = {"a.txt": text({3: "check the pointer for null first", 4: "and then the size"})}
UNDO = {"a.txt": text()}


def status(backhaul, where, *flags, branch="rel"):
    return backhaul(where, "status", branch, *flags).json["branches"][0]


def states(backhaul, where, *flags):
    return {change["pr"]: change["state"] for change in status(backhaul, where, *flags)["changes"]}


def revert(project, pull, files, **details):
    title = f'Revert "{pull.title}"'
    message = f"{title} (#{len(project.issues) + 1})\n\nThis reverts commit {pull.merge_commit}."
    return project.merged_pull(files, title=title, message=message, **details)


def kinds(result):
    return [concern["kind"] for concern in result["concerns"]]


@pytest.mark.parametrize("words", [True, False], ids=["in words", "by its lines"])
def test_a_change_that_the_source_reverted_is_picked_only_by_name(project, backhaul, bot, words):
    start(project)
    fix = project.merged_pull(FIX, labels=LABEL)
    revert(project, fix, UNDO) if words else project.merged_pull(UNDO, title="That broke it")
    clone = project.clone("--depth=1")

    assert "reverted it in #2" in bot(events.pull_request(project, fix, "labeled", LABEL[0])).summary
    assert backhaul(clone, "pick", "--pending").results == []
    assert not project.open_pulls()
    assert states(backhaul, clone) == {1: "excluded"}

    result = backhaul(project.clone("--depth=1"), "pick", 1, "--to", "rel").result
    assert (result["status"], kinds(result)) == ("clean", ["reverted"])


@pytest.mark.parametrize("files", [FIX, AMENDED], ids=["as it was", "amended"])
@pytest.mark.parametrize("title", [None, "Reland: Fix the widget", "Another try"])
def test_a_fix_its_revert_and_its_reland_are_one_backport(project, backhaul, files, title):
    start(project)
    undo = revert(project, project.merged_pull(FIX, labels=LABEL), UNDO, labels=LABEL)
    if title:
        project.merged_pull(files, title=title, labels=LABEL)
    else:
        revert(project, undo, files, labels=LABEL)
    clone = project.clone()

    backhaul(clone, "pick", "--pending")
    for number in (1, 2, 3):
        backhaul(clone, "pick", number)
    [backport] = project.open_pulls()
    project.land(backport)

    assert project.read("rel", "a.txt") == files["a.txt"]
    assert status(backhaul, clone)["ready"]
    assert backhaul(clone, "pick", "--pending").results == []


@pytest.mark.parametrize("shape", ["--no-tags", "--depth=1", "--filter=blob:none"])
@pytest.mark.parametrize(
    ("message", "picked", "concerns", "state"),
    [
        ("Fix\n\n(cherry picked from commit {})", "present", [], "backported"),
        ("Says nothing", "clean", ["duplicate"], "partial"),
    ],
    ids=["cited", "silent"],
)
def test_lines_in_another_place_are_present_only_if_cited(
    project, backhaul, shape, message, picked, concerns, state
):
    def guarded(after):
        return {
            "a.txt": text(
                {after: f"line {after}\nif (!buffer) return report_that_the_memory_ran_out(context);"}
            )
        }

    start(project)
    fix = project.merged_pull(guarded(10), labels=LABEL)
    project.commit("rel", guarded(13), message.format(fix.merge_commit))
    project.commit("rel", {"b.txt": "later\n"})

    assert states(backhaul, project.clone(shape)) == {1: state}
    result = backhaul(project.clone(shape), "pick", 1).result
    assert (result["status"], kinds(result)) == (picked, concerns)


@pytest.mark.parametrize("title", ["Check the size", "Something else"])
def test_the_same_patch_to_another_function_is_not_a_backport(repo, backhaul, title):
    def driver(checked=None):
        check = "    if (size > limit)\n        return refuse(dev);\n"
        return {
            "a.c": "".join(
                f"int {name}(dev)\n{{\n    lock(dev);\n{check * (name == checked)}    copy(dev);\n}}\n\n"
                for name in ("dev_read", "dev_write")
            )
        }

    repo.commit("main", driver())
    repo.branch("rel")
    repo.commit("rel", driver("dev_read"), title)
    fix = repo.commit("main", driver("dev_write"), "Check the size (#1)")

    assert states(backhaul, repo, "--local", "--all") == {1: "partial"}
    head = backhaul(repo, "pick", fix, "--to", "rel", "--local").result["head"]
    assert repo.read(head, "a.c").count("refuse") == 2


def test_a_copied_subject_does_not_give_the_backport_a_number(repo, backhaul):
    start(repo)
    fix = repo.commit("main", FIX, "Fix (#2)")
    backport = repo.commit("rel", FIX, f"Fix (#2)\n\n(cherry picked from commit {fix})")

    [change] = [one for one in status(backhaul, repo, "--local", "--all")["changes"] if one["pr"]]
    assert change["evidence"] == f"cherry-picked in {backport[:9]}"
    [place] = backhaul(repo, "where", fix, "rel", "--local").json["branches"]
    assert place["evidence"] == change["evidence"]


def test_an_excluded_change_is_skipped_on_its_event_and_a_concern_by_name(project, backhaul, bot):
    start(project, policy={"branches": {"rel": {"exclude": [{"change": 1, "reason": "too risky"}]}}})
    fix = project.merged_pull(FIX, labels=LABEL)

    bot(events.landed(project, fix))

    assert not project.open_pulls()
    assert "too risky" in fix.comments[0].body
    assert kinds(backhaul(project.clone(), "pick", 1, "--to", "rel").result) == ["excluded"]


def test_what_a_path_rule_left_out_gets_one_answer(project, backhaul):
    rules = [{"match": "*.c", "rule": "existing"}, {"match": "core", "rule": "skip"}]
    start(project, {"x.c": text()}, {"branches": {"rel": {"paths": rules}}})
    project.commit("main", {"new.c": text(name="new")})
    both = {"x.c": text({3: "release(the_handle);"}), "new.c": text({3: "release(it);"}, "new")}
    project.merged_pull(both, title="Mostly there", labels=LABEL)
    project.commit("rel", {"x.c": both["x.c"]}, "By hand")
    project.merged_pull({"core/y.c": "int fix;\n", "b.txt": "b\n\n"}, title="Hollow", labels=LABEL)
    clone = project.clone()
    backhaul(clone, "pick", 2)
    project.land(project.open_pulls()[0])

    assert [backhaul(clone, "pick", number).result["status"] for number in (1, 2)] == ["present", "skipped"]
    assert states(backhaul, clone) == {1: "backported", 2: "partial"}

    excluded = {"paths": rules, "exclude": [{"change": 2, "reason": "core is not released here"}]}
    project.set_policy({"branches": {"rel": excluded}})
    backhaul(clone, "status", "--check")


def test_a_revert_or_fix_of_a_change_from_before_the_cut_is_shown(repo, backhaul):
    repo.commit("main", {"a.txt": text(), "x.c": text()})
    old = [repo.commit("main", files, "Early") for files in (FIX, {"x.c": text({3: "buggy"})})]
    repo.branch("rel")
    repo.commit("main", UNDO, f'Revert "Early" (#1)\n\nThis reverts commit {old[0]}.')
    repo.commit("main", {"x.c": text({3: "sound"})}, f"Mend it (#2)\n\nFixes: {old[1]}")

    undo, mend = status(backhaul, repo, "--local")["changes"]
    assert (undo["state"], mend["state"], mend["suggested"]) == ("owed", "not-requested", True)

    repo.merge("rel", backhaul(repo, *undo["next"].split()[1:]).result["head"])
    assert status(backhaul, repo, "--local")["ready"]


@pytest.mark.parametrize("undoes_it", [True, False])
@pytest.mark.parametrize("words", ["Reverts #1", "This reverts commit {id}."])
@pytest.mark.parametrize(("clone_flags", "flags"), [(["--depth=1"], []), ([], []), ([], ["--local"])])
def test_a_squash_that_reverts_a_change_from_before_the_cut_is_owed(
    project, backhaul, clone_flags, flags, words, undoes_it
):
    project.commit("main", {"a.txt": text()})
    early = project.merged_pull(FIX, title="Early")
    for number in range(3):
        project.commit("main", {"b.txt": f"{number}\n"})
    project.branch("rel")
    files = {"new.c": text(name="tidy")} | (UNDO if undoes_it else AMENDED)
    project.commit("main", files, f"Tidy (#7)\n\n* Tidy\n\n* Undo\n\n{words.format(id=early.landed[-1])}")

    found = status(backhaul, project.clone(*clone_flags), "--all", *flags)

    assert [change["state"] for change in found["changes"]] == ["owed" if undoes_it else "not-requested"]
    assert found["ready"] != undoes_it


FIXING = [
    "Follow-up for {id}",
    "Follow-up to #1.",
    "Followup: {id}",
    "This mends a leak that was introduced by commit\n{id}.",
    "A regression from example/widget#1",
    "Regressed in {url}/pull/1",
    "Fixes {url}/commit/{id}",
    "Fixes #90 and #1",
    'Commit {id} ("One") broke the build.',
    "Fix a crash after #1",
    "Amends PR 1",
    "The scoping introduced in #1 hid the fixtures.",
    "Introduced-by: {id}",
]
MENTIONING = [
    "See also #1",
    "Fix it as in #1",
    "Similar to the fix in {id}",
    "Fixes other/project#1",
    "Test the API introduced in #1",
    "Add regression tests from #1",
]


def test_a_later_fix_is_found_in_many_wordings_and_named_by_pick(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX, title="One")
    later = [
        project.commit(
            "main", {f"{at}.c": "x\n"}, "Later\n\n" + words.format(id=fix.merge_commit, url=project.html_url)
        )
        for at, words in enumerate(FIXING + MENTIONING)
    ]

    result = backhaul(project.clone("--depth=1"), "pick", 1, "--to", "rel").result
    assert [concern["detail"].split(" in ")[1][:9] for concern in result["concerns"]] == [
        commit[:9] for commit in later[: len(FIXING)]
    ]

    project.land(project.open_pulls()[0])
    changes = status(backhaul, project.clone())["changes"]
    assert [change["commit"] for change in changes if change["state"] == "owed"] == later[: len(FIXING)]


def test_a_pull_request_that_a_pushed_commit_closed_is_owed(project, backhaul):
    start(project)
    pull = project.open_pull(FIX, {"b.txt": "tested\n"}, messages=["Fix", "Test"], labels=LABEL)
    project.commit("main", FIX, "Fix")
    project.commit("main", {"b.txt": "tested\n"}, "Test\n\nCloses #1")
    project.close(pull)
    clone = project.clone("--depth=1")
    assert [change["state"] for change in status(backhaul, clone)["changes"]] == ["owed"] * 2

    backhaul(clone, "pick", "--pending")

    [backport] = project.open_pulls()
    assert project.changed("rel", backport.head) == ["a.txt", "b.txt"]


def test_a_pull_request_into_the_source_under_its_old_name_is_served(project, backhaul):
    start(project)
    project.merged_pull(FIX, labels=LABEL).base = "master"

    assert backhaul(project.clone("--depth=1"), "pick", "--pending").result["status"] == "clean"


def test_an_empty_change_is_called_empty(project, backhaul):
    start(project)
    fix = project.declare_merged(project.commit("main", {}, "Nothing (#1)"), labels=LABEL)

    assert "empty" in backhaul(project.clone(), "pick", 1).result["warnings"][0]
    assert "is empty" in fix.comments[0].body
    assert "already" not in fix.comments[0].body


def test_a_release_setting_is_not_for_the_source_and_an_exclusion_silences_the_rest(repo, backhaul):
    start(repo, {"flake.nix": "{\n  officialRelease = false;\n}\n", "x.c": "release(0);\n"})
    repo.commit("rel", {"flake.nix": "{\n  officialRelease = true;\n}\n"}, "Make it so")
    own = repo.commit("rel", {"x.c": "release(1);\n"}, "Release the right lock")
    assert [change["commit"] for change in status(backhaul, repo, "--local")["branch_only"]] == [own]

    repo.set_policy({"branches": {"rel": {"exclude": [{"change": own, "reason": "main has no lock"}]}}})
    assert status(backhaul, repo, "--local")["branch_only"] == []


def test_a_backport_that_was_reverted_by_hand_waits_for_a_decision(project, backhaul):
    start(project)
    fix = project.merged_pull(FIX, labels=LABEL)
    project.commit("rel", FIX, f"Fix\n\n(cherry picked from commit {fix.merge_commit})")
    project.commit("rel", UNDO, 'Revert "Fix"')
    clone = project.clone()

    [change] = status(backhaul, clone)["changes"]

    assert (change["state"], change["next"]) == ("owed", "backhaul pick 1 --to rel")
    assert change["alternative"].startswith("backhaul exclude 1 --to rel")
    assert backhaul(clone, "pick", "--pending").results == []


def test_status_puts_blockers_first_folds_the_rest_and_adds_up(project, backhaul):
    start(project)
    project.merged_pull({"b.txt": "fixed\n"}, title="Done", labels=LABEL)
    project.commit("rel", {"b.txt": "fixed\n", "c.txt": "the branch's own\n"}, "Done")
    project.merged_pull({"c.txt": "quite other words\n"}, title="Hard", labels=LABEL)
    project.merged_pull(FIX, title="Easy", labels=LABEL)
    clone = project.clone()

    lines = backhaul(clone, "status", "rel", json=False).out.splitlines()

    assert "Hard" in lines[2] and "conflicts in c.txt" in lines[2]
    assert not any("Done" in line for line in lines)
    assert lines[-1].endswith(
        "(4 changes on main since the branch was cut: 2 owed, 1 backported, 1 not requested)"
    )
    assert [change["conflicts"] for change in status(backhaul, clone, "--state", "owed")["changes"]] == [
        ["c.txt"],
        [],
    ]
    assert "Done" in backhaul(clone, "status", "rel", "--state", "backported", json=False).out
    assert "owed" in backhaul(clone, "status", "rel", "--state", "due", code=2).error["hint"]


def test_a_newer_line_is_shown_the_fixes_of_an_older_one(repo, backhaul):
    repo.commit("main", {"a.txt": text()})
    for branch in ("1.x", "2.x"):
        repo.branch(branch)
    repo.set_policy({"branches": {"2.x": {}, "1.x": {}}})
    for branch in ("main", "1.x"):
        repo.commit(branch, FIX, "Fix (#1)")
    hotfix = repo.commit("1.x", {"x.c": "only here\n"}, "Hot fix")

    newer = status(backhaul, repo, "--local", branch="2.x")
    assert [(change["pr"], change["evidence"]) for change in newer["changes"]] == [
        (1, "the older line 1.x has it")
    ]
    assert [change["commit"] for change in newer["older_only"]] == [hotfix]

    for change in (*newer["changes"], *newer["older_only"]):
        repo.merge("2.x", backhaul(repo, *change["next"].split()[1:]).result["head"])
    newer = status(backhaul, repo, "--local", branch="2.x")
    assert ([change["state"] for change in newer["changes"]], newer["older_only"]) == (["backported"], [])


@pytest.mark.parametrize("shape", ["--no-tags", "--depth=1"])
def test_where_names_the_branches_and_tags_that_have_a_change(project, backhaul, shape):
    start(project, policy={"branches": {name: {} for name in ("old", "rel", "new")}})
    project.branch("old", "rel")
    project.git("tag", "v1.0.0", "rel")
    project.merged_pull(FIX, labels=["backport old"])
    project.branch("new")
    project.commit("rel", FIX, "Fix the widget")
    project.commit("new", {"b.txt": "later\n"})
    for tag, branch in {"v1.0.1": "rel", "v2.0.0": "new"}.items():
        project.git("tag", tag, branch)

    branches = backhaul(project.clone(shape), "where", 1).json["branches"]

    assert sorted((branch["name"], branch["state"], branch["tags"]) for branch in branches) == [
        ("new", "backported", ["v2.0.0"]),
        ("old", "owed", []),
        ("rel", "backported", ["v1.0.1"]),
    ]
