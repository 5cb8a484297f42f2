"""Steps that write reports: their cases are compared with and without the fix, and give the verdict."""

import re
import sys

import pytest

from support.samples import start
from support.steps import require_bubblewrap, statuses, step

PYTEST = f'{sys.executable} -B -m pytest -q -p no:cacheprovider --junitxml="$BACKHAUL_REPORTS/r.xml"'
QUICK = {"env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, "runs": 2}
OWN = step(f'xargs {PYTEST} <"$BACKHAUL_CHANGED_TESTS"', "own", tests="**/test_*.py", **QUICK)
ALL = step(f"{PYTEST} --continue-on-collection-errors", "all", **QUICK)
OLD_TEST = "import pytest\nimport lib\n\ndef test_old():\n    assert lib.half(4) == 2\n"
FILES = {"lib.py": "def half(n):\n    return n // 2\n", "tests/test_lib.py": OLD_TEST}
FIX = {"lib.py": "def half(n):\n    return n / 2\n"}
ODD = "\ndef test_odd():\n    assert lib.half(3) == 1.5\n"
TEST = {"tests/test_lib.py": OLD_TEST + ODD}
BROKEN = {"tests/test_other.py": "def test_broken():\n    assert False\n"}


@pytest.fixture
def pick(repo, backhaul):
    def run(change, steps=(OWN,), files=None, policy=None, **options):
        start(repo, FILES | (files or {}), {"verify": list(steps)} | (policy or {}))
        return backhaul(repo, "pick", repo.commit("main", change), "--to", "rel", "--local", **options)

    return run


@pytest.fixture
def publish(project, backhaul):
    def run(change, steps=(OWN, ALL), files=None, **wanted):
        policy = {"verify": list(steps), "pull_request": {"auto_merge": "squash", **wanted}}
        start(project, FILES | (files or {}), policy)
        result = backhaul(project.clone(), "pick", project.merged_pull(change).number, "--to", "rel").result
        return result, project.open_pulls()[0]

    return run


def cases(result, index=-1):
    listed = result["steps"][index]["cases"]
    return {one["name"].rpartition(".")[2]: (one["before"], one["after"]) for one in listed}


def test_a_test_that_meets_the_bug_confirms_the_fix(publish):
    result, pull = publish(FIX | TEST)

    assert (result["verdict"], cases(result, 0)) == ("fix-confirmed", {"test_odd": ("failed", "passed")})
    assert result["steps"][0]["counts"] == {"passed": 2, "failed": 0, "skipped": 0, "flaky": 0}
    assert "assert 1 == 1.5" in result["steps"][0]["cases"][0]["message"]
    assert (pull.draft, bool(pull.auto_merge), "test_odd" in pull.body) == (False, True, True)


def test_reports_get_out_of_the_sandbox(pick):
    require_bubblewrap()
    policy = {"sandbox": {"read": [sys.prefix]}}

    assert pick(FIX | TEST, policy=policy).result["verdict"] == "fix-confirmed"


@pytest.mark.parametrize(
    "test",
    [
        "from lib import third\n\ndef test_new():\n    assert third(3) == 1\n",
        "def test_new():\n    from lib import third\n",
        "import lib\n\ndef test_new():\n    assert lib.third(3) == 1\n",
        "import lib\n\ndef test_new():\n    assert hasattr(lib, 'third')\n",
        "import lib\n\ndef test_new():\n    assert lib.half(4, exact=True) == 2\n",
        "import lib\n\ndef test_new():\n    assert 'third' in dir(lib)\n",
        "import lib\n\ndef test_new():\n    assert vars(lib)['third']\n",
        "import os\n\ndef test_new():\n    assert os.path.exists('table.csv')\n",
        "def test_new():\n    open('table.csv').close()\n",
        "import subprocess\n\ndef test_new():\n    subprocess.run(['cat', 'table.csv'], check=True)\n",
    ],
)
def test_the_lack_of_a_name_or_file_is_not_the_bug(pick, test):
    feature = "def half(n, exact=False):\n    return n // 2\n\ndef third(n):\n    return n // 3\n"
    result = pick({"lib.py": feature, "table.csv": "", "tests/test_new.py": test}).result

    assert (result["verdict"], cases(result)) == ("tested", {"test_new": ("error", "passed")})
    assert result["steps"][0]["before"] is None
    assert re.search("third|exact|table", result["steps"][0]["cases"][0]["message"])


def test_a_bug_may_raise_the_same_error(pick):
    test = "import lib\n\ndef test_new():\n    assert lib.shout(1) == '1'\n"
    change = {"lib.py": "def shout(n):\n    return str(n).upper()\n", "tests/test_new.py": test}

    assert (
        pick(change, files={"lib.py": "def shout(n):\n    return n.upper()\n"}).result["verdict"]
        == "fix-confirmed"
    )


def test_it_is_the_test_whose_outcome_changed_that_is_named(pick):
    harmless = "\ndef test_new():\n    assert lib.half(2) == 1\n"
    result = pick(FIX | {"tests/test_lib.py": OLD_TEST + ODD + harmless}, files=TEST).result

    assert cases(result) == {"test_odd": ("failed", "passed"), "test_new": ("passed", "passed")}


def test_an_old_test_that_a_new_one_takes_down_confirms_nothing(pick):
    new = "def test_new():\n    half, lib.half = lib.half, abs\n    lib.third(3)\n    lib.half = half\n\n"
    change = {
        "lib.py": FILES["lib.py"] + "\ndef third(n):\n    return n // 3\n",
        "tests/test_lib.py": OLD_TEST.replace("def test_old", new + "def test_old"),
    }
    result = pick(change).result

    assert (result["verdict"], cases(result)) == ("tested", {"test_new": ("error", "passed")})


@pytest.mark.parametrize(
    "tests",
    [
        {"tests/test_lib.py": OLD_TEST + "\n@pytest.mark.skipif(True, reason='needs two GPUs')" + ODD},
        {"tests/test_new.py": "import pytest\nimport lib\npytest.importorskip('nowhere')\n" + ODD},
        {"tests/test_lib.py": OLD_TEST + "\nclass Uncollected:" + ODD.replace("\n", "\n    ")},
    ],
    ids=["skips itself", "its file does", "is not collected"],
)
def test_a_test_that_did_not_run_is_no_pass_and_no_failure(publish, tests):
    result, pull = publish(FIX | tests)

    assert (result["status"], result["verdict"]) == ("clean", "untested")
    assert result["steps"][0]["status"] == "deferred"
    assert "did not run" in result["steps"][0]["detail"]
    assert [after for _, after in cases(result, 0).values()] in (["skipped"], [None])
    assert (pull.draft, bool(pull.auto_merge)) == (True, False)


def test_the_whole_suite_also_shows_that_they_did_not_run(publish):
    result, pull = publish(FIX | {"tests/test_lib.py": OLD_TEST + "\n@pytest.mark.skip" + ODD}, [ALL])

    assert (result["verdict"], pull.draft, bool(pull.auto_merge)) == ("untested", True, False)


def test_a_new_parameter_that_is_skipped_is_not_covered_by_the_old_ones(pick):
    test = "import pytest\n\n@pytest.mark.parametrize('kind', [\n    'plain',\n{}])\n"
    test += "def test_kinds(kind):\n    pass\n"
    added = "    pytest.param('two gpus', marks=pytest.mark.skip),\n"
    result = pick(
        FIX | {"tests/test_kinds.py": test.format(added)}, files={"tests/test_kinds.py": test.format("")}
    ).result

    assert (result["verdict"], cases(result)) == ("untested", {"test_kinds[two gpus]": (None, "skipped")})


def test_nor_is_a_new_row_of_a_table_covered_by_the_other_tests(pick):
    test = OLD_TEST + "\nROWS = [\n    1,\n{}]\n\n@pytest.mark.skip\ndef test_rows():\n    assert ROWS\n"
    old = {"tests/test_lib.py": test.format("")}
    result = pick(FIX | {"tests/test_lib.py": test.format("    3,\n")}, files=old).result

    assert (result["verdict"], cases(result)) == ("untested", {"test_rows": (None, "skipped")})


def test_nor_a_test_by_its_namesake_in_another_class(pick):
    old = "class TestOne:\n    def test_it(self):\n        pass\n"
    change = {"tests/test_lib.py": old + "\n" + old.replace("TestOne", "Uncollected")}

    assert pick(FIX | change, files={"tests/test_lib.py": old}).result["verdict"] == "untested"


@pytest.mark.parametrize(("other", "merges"), [("\ndef test_idle():\n    pass\n", False), (ODD, True)])
def test_a_skipped_test_keeps_auto_merge_off_unless_another_confirms_the_fix(publish, other, merges):
    _, pull = publish(
        FIX | {"tests/test_lib.py": OLD_TEST + other + "\ndef test_gpu():\n    pytest.skip()\n"}
    )

    assert (pull.draft, bool(pull.auto_merge)) == (False, merges)


@pytest.mark.parametrize(("on_target", "code"), [("", 1), ("import nowhere\n", 0)])
def test_tests_that_skip_because_the_backport_breaks_an_import(pick, on_target, code):
    test = "import pytest\npytest.importorskip('extra')\n\ndef test_extra():\n    pass\n"
    files = {"extra.py": on_target, "tests/test_extra.py": test}
    result = pick({"extra.py": on_target + "import only_on_main\n"}, [ALL], files, code=code).result

    assert ("test_extra" in (result["steps"][0]["detail"] or "")) == bool(code)


def test_a_parameter_that_the_fix_removes_is_not_a_lost_test(pick):
    test = (
        "import pytest, lib\n\n@pytest.mark.parametrize('kind', lib.KINDS)\ndef test_kinds(kind):\n    pass\n"
    )
    files = BROKEN | {"lib.py": "KINDS = 'ab'\n", "tests/test_lib.py": test}

    assert pick({"lib.py": "KINDS = 'a'\n"}, [ALL], files).result["verdict"] == "tested"


def test_the_settings_of_the_test_runner_are_no_fix(pick):
    test = "import pytest, warnings\n\ndef test_new():\n    pytest.raises(Warning, warnings.warn, 'x')\n"
    change = {"pytest.ini": "[pytest]\nfilterwarnings = error\n", "tests/test_new.py": test}

    assert pick(change, files={"pytest.ini": "[pytest]\n"}).result["verdict"] == "tested"


def test_a_failure_that_the_branch_has_is_named_and_only_keeps_auto_merge_off(publish):
    result, pull = publish(FIX | TEST, files=BROKEN, require=["all"])

    assert (result["status"], result["verdict"]) == ("clean", "fix-confirmed")
    assert cases(result)["test_broken"] == ("failed", "failed")
    assert (pull.draft, bool(pull.auto_merge), "test_broken" in pull.body) == (False, False, True)


def test_so_is_one_in_the_file_of_the_new_test(pick):
    old = OLD_TEST + "\ndef test_broken():\n    assert False\n"
    result = pick(FIX | {"tests/test_lib.py": old + ODD}, files={"tests/test_lib.py": old}).result

    assert cases(result) == {"test_odd": ("failed", "passed"), "test_broken": ("failed", "failed")}


def test_a_new_failure_blocks_beside_an_old_one(pick):
    result = pick({"lib.py": "def half(n):\n    return n\n"}, [ALL], BROKEN, code=1).result

    assert (result["status"], result["verdict"]) == ("failed", "untested")
    assert cases(result) == {"test_old": ("passed", "failed"), "test_broken": ("failed", "failed")}


def test_an_old_failure_does_not_excuse_code_that_no_longer_loads(pick):
    test = "import extra\n\ndef test_it():\n    pass\n"
    files = {"extra.py": "raise OSError('no network')\n", "tests/test_extra.py": test}
    run = pick({"extra.py": "def (\n"}, [ALL], files, code=1)

    assert "fails on rel too, but not with `SyntaxError`" in run.result["steps"][0]["detail"]


def test_a_new_test_that_fails_stops_the_later_steps(pick):
    run = pick({"lib.py": FILES["lib.py"] + "# No fix.\n"} | TEST, [OWN, ALL], code=1)

    assert statuses(run) == [("own", "failed"), ("all", "skipped")]
    assert cases(run.result, 0) == {"test_odd": (None, "failed")}


def test_a_failure_in_the_report_counts_whatever_the_exit_code(pick):
    run = pick({"lib.py": "def half(n):\n    return n\n"}, [ALL | {"run": PYTEST + " || true"}], code=1)

    assert "its report has a failure" in run.result["steps"][0]["detail"]


def test_the_branch_itself_is_not_excused_by_its_own_failures(repo, backhaul):
    start(repo, FILES | BROKEN, {"verify": [ALL]})

    assert statuses(backhaul(repo, "verify", "--to", "rel", "--local", code=1)) == [("all", "failed")]


@pytest.mark.parametrize(
    "suite", [ALL, step(f"{sys.executable} -B -m pytest -q", "all")], ids=["report", "none"]
)
def test_the_whole_suite_may_come_first(pick, suite):
    assert pick(FIX | TEST, [suite, OWN]).result["verdict"] == "fix-confirmed"


def test_a_build_that_fails_without_the_fix_confirms_nothing(pick):
    build = step("grep -q 'n / 2' lib.py; echo 1 >built", "build")
    test = "import os\n\ndef test_new():\n    assert os.path.exists('built')\n"
    result = pick(FIX | {"tests/test_new.py": test}, [build, OWN]).result

    assert (result["verdict"], cases(result)) == ("tested", {"test_new": (None, "passed")})


@pytest.mark.parametrize("module", ["pkg/test_utils.py", "pkg/testing/utils.py"])
def test_a_fix_in_a_module_that_is_named_like_a_test(pick, module):
    test = f"import {module[:-3].replace('/', '.')} as lib\n" + ODD
    result = pick({module: FIX["lib.py"], "tests/test_new.py": test}, files={module: FILES["lib.py"]}).result

    assert result["verdict"] == "fix-confirmed"


@pytest.mark.parametrize(
    "helper", ["tests/expected.py", "fixtures/a.txt", "out/expected.txt", "testutils/a.py", "conftest.py"]
)
def test_a_change_to_what_the_test_expects_is_no_fix(pick, helper):
    test = f"def test_new():\n    assert open('{helper}').read() == '2'\n"
    result = pick(FIX | {helper: "2", "tests/test_new.py": test}, files={helper: "1"}).result

    assert (result["verdict"], cases(result)) == ("tested", {"test_new": ("passed", "passed")})


def test_a_glob_can_leave_files_out(pick):
    own = OWN | {"tests": ["**/test_*.py", "!tests/test_lib.py"]}

    assert statuses(pick(FIX | TEST, [own])) == [("own", "skipped")]


def test_a_test_that_is_only_data(pick):
    test = (
        "import glob\nimport pytest\nimport lib\n\n"
        "@pytest.mark.parametrize('path', sorted(glob.glob('tests/*.txt')))\n"
        "def test_data(path):\n    n, half = open(path).read().split()\n"
        "    assert lib.half(int(n)) == float(half)\n"
    )
    files = {"tests/test_data.py": test, "tests/even.txt": "4 2"}
    result = pick(FIX | {"tests/odd.txt": "3 1.5"}, [ALL | {"tests": "tests/"}], files).result

    assert result["verdict"] == "fix-confirmed"
    assert [one["name"] for one in result["steps"][0]["cases"]] == [
        "tests.test_data.test_data[tests/odd.txt]"
    ]


DOCTESTS = OWN | {"tests": "*.py", "run": f'xargs {PYTEST} --doctest-modules <"$BACKHAUL_CHANGED_TESTS"'}
DOCUMENTED = 'def half(n):\n    """Halves.\n\n    >>> half({}) == {}\n    True\n    """\n    return n {} 2\n'


@pytest.mark.parametrize("before", [FILES["lib.py"], DOCUMENTED.format(4, 2, "//")], ids=["new", "edited"])
def test_a_test_in_the_file_that_it_tests(pick, before):
    result = pick({"lib.py": DOCUMENTED.format(3, 1.5, "/")}, [DOCTESTS], {"lib.py": before}).result

    assert (result["verdict"], cases(result)) == ("fix-confirmed", {"half": ("failed", "passed")})


def test_such_a_file_is_no_test_if_only_its_code_changes(pick):
    run = pick(
        {"lib.py": DOCUMENTED.format(4, 2, "/")}, [DOCTESTS], {"lib.py": DOCUMENTED.format(4, 2, "//")}
    )

    assert statuses(run) == [("own", "skipped")]


def test_each_change_of_a_roll_up_has_its_verdict(project, backhaul):
    files = FILES | {f"{name}.py": "VALUE = 0\n" for name in "abcd"}
    start(project, files, {"verify": [OWN], "branches": {"rel": {}}})
    tests = {
        "a": "import a\n\ndef test_a():\n    assert a.VALUE == 1\n",
        "b": "from b import NEW\n\ndef test_b():\n    assert NEW\n",
        "c": "import a\n\ndef test_c():\n    assert a.VALUE == 1\n",
        "d": "import pytest\n\ndef test_d():\n    pytest.skip()\n",
    }
    for name, test in tests.items():
        change = {f"{name}.py": "VALUE = 1\nNEW = 1\n", f"tests/test_{name}.py": test}
        project.merged_pull(change, labels=["backport rel"])
    project.merged_pull(FIX, labels=["backport rel"])
    result = backhaul(project.clone(), "pick", "--pending", "--roll-up").result

    verdicts = [source["verdict"] for source in result["sources"]]
    assert verdicts == ["fix-confirmed", "tested", "tested", "untested", "tested"]
    assert (result["verdict"], project.open_pulls()[0].draft) == ("untested", True)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        (TEST | {"notes.py": "A = 1\n"}, FIX, "tested"),
        (
            FIX | TEST,
            {"lib.py": FILES["lib.py"] + "# No.\n", "tests/test_lib.py": OLD_TEST + ODD.replace("1.5", "1")},
            "tested",
        ),
        (
            FIX | TEST,
            {"tests/test_lib.py": OLD_TEST + ODD + "    assert lib.half(0) == 0\n"},
            "fix-confirmed",
        ),
    ],
    ids=["the next one has the fix", "the next one undoes it", "the next one adds to its test"],
)
def test_a_change_in_a_roll_up_is_confirmed_by_its_own_fix_alone(project, backhaul, first, second, verdict):
    start(project, FILES, {"verify": [OWN], "branches": {"rel": {}}})
    for change in (first, second):
        project.merged_pull(change, labels=["backport rel"])

    assert (
        backhaul(project.clone(), "pick", "--pending", "--roll-up").result["sources"][0]["verdict"] == verdict
    )


