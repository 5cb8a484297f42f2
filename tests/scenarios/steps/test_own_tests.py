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
        "broken tests/new.sh new.sh old.sh",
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


@pytest.mark.parametrize("test", ["test -e program", "true"])
def test_they_show_nothing_after_a_build_that_fails_without_the_fix(pick, test):
    build = step("cat source.txt; grep -q fixed source.txt && touch program", "build")
    own = pick(FIX | {"tests/new.sh": test}, [build, OWN]).result["steps"][1]

    assert (own["before"], own["before_tail"].strip()) == (None, "broken")
    assert own["detail"] == "its tests could not run without the fix, because 'build' fails"


def test_a_command_that_the_target_lacks_is_no_failure_of_the_tests(pick):
    [own] = pick(TEST | {"run.inc": "true"}, [OWN | {"run": "$(cat run.inc || echo ./run)"}]).result["steps"]

    assert (own["before"], own["detail"]) == (None, "its command could not run without the fix")


def test_a_hang_without_the_fix_is_named(pick):
    hangs = OWN | {"run": "grep -q fixed source.txt || sleep 600", "timeout": "3s"}
    [own] = pick(FIX | TEST, [hangs]).result["steps"]

    assert (own["before"], own["detail"]) == ("failed", "without the fix it timed out")


@pytest.mark.parametrize("rest", [FIX, {}], ids=["beside a fix", "alone"])
@pytest.mark.parametrize("helper", ["tests/data/expected.txt", "conftest.py"])
def test_missing_data_or_fixtures_are_not_taken_for_the_bug(pick, helper, rest):
    own = pick(rest | {"tests/new.sh": f"cat {helper}", helper: ""}).result["steps"][1]

    assert own["before"] is None
    assert own["detail"] == f"its tests pass on the target as soon as it has the change to {helper}"


@pytest.mark.parametrize(("test", "before"), [("cmp tests/expected program", "failed"), ("true", "passed")])
def test_with_their_data_they_still_tell_whether_the_fix_is_needed(pick, test, before):
    run = pick(FIX | {"tests/new.sh": test, "tests/expected": "fixed\n"})

    assert befores(run) == [None, before]
    assert "No such file" not in (run.result["steps"][1]["before_tail"] or "")


def test_a_new_test_comes_with_the_list_that_registers_it(pick):
    listed = OWN | {"run": "for one in $(cat list.txt); do sh $one; done"}

    assert befores(pick(FIX | TEST | {"list.txt": "tests/new.sh"}, [BUILD, listed])) == [None, "failed"]


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (TEST, "its command fails without the fix, and no report shows why"),
        ({"tests/old.sh": "true\n"}, "may not need this change"),
    ],
)
def test_the_pull_request_says_what_they_showed(project, backhaul, test, words):
    start(project, FILES, {"verify": [BUILD, OWN]})
    backhaul(project.clone("--depth=1"), "pick", project.merged_pull(FIX | test).number, "--to", "rel")

    assert words in project.open_pulls()[0].body


def test_the_pull_request_shows_how_they_failed(project, backhaul):
    start(project, FILES, {"verify": [BUILD, OWN]})
    fix = project.merged_pull(FIX | {"tests/new.sh": "echo it is $(cat program); grep -q fixed program"})
    backhaul(project.clone(), "pick", fix.number, "--to", "rel")

    assert "it is broken" in project.open_pulls()[0].body.partition("<summary>The output without the fix")[2]
