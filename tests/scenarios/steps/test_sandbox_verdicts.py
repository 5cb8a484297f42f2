"""What the sandbox hides does not make a broken backport pass."""

import os
import subprocess

import pytest

from support import machines
from support.samples import start
from support.steps import statuses, step, virtual_environment

PYTEST = 'python3 -B -m pytest -p no:cacheprovider --junitxml="$BACKHAUL_REPORTS/all.xml"'


@pytest.fixture
def pick_what_breaks(repo, backhaul):
    """The fix breaks `test_total`, which starts with the given line."""

    def run(line, policy=None, more_files=None, **options):
        tests = "import os, subprocess, tempfile, pytest, lib\n"
        tests += f"def test_total():\n    {line}\n    assert lib.TOTAL == 1\n"
        files = {"lib.py": "TOTAL = 1\n", "test_lib.py": tests + "def test_other():\n    pass\n"}
        start(repo, files | (more_files or {}), {"verify": [step(PYTEST)]} | (policy or {}))
        fix = repo.commit("main", {"lib.py": "TOTAL = 2\n"})
        return backhaul(repo, "pick", fix, "--to", "rel", "--local", code=None, **options).result

    return run


SKIPS = "os.path.exists(P := os.path.expanduser('~/set.csv')) or pytest.skip(f'{P} not found')"
READS = "open(os.path.expanduser('~/set.csv')).close()"
COMMITS = "subprocess.run('git -c user.useConfigOnly var GIT_AUTHOR_IDENT'.split(), check=True)"


NAMES_HOME = "os.path.exists(os.path.expanduser('~/' 'set.csv')) or pytest.skip('needs $' 'HOME/set.csv.')"
SAYS_NOTHING = "os.path.exists(os.path.expanduser('~/set.csv')) or pytest.skip()"
JOINS_PARTS = "(__import__('pathlib').Path.home() / 'set.csv').exists() or pytest.skip()"


@pytest.mark.parametrize(
    ("line", "path"),
    [
        *((line, "~/set.csv") for line in (SKIPS, NAMES_HOME, SAYS_NOTHING, JOINS_PARTS)),
        (READS, "~/set.csv"),
        (COMMITS, "~/.gitconfig"),
    ],
)
def test_a_test_that_skips_or_fails_for_a_hidden_file_is_no_proof(
    pick_what_breaks, backhaul, mechanism, line, path
):
    (backhaul.home / "set.csv").touch()
    result = pick_what_breaks(line)

    [ran] = result["steps"]
    assert (ran["status"], ran["cases"], result["verdict"]) == ("deferred", [], "untested")
    assert f"{path}, unless `sandbox.read` lists it" in ran["detail"] and "sandbox.write" not in ran["detail"]


@pytest.mark.parametrize("line", [SKIPS, READS, COMMITS])
def test_following_the_advice_shows_the_breakage(pick_what_breaks, backhaul, mechanism, line):
    (backhaul.home / "set.csv").touch()

    assert pick_what_breaks(line, {"sandbox": {"read": ["~/set.csv", "~/.gitconfig"]}})["status"] == "failed"


@pytest.mark.parametrize("line", [SKIPS, READS])
def test_a_file_that_the_machine_lacks_too_is_not_blamed_on_the_sandbox(pick_what_breaks, mechanism, line):
    assert pick_what_breaks(line)["verdict"] == "tested"


SECRET = {"API_TOKEN": "tok-0123456789abcdef"}
HAS_LOGIN = "import os\nHAS_LOGIN = bool(os.environ.get('API_TOKEN'))\n"
NEEDS_THE_SECRET = {
    "builds the name": ("os.environ.get('API_' + 'TOKEN') or pytest.skip('credentials are not set')", {}),
    "asks the settings": (
        "__import__('client').HAS_LOGIN or pytest.skip('the service is not configured')",
        {"client.py": HAS_LOGIN},
    ),
    "says so": ("os.environ.get('API_' 'TOKEN') or pytest.skip('API_' 'TOKEN is not set')", {}),
    "says nothing": ("os.environ.get('API_TOKEN') or pytest.skip()", {}),
    "fails on the target too": ("assert os.environ['API_' 'TOKEN']", {}),
    "asks a fixture": ("__import__('conftest').HAS_LOGIN or pytest.skip()", {"conftest.py": HAS_LOGIN}),
    "asks the library": (
        "__import__('client').HAS_LOGIN or pytest.skip('no credentials')",
        {"client.py": HAS_LOGIN},
    ),
}


@pytest.mark.parametrize("how", NEEDS_THE_SECRET)
@pytest.mark.parametrize("policy", [{}, {"sandbox": False}], ids=["confined", "unconfined"])
def test_a_test_that_lacks_a_withheld_secret_is_no_proof(pick_what_breaks, how, policy):
    line, files = NEEDS_THE_SECRET[how]
    result = pick_what_breaks(line, policy, files, env=SECRET)

    [ran] = result["steps"]
    assert (ran["status"], result["verdict"]) == ("deferred", "untested")
    assert "API_TOKEN, which the step does not get" in ran["detail"]


