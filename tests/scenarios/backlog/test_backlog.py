"""A backlog in one sitting: roll-ups, progress, patterns for --to, and embargoes."""

from pathlib import Path

import pytest

from support import Repository
from support.samples import start, text

LABELS = ["backport rel"]
ROLL_UP = ["pick", "--pending", "--roll-up"]


def numbers(result):
    return [source["pr"] for source in result["sources"]]


@pytest.fixture
def builds(tmp_path):
    """A file that gains a line with each build."""
    return tmp_path / "builds"


def counting(builds):
    return {"verify": [{"name": "build", "run": f"echo >>{builds}; ! grep -q broken *.txt"}]}


def test_a_roll_up_leaves_out_the_change_that_fails_and_what_needs_it(project, backhaul, builds):
    start(project, policy=counting(builds))
    for number in range(1, 17):
        files = {6: {"six.txt": "broken\n"}, 11: {"six.txt": "still broken\n"}}
        project.merged_pull(files.get(number, {f"{number}.txt": "fine\n"}), labels=LABELS)

    bad, dependent, whole = backhaul(project.clone("--depth=1"), *ROLL_UP, code=1).results

    good = [number for number in range(1, 17) if number not in (6, 11)]
    [pull] = project.open_pulls()
    assert (numbers(bad), bad["status"], numbers(dependent)) == ([6], "failed", [11])
    assert (numbers(whole), whole["steps"][0]["status"]) == (good, "passed")
    assert len(project.log(f"rel..{pull.head}")) == 14 and pull.title == "[Backport rel] 14 changes"
    assert "the step 'build' fails with it" in pull.body.replace("\\", "") and "it needs" in pull.body
    assert len(builds.read_text()) <= 7


def test_a_rerun_grows_the_roll_up_unless_a_person_changed_it(project, backhaul, builds):
    start(project, policy=counting(builds))
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    project.merged_pull({"one.txt": "1\n"}, labels=LABELS)
    clone = project.clone()
    backhaul(clone, *ROLL_UP)
    assert backhaul(clone, *ROLL_UP).results == [] and len(builds.read_text()) == 1

    second = project.merged_pull({"one.txt": "1\n2\n"}, labels=LABELS)
    project.merged_pull({"a.txt": text({3: "a rewrite"})}, labels=LABELS)
    conflict, whole = backhaul(clone, *ROLL_UP, code=1).results
    [pull] = project.open_pulls()
    assert (conflict["status"], numbers(whole)) == ("conflict", [1, second.number])
    assert (project.read(pull.head, "one.txt"), pull.title) == ("1\n2\n", "[Backport rel] 2 changes")

    theirs = project.commit(pull.head, {"by-hand.txt": "mine\n"})
    assert "someone has pushed" in backhaul(clone, *ROLL_UP, code=1).error["message"]
    assert project.rev(pull.head) == theirs


def test_a_rerun_suspects_the_change_that_was_left_out(project, backhaul, builds):
    start(project, policy=counting(builds))
    for number in range(1, 10):
        project.merged_pull({f"{number}.txt": "broken\n" if number == 6 else "fine\n"}, labels=LABELS)
    clone = project.clone()
    backhaul(clone, *ROLL_UP, code=1)
    builds.unlink()

    bad, whole = backhaul(clone, *ROLL_UP, code=1).results

    assert (numbers(bad), whole["status"], len(builds.read_text())) == ([6], "open", 4)


def test_an_excluded_change_leaves_the_open_roll_up(project, backhaul):
    start(project)
    for name in "xy":
        project.merged_pull({f"{name}.txt": name}, labels=LABELS)
    clone = project.clone()
    backhaul(clone, *ROLL_UP)

    def exclude(*changes):
        project.set_policy(
            {"branches": {"rel": {"exclude": [{"change": n, "reason": "no"} for n in changes]}}}
        )

    exclude(2)
    assert (
        "#2 is excluded, but the open backport #3 still has it" in backhaul(clone, "status", json=False).out
    )
    backhaul(clone, *ROLL_UP)
    [pull] = project.open_pulls()
    assert project.changed("rel", pull.head) == ["x.txt"]

    exclude(1, 2)
    assert "nothing is left of the roll-up #3; close it" in backhaul(clone, *ROLL_UP).result["warnings"]


def test_the_changes_of_a_closed_roll_up_are_named(project, backhaul):
    start(project)
    for name in "xyz":
        project.merged_pull({f"{name}.txt": name}, labels=LABELS)
    clone = project.clone()
    assert "pick --pending --roll-up --to rel" in backhaul(clone, "status", "rel", json=False).out
    backhaul(clone, *ROLL_UP)
    assert backhaul(clone, "status", "rel", json=False).out.count("next:") == 1
    project.close(project.open_pulls()[0])

    assert "their backports were closed: #1, #2, #3" in backhaul(clone, *ROLL_UP, json=False).err


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_a_change_that_a_later_one_of_the_roll_up_rewrites_is_whole(project, backhaul, method):
    start(project)
    project.commit("rel", {"a.txt": text({28: "the branch's own"})})
    first = {3: "try the device", 4: "note why it was skipped", 5: "carry on with the next", 6: "and log it"}
    project.merged_pull({"a.txt": text(first)}, labels=LABELS)
    project.merged_pull({"a.txt": text({3: "try the device", 4: "skip the test"})}, labels=LABELS)
    clone = project.clone()
    backhaul(clone, *ROLL_UP)
    project.land(project.open_pulls()[0], method)

    [branch] = backhaul(clone, "status", "rel", "--check").json["branches"]

    assert [change["state"] for change in branch["changes"]] == ["backported", "backported"]


