"""A roll-up blames a change only for what that change did."""

import pytest

from support.samples import start
from support.steps import step

LABELS = ["backport rel"]
ROLL_UP = ["pick", "--pending", "--roll-up"]


def numbers(result):
    return [source["pr"] for source in result["sources"]]


def blamed(pulls):
    return [pull.number for pull in pulls if any("**failed**" in one.body for one in pull.comments)]


def failing_on(runs, counter):
    """A command that fails on those of its runs, counted from 1."""
    return f"echo >>{counter}; case $(wc -l <{counter}) in {'|'.join(map(str, runs))}) exit 1;; esac"


@pytest.mark.parametrize("runs", [[1], [1, 2], [1, 3]])
def test_a_failure_that_does_not_repeat_is_nobodys(project, backhaul, tmp_path, runs):
    start(project, policy={"verify": [failing_on(runs, tmp_path / "runs")]})
    pulls = [project.merged_pull({f"{name}.txt": name}, labels=LABELS) for name in "wxyz"]

    whole = backhaul(project.clone(), *ROLL_UP).result

    assert (whole["status"], numbers(whole), blamed(pulls)) == ("clean", [1, 2, 3, 4], [])


def test_steps_that_keep_failing_by_chance_stop_it_without_blame(project, backhaul, tmp_path):
    start(project, policy={"verify": [failing_on([1, 3, 5], tmp_path / "runs")]})
    pull = project.merged_pull({"x.txt": "x"}, labels=LABELS)

    result = backhaul(project.clone(), *ROLL_UP, code=1).result

    assert "only some of the time" in result["warnings"][0]
    assert (pull.comments, project.open_pulls()) == ([], [])


@pytest.mark.parametrize("position", [0, 1])
def test_a_generator_that_fails_on_the_bare_branch(project, backhaul, position):
    generator = step("false", "codegen", inputs="spec", outputs="out")
    start(project, {"spec": "old\n", "out": "old\n"}, {"generate": [generator]})
    files = [{"x.txt": "x"}]
    files.insert(position, {"spec": "new\n"})
    pulls = [project.merged_pull(one, labels=LABELS) for one in files]

    left_out, whole = backhaul(project.clone(), *ROLL_UP, code=1).results

    assert "fails on rel without this change too" in left_out["warnings"][0]
    assert (numbers(left_out), numbers(whole), blamed(pulls)) == ([position + 1], [2 - position], [])


def test_a_branch_that_fails_by_itself(project, backhaul):
    start(project, policy={"verify": ["test ! -e version.txt"]})
    pulls = [project.merged_pull({f"{name}.txt": name}, labels=LABELS) for name in "xy"]

    result = backhaul(project.clone(), *ROLL_UP, code=1).result

    assert "rel fails its verify steps without any of these changes" in result["warnings"]
    assert blamed(pulls) == []


@pytest.mark.parametrize("allowed_first", [True, False])
def test_a_label_allows_only_its_own_pull_requests_removal(project, backhaul, allowed_first):
    files = {"x.py": "def one(): ...\ndef kept(): ...\n", "y.py": "def two(): ...\ndef stays(): ...\n"}
    start(project, files, {"api": [{"match": "*.py", "symbol": r"^def (\w+)"}]})
    labels = [[*LABELS, "allow-api-removal"], LABELS][:: 1 if allowed_first else -1]
    project.merged_pull({"x.py": "def kept(): ...\n"}, labels=labels[0])
    project.merged_pull({"y.py": "def stays(): ...\n"}, labels=labels[1])
    allowed, other = (1, 2) if allowed_first else (2, 1)

    assert backhaul(project.clone(), "pick", 1, 2, code=1).result["status"] == "failed"
    stopped, whole = backhaul(project.clone(), *ROLL_UP, code=1).results

    assert (numbers(stopped), stopped["status"], numbers(whole)) == ([other], "failed", [allowed])
