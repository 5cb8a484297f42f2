"""A step says which Python, Go, Node.js or Rust it really ran on, and a backport says which it did not."""

import json
import os
import platform
import subprocess
import sys

import pytest
import yaml

from support.samples import start, text
from support.steps import require_bubblewrap, step

PYTHON = f"Python {platform.python_version()}"
ANSWERS = {
    "python": "Python {}",
    "go": "go version go{} linux/amd64",
    "node": "v{}",
    "rustc": "rustc {} (a b)",
}
FIX = {"a.txt": text({3: "fixed"})}
LAUNCHER = "import subprocess, sys; subprocess.run(sys.argv[1:])"
OLD = {"matrix": [{"name": "old", "python": "3.7"}]}


def install(program, version):
    """A program that answers as that version does, and otherwise succeeds unless it is told to `fail`."""
    program.parent.mkdir(parents=True, exist_ok=True)
    answer = ANSWERS[program.name.rstrip("0123456789.")].format(version)
    source = f"""
        #include <stdio.h>
        #include <string.h>
        int main(int count, char** words) {{
          if (count == 2 && strstr(words[1], "version")) puts("{answer}");
          return count == 2 && !strcmp(words[1], "fail");
        }}"""
    subprocess.run(["cc", "-xc", "-", "-o", program], input=source, text=True, check=True)
    return program.parent


def requires(version, folder=""):
    return {f"{folder}pyproject.toml": f'[project]\nrequires-python = ">={version}"\n'}


def lines(project, old=None, new=None, **policy):
    """`rel` has the manifests `old`, and `main` has `new`."""
    start(project, {"m.py": "", **(old or requires("3.7"))}, policy)
    project.commit("main", new or requires("3.8"))


@pytest.fixture(autouse=True)
def _this_python(backhaul):
    backhaul.env["PATH"] = f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"


@pytest.fixture
def old(tmp_path):
    """A folder that is not on PATH, with Python 3.7."""
    return install(tmp_path / "old/bin/python3", "3.7.17")


def first_on_path(backhaul, folder):
    return {"PATH": f"{folder}:{backhaul.env['PATH']}"}


@pytest.mark.parametrize("sandboxed", [False, True])
def test_each_step_names_what_it_started(project, backhaul, old, sandboxed):
    commands = {
        "python3 m.py": [PYTHON],
        f"export PATH={old}:$PATH; python3 m.py; exit 0": ["Python 3.7.17"],
        f"(PATH={old} python3 m.py); python3 m.py": [PYTHON, "Python 3.7.17"],
        f"if false; then {old}/python3 m.py; fi; {old}/python3 --version; python3 m.py": [PYTHON],
        f"printf '#!{old}/python3\\n' >pytest; chmod +x pytest; env -i ./pytest": ["Python 3.7.17"],
        f"mkdir v; ln -s {old}/python3 v/py; echo m.py | xargs v/py; rm -r v": ["Python 3.7.17"],
        f"""python3 -c 'import os; os.execv("{old}/python3", ["x"])'""": ["Python 3.7.17"],
        f"cp {old}/python3 .; ./python3 m.py; ln -sf {sys.executable} python3": [],
        "grep -q line a.txt": [],
        f"printf '#!{sys.executable}\\n{LAUNCHER}' >conda; chmod +x conda; ./conda {old}/python3 m.py": [
            "Python 3.7.17"
        ],
        f"echo '{LAUNCHER}' >tox.py; python3 -B -m tox {old}/python3 m.py": ["Python 3.7.17"],
        "python3 m.py ./tox": [PYTHON],
    }
    if sandboxed:
        require_bubblewrap()
    elif os.geteuid() != 0:  # Then a program is only sure to be seen if it is still there after a while.
        commands = {"python3 -c 'import time; time.sleep(1)'": [PYTHON]}
    steps = [step(command, f"step {number}") for number, command in enumerate(commands)]
    lines(project, verify=steps, sandbox=sandboxed and {"read": [str(old), sys.base_prefix]})

    ran = backhaul(project.clone(), "verify", "--to", "rel").result["steps"]

    assert [(one["status"], one["runtimes"]) for one in ran] == [("passed", it) for it in commands.values()]


@pytest.fixture
def run_on(project, backhaul, tmp_path):
    """Gives the policy one step in a sandbox that shows the programs in tmp_path/old."""
    require_bubblewrap()

    def set_step(command, *manifests, **policy):
        sandbox = {"read": [str(tmp_path / "old"), sys.base_prefix]}
        lines(project, *manifests, verify=[step(command)], **{"sandbox": sandbox, **policy})

    return set_step


def test_a_tool_in_another_language_than_the_projects_is_not_named(project, backhaul, old, run_on):
    install(old / "node", "18.1.0")
    run_on(f"{old}/node tool.js; python3 m.py")

    assert backhaul(project.clone(), "verify", "--to", "rel").result["steps"][0]["runtimes"] == [PYTHON]