@pytest.mark.parametrize("how", NEEDS_THE_SECRET)
@pytest.mark.parametrize(
    ("keys", "env", "status"),
    [
        ({"secrets": ["API_TOKEN"]}, SECRET, "failed"),
        ({"run": f"unset OTHER API_TOKEN; {PYTEST}"}, SECRET, "passed"),
        ({"env": {"API_TOKEN": ""}}, SECRET, "passed"),
        ({}, {}, "passed"),
    ],
    ids=["given", "unset", "empty", "not on the machine"],
)
def test_a_secret_that_is_not_withheld_defers_nothing(pick_what_breaks, how, keys, env, status):
    line, files = NEEDS_THE_SECRET[how]
    result = pick_what_breaks(line, {"verify": [step(PYTEST) | keys]}, files, env=env)

    assert result["steps"][0]["status"] == status


@pytest.mark.parametrize(
    "files",
    [
        {"publish.py": HAS_LOGIN, "tests/README.md": "Set API_TOKEN.\n"},
        {"conftest.py": "import os\nos.environ.pop('API_TOKEN', None)\n"},
        {"tests/fake.py": "patch.setenv('API_TOKEN', 'x')\nassert os.getenv('API_TOKEN')\n"},
    ],
    ids=["no test", "removed", "set"],
)
def test_a_secret_that_no_test_needs_defers_nothing(pick_what_breaks, files):
    result = pick_what_breaks("pytest.skip('the credential store is on Windows only')", {}, files, env=SECRET)

    assert result["verdict"] == "tested"


NOT_COLLECTED = {
    "conftest.py": "import os\ncollect_ignore = [] if os.getenv('API_TOKEN') else ['test_lib.py']\n",
    "test_more.py": "def test_more():\n    pass\n",
}


@pytest.mark.parametrize("command", [PYTEST, PYTEST.split(" --junit")[0]], ids=["a report", "none"])
def test_a_test_that_is_not_collected_without_the_secret_is_no_proof(pick_what_breaks, command):
    [ran] = pick_what_breaks("pass", {"verify": [step(command)]}, NOT_COLLECTED, env=SECRET)["steps"]

    assert ran["status"] == "deferred" and "conftest.py reads API_TOKEN" in ran["detail"]


@pytest.mark.parametrize(("given_to", "status"), [(0, "deferred"), (1, "failed")])
def test_it_is_the_step_with_the_tests_that_needs_the_secret(pick_what_breaks, given_to, status):
    steps = [{"name": "build", "run": "python3 -m pytest --version"}, step(PYTEST)]
    steps[given_to]["secrets"] = ["API_TOKEN"]
    result = pick_what_breaks("pass", {"verify": steps}, NOT_COLLECTED, env=SECRET)

    assert [ran["status"] for ran in result["steps"]] == ["passed", status]


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({".mocharc.js": "module.exports = {spec: process.env.API_TOKEN ? 'all' : 'some'}\n"}, "deferred"),
        ({"package.json": '{"scripts": {\n"unit": "tape test/* ${API_TOKEN:+live/*}"}}\n'}, "deferred"),
        ({"package.json": '{"scripts": {\n"test": "tape",\n"upload": "up $API_TOKEN"}}\n'}, "passed"),
        ({"conftest.py": "key = os.environ.setdefault('API_TOKEN', 'none')\n"}, "deferred"),
        ({"conftest.py": "os.environ.setdefault('API_TOKEN', 'testing')\n"}, "passed"),
    ],
)
def test_what_chooses_the_tests_counts_too(pick_what_breaks, files, status):
    result = pick_what_breaks("pass", {"verify": [step("true")]}, files, env=SECRET)

    assert result["steps"][0]["status"] == status


@pytest.mark.parametrize("path", ["os.path.expanduser('~/.set/a.csv')", "os.path.join(top, '.set', 'a.csv')"])
def test_a_helper_that_skips_for_a_hidden_file_is_no_proof(pick_what_breaks, backhaul, path):
    (backhaul.home / ".set").mkdir()
    (backhaul.home / ".set/a.csv").touch()
    helper = "import os, pytest\ndef need(top=os.environ['HOME']):\n"
    helper += f"    os.path.exists({path}) or pytest.skip('not set up here')\n"

    [ran] = pick_what_breaks("__import__('conftest').need()", {}, {"conftest.py": helper})["steps"]

    assert ran["status"] == "deferred" and "~/.set/a.csv" in ran["detail"]


