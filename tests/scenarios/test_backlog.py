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
    assert "a person has changed" in backhaul(clone, *ROLL_UP, code=1).error["message"]
    assert project.rev(pull.head) == theirs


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
    branch = backhaul(secret, "pick", "secret", "--to", "rel", "--local").result["branch"]
    secret.commit(branch, {"b.txt": "broken\n"})

    assert backhaul(secret, "publish", branch, code=1).result["status"] == "failed"
    assert project.open_pulls() == []
    assert "no backport 'secret'" in backhaul(secret, "publish", "secret", code=2).error["message"]


def test_publishing_a_commit_that_the_forge_lacks_draws_a_warning(backhaul, secret):
    secret.commit("secret", {"b.txt": "fixed\n"})
    assert "is on no remote branch" in str(
        backhaul(secret, "pick", "secret", "--to", "rel").result["warnings"]
    )