def test_a_commit_that_failed_is_not_said_to_be_for_a_branch(project, backhaul, builds):
    start(project, policy=counting(builds))
    project.merged_pull({"x.txt": "broken\n"}, labels=LABELS)

    shown = backhaul(project.clone(), "pick", 1, json=False, code=1).out

    assert "(not published)" in shown and "backport-1-to-rel" not in shown


def test_publish_takes_the_branches_of_several_lines(project, backhaul):
    start(project)
    project.branch("old", "rel")
    clone = project.clone()
    clone.branch("secret", "origin/main")
    clone.commit("secret", {"x.txt": "safe\n"}, "Stop the overflow")
    picked = backhaul(clone, "pick", "secret", "--to", "rel", "--to", "old", "--local").results

    backhaul(clone, "publish", *(result["branch"] for result in picked))

    assert sorted(pull.base for pull in project.open_pulls()) == ["old", "rel"]


def test_no_change_is_blamed_for_a_target_that_fails_by_itself(project, backhaul, builds):
    start(project, policy=counting(builds))
    project.commit("rel", {"old.txt": "broken\n"})
    for name in "xy":
        project.merged_pull({f"{name}.txt": name}, labels=LABELS)

    result = backhaul(project.clone(), *ROLL_UP, code=1).result
    assert (result["status"], numbers(result)) == ("failed", [1, 2])
    assert "rel fails its verify steps without any of these changes" in result["warnings"]


def test_a_long_run_shows_each_result_once_and_ends_with_a_summary(project, backhaul):
    start(project)
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    for files in ({"x.txt": "x"}, {"a.txt": text({3: "a rewrite"})}, {"y.txt": "y"}):
        project.merged_pull(files, labels=LABELS)

    shown = backhaul(project.clone(), "pick", "--pending", json=False, code=1).out
    assert shown.count("To rel:") == 3
    assert "Summary of 3 backports\n    2 opened\n    1 conflict: #2 to rel\n" in shown


def test_a_pattern_names_the_active_branches_that_match(project, backhaul):
    start(project, policy={"branches": {"1.0.x": {"state": "retired"}, "1.1.x": {"state": "frozen"}}})
    for name in ("1.0.x", "1.1.x", "1.2.x", "1.3.x", "2.0.x", "1.3-try-this"):
        project.branch(name, "rel")
    project.merged_pull({"x.txt": "x"})
    clone = project.clone()

    assert {one["target"] for one in backhaul(clone, "pick", 1, "--to", "1.*").results} == {"1.2.x", "1.3.x"}
    assert "no active branch matches" in backhaul(clone, "pick", 1, "--to", "9.*", code=2).error["message"]


@pytest.fixture
def secret(project, builds):
    """A clone with a fix that the forge has never seen, and that conflicts with rel."""
    start(project, policy=counting(builds))
    project.commit("rel", {"a.txt": text({3: "the old way"})})
    clone = project.clone()
    clone.branch("secret", "origin/main")
    clone.commit("secret", {"a.txt": text({3: "a rewrite"})}, "Close the hole")
    return clone


@pytest.mark.parametrize("moves", [False, True])
def test_an_embargoed_backport_is_published_as_it_was_settled(
    github, project, backhaul, secret, builds, moves
):
    github.requests.clear()
    paused = backhaul(secret, "pick", "secret", "--to", "rel", "--local", "--pause", code=1).result
    (Path(paused["worktree"]) / "a.txt").write_text(text({3: "settled"}))
    Repository(Path(paused["worktree"])).git("add", "a.txt")
    branch = backhaul(secret, "continue").result["branch"]
    assert github.requests == []
    if moves:
        project.commit("rel", {"other.txt": "moved on\n"})

    result = backhaul(secret, "publish", branch).result

    [pull] = project.open_pulls()
    assert (result["status"], result["steps"][-1]["status"]) == ("resolved", "passed")
    assert project.read(pull.head, "a.txt") == text({3: "settled"})
    assert (project.rev(f"{pull.head}~"), len(builds.read_text())) == (project.rev("rel"), 1 + moves)
    assert backhaul(secret, "publish", branch).result["status"] == "open"


def test_a_local_backport_that_was_edited_is_proved_again(project, backhaul, secret):
    secret.commit("secret", {"b.txt": "fixed\n"})
    branch = backhaul(secret, "pick", secret.rev("secret"), "--to", "rel", "--local").result["branch"]
    secret.commit(branch, {"b.txt": "broken\n"})

    assert backhaul(secret, "publish", branch, code=1).result["status"] == "failed"
    assert project.open_pulls() == []
    assert "no backport 'secret'" in backhaul(secret, "publish", "secret", code=2).error["message"]
