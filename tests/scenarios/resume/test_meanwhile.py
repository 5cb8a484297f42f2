"""What happens between making a backport and publishing it: in a pause, on a local branch, in a hand-off."""

from pathlib import Path

import pytest

from support.samples import start, text
from support.steps import statuses, step

BRANCH = "backport-1-to-rel"
POLICY = {"verify": [step("true")], "pull_request": {"auto_merge": "squash"}}
FIXED = text({3: "fixed"})
SETTLED = text({3: "settled"})


@pytest.fixture
def prepare(project, backhaul, tmp_path):
    """Prepares a backport in one of the three ways, and returns a function that finishes it."""

    def run(way, *args):
        clone = project.clone()
        if way == "hand-off":
            work, result = tmp_path / "work", tmp_path / "result.json"
            backhaul(clone, "pick", *args, "--hand-off", work)
            backhaul(clone, "verify", "--hand-off", work, "--result", result)
            command = ["publish", "--hand-off", work, "--results", result]
        else:
            paused = backhaul(clone, "pick", *args, "--pause", code=1).result
            Path(paused["worktree"], "a.txt").write_text(SETTLED)
            command = ["continue"]
        if way == "local":
            command = ["publish", backhaul(clone, "continue", "--local").result["branch"]]
        return lambda **options: backhaul(clone, *command, **options)

    return run


def labelled_fix(project, way, files=None):
    start(project, policy=POLICY)
    if way != "hand-off":
        project.commit("rel", {"a.txt": text({3: "the old way"})})
    return project.merged_pull({"a.txt": FIXED, **(files or {})}, labels=["backport rel"])


def call_off(project, fix, how):
    if how == "reverted":
        project.commit("main", {"a.txt": text()}, f"Revert it\n\nThis reverts commit {fix.merge_commit}.")
    elif how == "unlabelled":
        fix.labels.clear()
    else:
        line = {"state": how} if how != "excluded" else {"exclude": [{"change": 1, "reason": "too risky"}]}
        project.set_policy(POLICY | {"branches": {"rel": line}})


@pytest.mark.parametrize("way", ["pause", "local", "hand-off"])
@pytest.mark.parametrize("how", ["reverted", "excluded", "unlabelled", "retired"])
def test_what_a_label_asked_for_is_skipped_once_it_is_not_wanted(project, prepare, way, how):
    fix = labelled_fix(project, way)
    finish = prepare(way, 1)
    call_off(project, fix, how)

    result = finish().result

    assert (result["status"], project.open_pulls()) == ("skipped", [])
    if way == "pause":
        assert Path(result["worktree"], "a.txt").read_text() == SETTLED
    if how == "unlabelled":
        project.label(fix, "backport rel")
        assert finish().result["pull_request"]["draft"] is False


@pytest.mark.parametrize("way", ["pause", "local", "hand-off"])
@pytest.mark.parametrize(("how", "draft"), [("reverted", True), ("excluded", True), ("frozen", False)])
def test_what_a_person_named_is_a_draft_once_it_is_not_wanted(project, prepare, way, how, draft):
    fix = labelled_fix(project, way)
    finish = prepare(way, 1, "--to", "rel")
    call_off(project, fix, how)

    warnings = finish().result["warnings"]

    [pull] = project.open_pulls()
    assert pull.draft == draft == ("no longer wanted" in str(warnings)) and not (draft and pull.auto_merge)


def test_a_retired_line_may_have_lost_its_branch(project, prepare):
    fix = labelled_fix(project, "local")
    finish = prepare("local", 1, "--to", "rel")
    call_off(project, fix, "retired")
    project.delete_branch("rel")

    assert finish().result["status"] == "skipped"


def test_it_is_a_draft_if_todays_policy_cannot_be_read(project, prepare):
    labelled_fix(project, "pause")
    finish = prepare("pause", 1)
    project.set_policy("branches: [")

    assert finish().result["pull_request"]["draft"]


