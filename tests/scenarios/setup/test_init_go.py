"""The steps that `init` writes for Go, unedited."""

import pytest

from support.initialised import Initialised, cases, confirming, step_statuses
from support.steps import require

WRONG = "package lib\n\nfunc Half(n int) int { return n / 2 }\n"
RIGHT = WRONG.replace("n / 2", "(n + 1) / 2")
HEAD = 'package lib\n\nimport "testing"\n'
OLD_TEST = "\nfunc TestEven(t *testing.T) {\n\tif Half(4) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
NEW_TEST = OLD_TEST.replace("Even", "Odd").replace("4", "3")
FILES = {"go.mod": "module tiny\n", "lib/half.go": WRONG, "lib/half_test.go": HEAD + OLD_TEST}


@pytest.fixture(autouse=True)
def go():
    require("go", "version")


def test_a_test_behind_a_build_tag_did_not_run(repo, backhaul):
    tagged = "//go:build slow\n\n" + HEAD + NEW_TEST

    result = Initialised(repo, backhaul, FILES).pick({"lib/half.go": RIGHT, "lib/odd_test.go": tagged})

    assert (result["verdict"], cases(result)) == ("untested", {"TestOdd": (None, None)})


def test_a_renamed_file_of_tests_is_not_there_twice_without_the_fix(repo, backhaul):
    renamed = {"lib/half_test.go": None, "lib/all_test.go": HEAD + OLD_TEST + NEW_TEST}

    result = Initialised(repo, backhaul, FILES).pick({"lib/half.go": RIGHT} | renamed)

    assert confirming(result) == ["tiny/lib.TestOdd"]


def test_a_result_is_never_taken_from_the_cache(repo, backhaul):
    program = "package main\n\nfunc main() { println(1) }\n"
    runs_it = (
        'package check\n\nimport ("os/exec"; "testing")\n\nfunc TestProgram(t *testing.T) {\n'
        '\tif out, _ := exec.Command("go", "run", "../cmd").CombinedOutput(); string(out) != "1\\n" {\n'
        "\t\tt.Fail()\n\t}\n}\n"
    )
    files = {"go.mod": "module tiny\n", "cmd/main.go": program, "check/run_test.go": runs_it}
    project = Initialised(repo, backhaul, files)
    assert project.pick({"notes.txt": "1\n"})["verdict"] == "tested"

    result = project.pick({"cmd/main.go": program.replace("1", "2")}, code=1)

    assert cases(result) == {"tiny/check.TestProgram": ("passed", "failed")}


def test_a_nested_module_is_built(repo, backhaul):
    project = Initialised(repo, backhaul, FILES | {"api/go.mod": "module api\n", "api/a.go": "package api\n"})

    result = project.pick({"api/a.go": "package api\n\nfunc {\n"}, code=1)

    assert step_statuses(result)[0] == "failed"
    assert "syntax error" in result["steps"][0]["tail"]
