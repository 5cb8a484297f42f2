"""A step with `tests` runs the change's own tests, with the fix and without it."""

import pytest

from support.samples import start
from support.steps import statuses, step

BUILD = step("test -e program || cp source.txt program", "build")
OWN = step('xargs -n1 sh <"$BACKHAUL_CHANGED_TESTS"', "own tests", tests="tests/*.sh")
FIX = {"source.txt": "fixed\n"}
TEST = {"tests/new.sh": "grep -q fixed program\n"}
FILES = {"source.txt": "broken\n", "tests/old.sh": "false\n", "tests/gone.sh": "false\n"}


@pytest.fixture
def pick(repo, backhaul):
    def run(change, steps=(BUILD, OWN), **options):
        start(repo, FILES, {"verify": list(steps)})
        return backhaul(repo, "pick", repo.commit("main", change), "--to", "rel", "--local", **options)

    return run


def befores(run):
    return [one["before"] for one in run.result["steps"]]


def test_they_run_on_the_result_and_then_on_a_fresh_build_of_the_target(pick, tmp_path):
    report = f'echo $(cat program "$BACKHAUL_CHANGED_TESTS") $(ls tests) >>{tmp_path}/seen; {OWN["run"]}'
    last = step(f"echo last $(cat program) >>{tmp_path}/seen", "last")
    run = pick(FIX | TEST | {"tests/gone.sh": None}, [BUILD, OWN | {"run": report}, last])

    assert (tmp_path / "seen").read_text().splitlines() == [
        "fixed tests/new.sh new.sh old.sh",
        "last fixed",
        "broken tests/new.sh gone.sh new.sh old.sh",
    ]
    assert (run.result["status"], befores(run)) == ("clean", [None, "failed", None])


def test_a_change_without_tests_skips_the_step(pick):
    run = pick(FIX | {"tests/gone.sh": None})

    assert (statuses(run)[1], befores(run)) == (("own tests", "skipped"), [None, None])


def test_tests_that_fail_on_the_result_fail_the_backport(pick):
    run = pick({"source.txt": "still broken\n"} | TEST, code=1)

    assert (statuses(run)[1], befores(run)) == (("own tests", "failed"), [None, None])


def test_the_policy_can_spare_the_second_build(pick):
    run = pick(FIX | TEST, [BUILD, OWN | {"before": False}])

    assert (statuses(run)[1], befores(run)) == (("own tests", "passed"), [None, None])


@pytest.mark.parametrize(("test", "before"), [("test -e program", "failed"), ("true", None)])
def test_a_build_that_fails_without_the_fix_is_named_and_no_pass_counts_after_it(pick, test, before):
    run = pick(FIX | {"tests/new.sh": test}, [step("grep fixed source.txt && touch program", "build"), OWN])

    assert befores(run) == [None, before]
    assert run.result["steps"][1]["detail"] == "without the fix, 'build' fails"


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (TEST, "fails without the fix, passes with it"),
        ({"tests/old.sh": "true\n"}, "may not need this change"),
    ],
)
def test_the_pull_request_says_what_they_showed(project, backhaul, test, words):
    start(project, FILES, {"verify": [BUILD, OWN]})
    backhaul(project.clone("--depth=1"), "pick", project.merged_pull(FIX | test).number, "--to", "rel")

    assert words in project.open_pulls()[0].body