@pytest.mark.parametrize(("check", "verdict"), [("lib.ITEMS", "tested"), ("lib.half(1)", "fix-confirmed")])
def test_a_test_that_leans_on_one_which_lacks_a_name(pick, check, verdict):
    own = OWN | {
        "run": OWN["run"].replace(
            " <", ' -k "$(paste -sd, ${BACKHAUL_CASES:-/dev/null} | sed "s/,/ or /")" <'
        )
    }
    change = {
        "lib.py": FIX["lib.py"] + "ITEMS = []\nadd = ITEMS.append\n",
        "tests/test_new.py": "import lib\n\ndef test_add():\n    lib.add(1)\n"
        f"\ndef test_then():\n    assert {check}\n",
    }

    assert pick(change, [own], {"lib.py": FILES["lib.py"] + "ITEMS = []\n"}).result["verdict"] == verdict


def test_an_inherited_test_that_is_skipped_did_not_run(pick):
    base = "class Common:\n    def test_one(self):\n        pass\n"
    user = "import pytest, base\n\n@pytest.mark.skip\nclass TestDb(base.Common):\n    pass\n"
    change = FIX | {"tests/base.py": base + "\n    def test_two(self):\n        pass\n"}
    result = pick(change, [ALL], {"tests/base.py": base, "tests/test_db.py": user}).result

    assert (result["verdict"], cases(result)) == ("untested", {"test_two": (None, "skipped")})