@pytest.mark.parametrize(("on_oldest", "untested"), [(False, ["Python 3.7"]), (True, [])])
def test_auto_merge_needs_the_oldest_runtime(project, backhaul, old, run_on, on_oldest, untested):
    run_on("python3 m.py", pull_request={"auto_merge": "squash"})
    pull = project.merged_pull(FIX)

    env = first_on_path(backhaul, old) if on_oldest else {}
    result = backhaul(project.clone("--depth=1"), "pick", pull.number, "--to", "rel", env=env).result

    [backport] = project.open_pulls()
    assert (result["untested_runtimes"], bool(backport.auto_merge), backport.draft) == (
        untested,
        on_oldest,
        False,
    )


@pytest.mark.parametrize(("tests_on_oldest", "untested"), [(False, ["Python 3.7"]), (True, [])])
def test_it_is_the_tests_that_must_run_on_it(project, backhaul, old, tests_on_oldest, untested):
    require_bubblewrap()
    python = f"{old}/python3" if tests_on_oldest else "python3"
    tests = f"{python} m.py; printf '1..1\\nok 1 - works\\n' >$BACKHAUL_REPORTS/all.tap"
    steps = [step(f"{old}/python3 lint.py", "lint"), step(tests, "tests")]
    lines(project, verify=steps, sandbox={"read": [str(old), sys.base_prefix]})
    pull = project.merged_pull(FIX)

    result = backhaul(project.clone(), "pick", pull.number, "--to", "rel").result

    assert result["untested_runtimes"] == untested


def test_publishing_a_local_backport_remembers_what_it_ran_on(project, backhaul, old, run_on):
    run_on("python3 m.py")
    fix, clone = project.commit("main", FIX), project.clone()
    branch = backhaul(clone, "pick", fix, "--to", "rel", "--local", env=first_on_path(backhaul, old)).result[
        "branch"
    ]

    result = backhaul(clone, "publish", branch).result

    assert (result["steps"][0]["runtimes"], result["untested_runtimes"]) == (["Python 3.7.17"], [])


@pytest.mark.parametrize(
    ("old_files", "new_files", "changed", "untested"),
    [
        (requires("3.8"), requires("3.8.2"), "f", []),
        (requires("3.10"), requires("3.9"), "f", []),
        (requires("3.9", "py/"), requires("3.10", "py/"), "py/src/f", ["Python 3.9"]),
        (requires("3.9", "py/"), requires("3.10", "py/"), "other/f", []),
        (requires("3.6", "tests/data/"), requires("3.10", "tests/data/"), "tests/data/f", []),
        ({"setup.cfg": "[options]\npython_requires = >=3.7"}, requires("3.8"), "f", ["Python 3.7"]),
        (
            {
                "Cargo.toml": '[workspace.package]\nrust-version = "1.63"',
                "a/Cargo.toml": "[package]\nrust-version.workspace = true",
                "go.mod": "go 1.20\n",
            },
            {"Cargo.toml": '[workspace.package]\nrust-version = "1.70"', "go.mod": "go 1.22.1\n"},
            "a/src/f",
            ["Go 1.20", "Rust 1.63"],
        ),
    ],
)
def test_a_change_is_held_to_its_own_package(project, backhaul, old_files, new_files, changed, untested):
    lines(project, old_files, new_files, pull_request={"auto_merge": "squash"})
    pull = project.merged_pull({changed: "new\n"})

    result = backhaul(project.clone("--depth=1"), "pick", pull.number, "--to", "rel").result

    assert result["untested_runtimes"] == untested
    assert project.open_pulls()[0].auto_merge, "a policy without verify commands leaves the tests to CI"


def test_without_verify_commands_no_manifest_is_fetched(project, backhaul):
    lines(project)
    pull, clone = project.merged_pull(FIX), project.clone("--bare", "--filter=blob:none")

    backhaul(clone, "pick", pull.number, "--to", "rel")

    assert f"?{project.rev('rel:pyproject.toml')}" in clone.git(
        "rev-list", "--objects", "--missing=print", "rel"
    )


def test_a_roll_up_says_it_too(project, backhaul):
    lines(project, branches={"rel": {}}, verify=["true"])
    for files in (FIX, {"b.txt": "new\n"}):
        project.merged_pull(files, labels=["backport rel"])

    run = backhaul(project.clone("--filter=blob:none"), "pick", "--pending", "--roll-up")

    assert run.result["untested_runtimes"] == ["Python 3.7"]


