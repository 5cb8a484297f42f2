"""A branch can lose what a backport brought."""

import pytest

from support.history import CHECK, FIX, LABEL, cited, state, status
from support.samples import start, text

CODE = {"x.c": text(name="x"), "y.c": text(name="y")}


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


@pytest.mark.parametrize(
    "rest", [{}, {"y.c": text({3: "unlock it on every path"}, "y")}], ids=["all", "a part"]
)
def test_a_backport_loses_lines_that_it_did_not_have_to_bring(project, backhaul, rest):
    start(project, CODE)
    guard = {"x.c": f"{CODE['x.c']}{CHECK}\n"}
    fix = project.merged_pull(guard | rest, labels=LABEL)
    earlier = project.commit("rel", guard, "Harden it")
    project.commit("rel", rest, cited(fix))
    assert state(backhaul, project.clone(), 1) == "backported"

    project.commit("rel", {"x.c": CODE["x.c"]}, f'Revert "Harden it"\n\nThis reverts commit {earlier}.')

    assert state(backhaul, project.clone(), 1) == ("partial" if rest else "owed")