def test_a_namesake_in_another_folder_does_not_stand_in(pick):
    change = FIX | {"tests/windows/test_lib.py": OLD_TEST}
    result = pick(
        change, [ALL | {"tests": "tests/"}], {"conftest.py": "collect_ignore = ['tests/windows']\n"}
    ).result

    assert (result["verdict"], cases(result)) == ("untested", {"test_old": (None, None)})


def test_data_that_no_test_is_seen_to_read_keeps_auto_merge_off(publish):
    result, pull = publish(FIX | {"tests/unread.txt": "3 1.5"}, [ALL | {"tests": "tests/"}])

    assert (result["verdict"], pull.draft, bool(pull.auto_merge)) == ("tested", False, False)


def test_so_does_a_path_rule_that_leaves_the_tests_out(project, backhaul):
    rules = {"rel": {"paths": [{"match": "tests/", "rule": "existing"}]}}
    start(project, FILES, {"verify": [ALL], "branches": rules, "pull_request": {"auto_merge": "squash"}})
    fix = project.merged_pull(FIX | {"tests/test_new.py": "import lib\n" + ODD})

    assert backhaul(project.clone(), "pick", fix.number, "--to", "rel").result["status"] == "clean"
    assert not project.open_pulls()[0].auto_merge


NODE = step('node --test --test-reporter=junit tests/*.js >"$BACKHAUL_REPORTS/r.xml"', tests="tests/", runs=2)
JS_FILES = {"lib.js": "exports.first = (all) => all[1];\n"}
JS_FIX = {"lib.js": "exports.first = (all) => all[0];\nexports.LIMIT = 2;\n"}
JS_HEAD = "const assert = require('assert');\nconst {describe, test} = require('node:test');\n"