@pytest.mark.parametrize(
    ("later", "status"),
    [
        ({"verify": [step("false")]}, "deferred"),
        ({"branches": {"rel": {"env": {"A": "b"}}}}, "deferred"),
        ({"support_window": 3}, "passed"),
    ],
)
def test_a_handed_result_counts_only_for_the_steps_that_it_ran(project, prepare, later, status):
    labelled_fix(project, "hand-off")
    finish = prepare("hand-off", 1)
    project.set_policy(POLICY | later)

    assert statuses(finish()) == [("test", status)]
    assert bool(project.open_pulls()[0].auto_merge) == (status == "passed")


def test_a_result_from_another_policy_does_not_count(project, backhaul, tmp_path):
    labelled_fix(project, "hand-off")
    work, result, own = tmp_path / "work", tmp_path / "result.json", tmp_path / "own.yml"
    own.write_text("schema: 1\nverify: [{name: test, run: echo}]\n")
    backhaul(clone := project.clone(), "pick", 1, "--hand-off", work)
    backhaul(clone, "--policy", own, "verify", "--hand-off", work, "--result", result)

    assert statuses(backhaul(clone, "publish", "--hand-off", work, "--results", result)) == [
        ("test", "deferred")
    ]


@pytest.mark.parametrize("way", ["pause", "local"])
@pytest.mark.parametrize("cites", [True, False])
def test_a_fix_that_reached_the_target_meanwhile_is_present(project, prepare, way, cites):
    fix = labelled_fix(project, way)
    finish = prepare(way, 1)
    if cites:
        project.commit("rel", {"a.txt": FIXED}, f"Fix it\n\n(cherry picked from commit {fix.merge_commit})")
    else:
        project.commit("rel", {"a.txt": SETTLED}, "By hand")

    result = finish().result

    assert (result["status"], project.open_pulls()) == ("present", [])
    assert ("refs/backhaul/dropped/" in str(result["warnings"])) == (way == "pause")


@pytest.mark.parametrize("way", ["pause", "local", "hand-off"])
def test_a_part_that_reached_the_target_is_not_added_again(project, prepare, way):
    labelled_fix(project, way)
    guard = project.merged_pull({"a.txt": text({3: "fixed", 20: "line 20\nguard"})}, title="Add a guard")
    finish = prepare(way, 1, 2, "--to", "rel")
    theirs = project.read("rel", "a.txt").replace("line 25\n", "line 25\nguard\n")
    project.commit(
        "rel", {"a.txt": theirs}, f"Add a guard\n\n(cherry picked from commit {guard.merge_commit})"
    )

    if finish(code=None).code == 0:
        project.land(project.open_pulls()[0])
        assert "the old way" not in project.read("rel", "a.txt")
    assert project.read("rel", "a.txt").count("guard") == 1
    assert way == "hand-off" or "settled" in project.read("rel", "a.txt")


@pytest.mark.parametrize("way", ["pause", "local"])
def test_prerequisites_are_still_prerequisites(project, backhaul, way):
    start(project, policy={"resolve": {"infer": False}})
    project.commit("rel", {"b.txt": "the old way\n"})
    project.merged_pull({"a.txt": text({3: "first"})}, title="Prepare")
    project.merged_pull({"a.txt": text({3: "second"})}, {"b.txt": "new\n"}, method="rebase")
    clone = project.clone()
    paused = backhaul(clone, "pick", 2, "--to", "rel", "--with-prerequisites", "--pause", code=1).result
    Path(paused["worktree"], "b.txt").write_text("settled\n")

    result = backhaul(clone, "continue", *(["--local"] if way == "local" else [])).result
    if way == "local":
        result = backhaul(clone, "publish", result["branch"]).result

    assert [each["pr"] for each in result["prerequisites"]] == [1]
    assert (result["branch"], project.read(result["branch"], "a.txt")) == (
        "backport-2-to-rel",
        text({3: "second"}),
    )