@pytest.mark.parametrize(
    ("command", "installed", "status", "detail"),
    [
        ("python3 m.py", False, "deferred", f"asks for Python 3.7, but it ran on {PYTHON}"),
        ("python3 m.py; echo -e '1..1\\nok' >$BACKHAUL_REPORTS/r.tap", False, "deferred", "but it ran on"),
        ("python3 fail", False, "deferred", f"asks for Python 3.7, but it ran on {PYTHON}"),
        (f"python3 m.py; {sys.executable} m.py", True, "deferred", f"but it also ran on {PYTHON}"),
        (f"{sys.executable} m.py; python3 fail", True, "failed", "exited with 1"),
    ],
)
def test_an_entry_does_not_pass_on_another_version(
    project, backhaul, old, run_on, command, installed, status, detail
):
    run_on(command, branches={"rel": OLD})

    env = {"PATH": f"{backhaul.env['PATH']}:{old}"} if installed else {}
    [ran] = backhaul(project.clone(), "verify", "--to", "rel", "--entry", "old", env=env, code=None).result[
        "steps"
    ]

    assert ran["status"] == status and detail in ran["detail"]


@pytest.mark.parametrize(
    ("key", "version", "program", "command", "runtime"),
    [
        ("python", "3.7", "python3.7", "python m.py", "Python 3.7.2"),
        ("go", "1.12", "go", 'test "$GOTOOLCHAIN $BACKHAUL_GO" = "local 1.12"; go test', "Go 1.12.2"),
        ("node", "8", "node", "node test.js", "Node.js 8.2"),
        ("rust", "1.40", "rustc", 'test "$RUSTUP_TOOLCHAIN" = 1.40; rustc lib.rs', "Rust 1.40.2"),
    ],
)
def test_an_entry_uses_its_version_from_anywhere_on_the_path(
    project, backhaul, run_on, tmp_path, key, version, program, command, runtime
):
    folder = install(tmp_path / "hidden/bin" / program, f"{version}.2")
    run_on(command, branches={"rel": {"matrix": [{key: version}]}})
    clone = project.clone()
    [entry] = json.loads(backhaul(clone, "matrix", "--to", "rel", json=False).out)["include"]

    env = {"PATH": f"{backhaul.env['PATH']}:{folder}"}
    [ran] = backhaul(clone, "verify", "--to", "rel", "--entry", entry["name"], env=env).result["steps"]

    assert (entry[key], ran["status"], ran["runtimes"]) == (version, "passed", [runtime])


@pytest.mark.parametrize(("installed", "untested"), [(False, ["Python 3.7"]), (True, [])])
def test_a_runners_result_closes_the_gap(project, backhaul, old, run_on, tmp_path, installed, untested):
    run_on("python3 m.py", branches={"rel": OLD}, pull_request={"auto_merge": "squash"})
    pull, clone = project.merged_pull(FIX, labels=["backport rel"]), project.clone("--depth=1")
    work, results = ("--hand-off", tmp_path / "work"), tmp_path / "results"
    backhaul(clone, "pick", pull.number, *work)
    env = first_on_path(backhaul, old) if installed else {}
    backhaul(clone, "verify", *work, "--entry", "old", "--result", results / "old.json", env=env)

    result = backhaul(clone, "publish", *work, "--results", results).result

    assert (result["untested_runtimes"], bool(project.open_pulls()[0].auto_merge)) == (untested, installed)


def doctor(backhaul, clone, *flags):
    checks = backhaul(clone, "doctor", "--local", *flags, code=None).json["checks"]
    return ["{status}: {message} {hint}".format(**check) for check in checks if check["name"] == "runtime"]


def test_init_covers_the_oldest_runtimes_of_each_line(project, backhaul):
    package = {"web/package.json": '{"engines": {"node": ">=16"}}', "test_m.py": ""}
    project.commit("main", {**requires("3.10"), **package})
    project.branch("1.x")
    project.commit("main", {**requires("3.11"), "web/package.json": '{"engines": {"node": ">=20"}}'})
    project.branch("2.x")
    clone = project.clone("--depth=1")

    files = backhaul(clone, "init", "--action", "example/backhaul").json["files"]

    branches = yaml.safe_load(files[".github/backhaul.yml"])["branches"]
    assert branches == {"2.x": {}, "1.x": {"matrix": [{"python": "3.10", "node": "16"}]}}
    assert "/.github/workflows/backport.yml@" in files[".github/workflows/backhaul.yml"]
    found = doctor(backhaul, project.clone(), "--policy", clone.path / ".github/backhaul.yml")
    assert [line.partition(":")[0] for line in found] == ["ok", "ok"]


def test_doctor_says_how_to_close_the_gap(project, backhaul):
    lines(project, branches={"rel": {"matrix": [{"python": "3.12"}]}}, verify=["true"])
    workflow = "on: push\njobs: {backport: {steps: [{uses: example/backhaul@v0}]}}"
    project.commit("main", {".github/workflows/backhaul.yml": workflow})

    gap, unused = doctor(backhaul, project.clone())

    assert gap.startswith("warning: rel supports Python 3.7") and "Add {python: '3.7'} to the `matrix`" in gap
    assert "ignores the matrix" in unused and "--three-jobs" in unused