def js_test(value, options="{}"):
    return f"test('is two', {options}, () => {{\n  assert.equal({value}, 2);\n}});\n"


@pytest.mark.parametrize(
    ("new", "old", "verdict"),
    [
        (js_test("require('../lib').first([2])"), "", "fix-confirmed"),
        (js_test("require('../lib').LIMIT"), "", "tested"),
        (js_test("2"), js_test("require('../lib').first([2])"), "tested"),
        (js_test("1", "{skip: true}"), js_test("2"), "untested"),
    ],
    ids=["bug", "undefined name", "its namesake meets the bug", "its namesake runs"],
)
def test_a_runner_that_says_little(pick, new, old, verdict):
    files = JS_FILES | {"tests/old.js": JS_HEAD + old}

    assert pick(JS_FIX | {"tests/new.js": JS_HEAD + new}, [NODE], files).result["verdict"] == verdict


def test_a_skipped_suite_is_not_covered_by_its_twin(pick):
    suite = "describe('{}', {{skip: {}}}, () => {{\n  test('works', () => {{\n    assert(1);\n  }});\n}});\n"
    old = JS_HEAD + suite.format("posix", "false")
    change = JS_FIX | {"tests/both.js": old + suite.format("windows", "true")}

    assert pick(change, [NODE], JS_FILES | {"tests/both.js": old}).result["verdict"] == "untested"


