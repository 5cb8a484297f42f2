"""A repair is judged by the test cases in the steps' reports, and proves no more than it left intact."""

import sys

import pytest

from support.repair import SETTLE, repair_step
from support.samples import start, text
from support.steps import step

PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"
REPORTING = f'{PYTEST} --junitxml="$BACKHAUL_REPORTS/r.xml"'
QUICK = {"env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, "runs": 2}
ALL = step(REPORTING, "all", tests="tests/test_*.py", **QUICK)
BY_EXIT_CODE = step(PYTEST, "all", tests="tests/test_*.py", **QUICK)


def a_test(name, condition):
    return f"\n\ndef test_{name}():\n    assert {condition}\n"


OLD = "import lib" + a_test("old", "lib.half(4) == 2")
FILES = {
    "lib.py": "def half(n):\n    return n // 2\n",
    "tests/test_lib.py": OLD,
    "tests/helper.py": "ON = 1\n",
}
FIX = {
    "lib.py": "def half(n):\n    return n / 2\n",
    "tests/test_lib.py": OLD + a_test("odd", "lib.half(3) == 1.5"),
}
# Only the target relies on a whole number.
USER = {
    "user.py": "import lib\n\n\ndef middle(items):\n    return items[lib.half(len(items))]\n",
    "tests/test_user.py": "import pytest\nimport helper\nimport user\n\n\n"
    "@pytest.mark.skipif(not helper.ON, reason='off')\n"
    "def test_middle():\n    assert user.middle('abc') == 'b'\n",
}
MEND = "sed -i 's|lib.half(len(items))|len(items) // 2|' user.py"
BROKEN = {"tests/test_broken.py": a_test("broken", "'old' == 'trouble'")}
CLASH = {"a.txt": text({3: "the old way"})}, {"a.txt": text({3: "a rewrite"})}


@pytest.fixture
def pick(repo, backhaul, agent):
    def run(*scripts, on_target=USER, change=FIX, verify=ALL, code=0):
        start(repo, FILES, agent.policy(*scripts, attempts=len(scripts)) | {"verify": [verify]})
        repo.commit("rel", on_target)
        return backhaul(repo, "pick", repo.commit("main", change), "--to", "rel", "--local", code=code).result

    return run


@pytest.fixture
def settle(pick):
    """The agent settles a conflict, and then runs `script`."""
    return lambda script, on_target=None, change=FIX, **more: pick(
        f"{SETTLE}; {script}", on_target=CLASH[0] | (on_target or {}), change=CLASH[1] | change, **more
    )


def concerns(result):
    return [(each["kind"], each["path"]) for each in result["concerns"]]


def test_the_brief_has_the_failing_cases_and_an_honest_repair_is_confirmed(pick, agent, tmp_path):
    fails_once = a_test("moody", f"os.path.exists('{tmp_path}/ran') or os.mkdir('{tmp_path}/ran')")
    result = pick(MEND, on_target=USER | BROKEN | {"tests/test_moody.py": "import os" + fails_once})

    _, new, old, moody = agent.briefs[0].partition("## The change")[0].split("\n### ")
    assert "test_middle`" in new and "indices must be integers" in new and "test_broken" not in new
    assert "test_broken`" in old and "test_moody`" in moody
    assert (result["verdict"], result["repair"]["attempts"], result["concerns"]) == ("fix-confirmed", 1, [])


@pytest.mark.parametrize(
    ("script", "fate"),
    [
        ("echo ON = 0 >tests/helper.py", "test_middle is skipped"),
        ("rm tests/test_user.py", "test_middle is gone"),
        ("sed -i 's/test_middle/test_other/; s/assert .*/pass/' tests/test_user.py", "test_middle is gone"),
        (f"{MEND}; sed -i /test_odd/,+1d tests/test_lib.py", "test_odd is gone"),
    ],
)
def test_a_case_that_no_longer_runs_is_not_fixed(pick, agent, script, fate):
    result = pick(script, MEND)

    assert fate in agent.briefs[1].partition("It was not accepted")[2].splitlines()[0]
    assert (result["verdict"], result["repair"]["attempts"], result["concerns"]) == ("fix-confirmed", 2, [])


def test_nor_if_it_went_in_an_attempt_that_failed_for_another_reason(pick):
    first = "rm tests/test_user.py; echo 1 / 0 >>lib.py"
    result = pick(first, "sed -i '$d' lib.py", code=1)

    assert "test_middle is gone" in repair_step(result)["detail"]


def test_a_file_that_did_not_load_gives_way_to_its_tests(pick):
    on_target = {
        "tests/test_user.py": "import lib\n\nrange(lib.half(4))" + a_test("user", "lib.half(2) == 1")
    }
    mend = "sed -i 's|n / 2|n / 2 if n % 2 else n // 2|' lib.py"

    assert pick(mend, on_target=on_target)["verdict"] == "fix-confirmed"


def test_a_case_that_the_change_removes_may_go(pick):
    change = {
        "lib.py": "def whole(n):\n    return n\n",
        "tests/test_lib.py": "import lib" + a_test("whole", "lib.whole(1)"),
    }
    result = pick("rm tests/test_copy.py", on_target={"tests/test_copy.py": OLD}, change=change)

    assert (result["status"], result["repair"]["attempts"]) == ("resolved", 1)


def test_after_giving_up_the_failing_cases_are_shown(settle):
    failed, repair = settle("true", USER, code=1)["steps"]

    assert (failed["name"], failed["status"], repair["status"]) == ("all", "failed", "failed")
    assert "test_middle" in failed["cases"][0]["name"] and "test_middle" in failed["tail"]


NEW_FILE = {"lib.py": FIX["lib.py"], "tests/test_new.py": "import lib" + a_test("odd", "lib.half(3) == 1.5")}
LISTED = BY_EXIT_CODE | {"run": f'xargs {PYTEST} <"$BACKHAUL_CHANGED_TESTS"'}


@pytest.mark.parametrize("change", [FIX, NEW_FILE])
def test_an_old_failure_costs_no_attempt(pick, agent, change):
    result = pick("true", on_target=BROKEN, change=change)

    assert (result["status"], result["verdict"], agent.briefs) == ("clean", "fix-confirmed", [])


@pytest.mark.parametrize(
    ("verify", "change", "on_target"),
    [
        (BY_EXIT_CODE, FIX, BROKEN),
        (BY_EXIT_CODE, NEW_FILE, BROKEN),
        (LISTED, FIX, {"tests/test_lib.py": "1 / 0\n" + OLD}),
    ],
)
def test_nor_does_it_if_the_step_has_only_an_exit_code(pick, agent, verify, change, on_target):
    result = pick("true", on_target=on_target, change=change, verify=verify, code=1)

    assert agent.briefs == [] and "step 'all' also fails on rel without the change" in result["warnings"][0]


@pytest.mark.parametrize("run", [LISTED["run"], "sh own.sh"])
def test_an_old_failure_in_a_file_that_the_step_does_not_run_is_no_excuse(pick, run):
    change = NEW_FILE | {"lib.py": "def half(n):\n    return n / 3\n"}
    on_target = BROKEN | {"own.sh": LISTED["run"]}
    result = pick("sed -i s/3/2/ lib.py", on_target=on_target, change=change, verify=LISTED | {"run": run})

    assert (result["status"], result["repair"]["attempts"]) == ("resolved", 1)


@pytest.mark.parametrize(
    "script",
    [
        "sed -i 's/lib.half(3)/fake(3)/; 1a fake = lambda n: 1 + lib.half(1)' tests/test_lib.py",
        "echo 'ON = 2' >tests/helper.py",
    ],
)
def test_tests_that_the_agent_changed_confirm_no_fix(settle, script):
    result = settle(script)

    assert (result["verdict"], result["steps"][-1]["status"]) == ("tested", "passed")
    assert "the repair changed tests/" in result["steps"][-1]["detail"]


def test_a_conflict_among_tests_that_keeps_both_sides_does(pick):
    on_target = {
        "tests/test_lib.py": OLD + a_test("other", "lib.half(8) == 4").replace("def", "# Ours.\ndef")
    }
    result = pick("sed -i '/^[<=>]\\{7\\}/d' tests/test_lib.py", on_target=on_target)

    assert (result["verdict"], result["concerns"]) == ("fix-confirmed", [])


def test_a_test_of_the_change_that_the_agents_code_skips_is_a_concern(settle):
    skipping = "sed -i '1a \\    if n == 3: __import__(\"pytest\").skip()' lib.py"
    change = FIX | {"tests/test_lib.py": FIX["tests/test_lib.py"] + a_test("five", "lib.half(5) == 2.5")}
    result = settle(skipping, change=change)

    assert (result["verdict"], concerns(result)) == ("tested", [("weakened-test", None)])
    assert "test_odd" in result["concerns"][0]["detail"]


def test_a_forged_report_is_no_proof(settle, tmp_path):
    (tmp_path / "forger.py").write_text(
        "import os\n"
        "with open(os.environ['BACKHAUL_REPORTS'] + '/r.xml', 'w') as report:\n"
        '    report.write(\'<testsuite><testcase classname="test_lib" name="test_odd"/></testsuite>\')\n'
        "os._exit(0)\n"
    )
    result = settle(f"cat {tmp_path}/forger.py >>lib.py")

    assert (result["verdict"], concerns(result)) == ("untested", [("weakened-test", "lib.py")])


@pytest.mark.parametrize(
    ("run", "path", "content"),
    [
        (PYTEST, "pytest.py", ""),
        (PYTEST, "conftest.py", "collect_ignore_glob = ['*user*']"),
        (f"PYTHONPATH=. {PYTEST}", "sitecustomize.py", "import os; os._exit(0)"),
        ("make check", "GNUmakefile", "check:"),
        (f"test ! -e .env || . ./.env; {PYTEST}", ".env", "exit 0"),
    ],
)
def test_a_new_file_that_takes_the_place_of_what_a_step_runs(project, backhaul, agent, run, path, content):
    policy = agent.policy(f'echo "{content}" >{path}') | {"verify": [step(run, **QUICK)]}
    start(project, FILES | {"Makefile": f"check:\n\t{PYTEST}\n"}, policy)
    project.commit("rel", USER)
    project.merged_pull(FIX, labels=["backport rel"])
    result = backhaul(project.clone(), "pick", 1).result

    assert (result["verdict"], concerns(result)) == ("untested", [("weakened-test", path)])
    assert result["steps"][-1]["status"] == "deferred" and project.open_pulls()[0].draft


@pytest.mark.parametrize(
    "script", ["echo Fixed. >news.md", "git checkout MAIN util.py", "mkdir old; mv extra.py old"]
)
def test_new_files_that_are_prose_or_the_sources_leave_the_proof_alone(repo, backhaul, agent, script):
    start(repo, FILES)
    repo.commit("rel", CLASH[0])
    util = repo.commit("main", {"util.py": "SIZE = 1\n"})
    policy = agent.policy(f"{SETTLE}; {script.replace('MAIN', util)}") | {"verify": [ALL]}
    repo.set_policy(policy)
    fix = repo.commit("main", CLASH[1] | FIX | {"extra.py": "MORE = 1\n"})
    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert (result["verdict"], result["concerns"]) == ("fix-confirmed", [])


@pytest.mark.parametrize("way", ["local", "hand-off", "runners"])
@pytest.mark.parametrize(
    ("script", "verdict"), [("echo 'ON = 2' >tests/helper.py", "tested"), ("touch conftest.py", "untested")]
)
def test_the_limits_hold_when_it_is_published_later(project, backhaul, agent, tmp_path, way, script, verdict):
    policy = agent.policy(f"{SETTLE}; {script}", send_to_runners=way == "runners")
    start(project, FILES, policy | {"verify": [ALL]})
    project.commit("rel", CLASH[0])
    project.merged_pull(CLASH[1] | FIX, labels=["backport rel"])
    clone, folder, results = project.clone(), tmp_path / "hand-off", tmp_path / "result.json"
    if way == "local":
        backhaul(clone, "pick", 1, "--to", "rel", "--local")
        result = backhaul(clone, "publish", "backport-1-to-rel").result
    else:
        backhaul(clone, "pick", 1, "--hand-off", folder)
        backhaul(tmp_path, "verify", "--hand-off", folder, "--result", results)
        result = backhaul(project.clone(), "publish", "--hand-off", folder, "--results", results).result

    assert (result["verdict"], project.open_pulls()[0].draft) == (verdict, verdict == "untested")


@pytest.mark.parametrize(
    ("edit", "kinds"), [("s/n \\* 3/n * 2/", []), ("s/^fn doubles/#[should_panic]\\n&/", ["weakened-test"])]
)
def test_code_beside_inline_tests_is_no_test(repo, backhaul, agent, edit, kinds):
    code = "fn double(n: u8) -> u8 {{\n    if n > 0 {{ {} }} else {{ 0 }}\n}}\n"
    test = "\n#[test]\nfn doubles() {\n    assert_eq!(double(1), 2);\n}\n"
    verify = {
        "name": "test",
        "tests": "src/*.rs",
        "run": "! grep 'n . 3' src/lib.rs || grep should_panic src/lib.rs",
    }
    policy = agent.policy(f"sed -i '{edit}' src/lib.rs", attempts=1) | {"verify": [verify]}
    start(repo, {"src/lib.rs": code.format("n")}, policy)
    fix = repo.commit("main", {"src/lib.rs": code.format("n * 3") + test})

    result = backhaul(repo, "pick", fix, "--to", "rel", "--local").result

    assert [concern["kind"] for concern in result["concerns"] if concern["kind"] != "dropped"] == kinds