def test_under_landlock_a_test_that_needs_tmp_itself_is_no_proof(pick_what_breaks, backhaul):
    machines.without_namespaces(backhaul)
    [ran] = pick_what_breaks("tempfile.NamedTemporaryFile(dir='/tmp').close()")["steps"]

    assert ran["status"] == "deferred" and "/tmp, unless `sandbox.write` lists it" in ran["detail"]


@pytest.mark.parametrize("holds_the_clone", [False, True])
def test_under_landlock_write_opens_a_folder_or_says_why_not(
    pick_what_breaks, backhaul, tmp_path, holds_the_clone
):
    machines.without_namespaces(backhaul)
    folder = tmp_path if holds_the_clone else tmp_path / "open"
    line = f"tempfile.NamedTemporaryFile(dir='{folder}').close()"
    [ran] = pick_what_breaks(line, {"sandbox": {"write": str(folder)}})["steps"]

    assert ran["status"] == ("deferred" if holds_the_clone else "failed")
    assert ("that needs bubblewrap" in ran["detail"]) == holds_the_clone


@pytest.mark.parametrize(
    ("proxy", "status"), [("off", "passed"), ("https://me:hunter2-pw@proxy.invalid", "failed")]
)
def test_gos_settings_count_unless_they_hold_a_secret(pick_with, backhaul, mechanism, proxy, status):
    (backhaul.home / ".config/go").mkdir(parents=True)
    (backhaul.home / ".config/go/env").write_text(f"GOFLAGS=-tags=slow\nGOPROXY={proxy}\n")

    assert statuses(pick_with({"verify": [step("go env GOFLAGS | grep slow")]}, code=None)) == [
        ("test", status)
    ]


def test_an_editable_install_of_another_project_can_be_imported(pick_what_breaks, backhaul, mechanism):
    (backhaul.home / "src/sibling").mkdir(parents=True)
    (backhaul.home / "src/sibling/sibling.py").touch()
    ask = ["python3", "-m", "site", "--user-site"]
    packages = subprocess.check_output(ask, env=backhaul.environment(), text=True).strip()
    os.makedirs(packages)
    with open(f"{packages}/sibling.pth", "w") as install:
        print(backhaul.home / "src/sibling", file=install)

    assert pick_what_breaks("pytest.importorskip('sibling')")["status"] == "failed"


def test_python_does_not_pass_over_the_closed_clone_to_an_older_copy(repo, backhaul, tmp_path, mechanism):
    test = step("PYTHONPATH= python3 -B -c 'import lib; assert lib.TOTAL == 1'")
    start(repo, {"src/lib.py": "TOTAL = 1\n"}, {"verify": [test]})
    fix = repo.commit("main", {"src/lib.py": "TOTAL = 2\n"})
    clone = repo.clone()
    released = virtual_environment(tmp_path / "base")
    (released / "lib.py").write_text("TOTAL = 1\n")
    packages = virtual_environment(tmp_path / "venv")
    (packages / "lib.pth").write_text(f"{clone.path}/src\n{released}\n")
    env = {"PATH": f"{tmp_path}/venv/bin:{backhaul.env['PATH']}"}
    run = backhaul(clone, "pick", fix, "--to", "rel", "--local", env=env, code=None)

    assert statuses(run) == [("test", "failed" if mechanism == "bubblewrap" else "deferred")]


def test_an_editable_install_of_another_clone_of_the_project_is_no_proof(repo, backhaul, tmp_path, mechanism):
    start(
        repo,
        {"src/lib.py": "TOTAL = 1\n"},
        {"verify": [step("python3 -B -c 'import lib; assert lib.TOTAL == 1'")]},
    )
    older = repo.clone()
    fix = repo.commit("main", {"src/lib.py": "TOTAL = 2\n"})
    (virtual_environment(tmp_path / "venv") / "lib.pth").write_text(f"{older.path}/src\n")
    env = {"PATH": f"{tmp_path}/venv/bin:{backhaul.env['PATH']}"}
    [ran] = backhaul(repo.clone(), "pick", fix, "--to", "rel", "--local", env=env).result["steps"]

    assert ran["status"] == "deferred" and str(older.path) in ran["detail"]


@pytest.mark.parametrize("place", ["in the clone", "above it"])
def test_the_version_that_the_user_chose_for_the_clone_counts(repo, backhaul, tmp_path, mechanism, place):
    look = "until cat .python-version; do cd ..; test $PWD != /; done | grep -x 3.8.18"
    start(repo, policy={"verify": [step(look)]})
    repo.commit("main", {".python-version": "3.14\n"} if place == "above it" else {"other": ""})
    fix = repo.commit("main", {"b.txt": "fixed\n"})
    clone = repo.clone()
    ((clone.path if place == "in the clone" else tmp_path) / ".python-version").write_text("3.8.18\n")

    assert statuses(backhaul(clone, "pick", fix, "--to", "rel", "--local")) == [("test", "passed")]