def test_nor_a_file_that_is_not_run_by_a_namesake_in_another(pick):
    change = JS_FIX | {"tests/slow/new.js": JS_HEAD + js_test("1")}
    result = pick(change, [NODE], JS_FILES | {"tests/old.js": JS_HEAD + js_test("2")}).result

    assert result["verdict"] == "untested"


def test_a_test_that_skips_because_the_backport_breaks_an_optional_module(pick):
    test = "import pytest\ntry:\n    import extra\nexcept ImportError:\n    extra = None\n\n"
    test += "@pytest.mark.skipif(not extra, reason='needs extra')\ndef test_it():\n    pass\n"
    run = pick(
        {"extra.py": "import only_on_main\n"}, [ALL], {"extra.py": "", "tests/test_it.py": test}, code=1
    )

    assert run.result["steps"][0]["detail"].startswith("it no longer runs tests that pass on rel")


def test_a_script_that_the_change_adds_is_no_bug_beside_a_name_that_it_adds(pick):
    test = "import subprocess, sys, lib\n\ndef test_name():\n    lib.NEW\n\ndef test_script():\n"
    test += "    subprocess.check_call([sys.executable, 'tool.py'])\n"
    change = {"lib.py": FILES["lib.py"] + "NEW = 1\n", "tool.py": "pass\n", "tests/test_new.py": test}

    assert pick(change).result["verdict"] == "tested"
