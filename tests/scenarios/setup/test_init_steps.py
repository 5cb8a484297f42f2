"""`init` recognises a project, and the steps that it writes prove a backport."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from support.steps import require_bubblewrap, statuses

# Each has its program, the project, a file that answers 1 where 2 is right, and the fix's test.
PROJECTS = {
    "pytest": (
        "pytest",
        {"pyproject.toml": '[project]\nname = "tiny"\nversion = "1"\n', "tests/test_tiny.py": ""},
        ("src/tiny.py", "ANSWER = 1\n"),
        {"tests/test_tiny.py": "import tiny\ndef test_answer(): assert tiny.ANSWER == 2\n"},
    ),
    "CMake": (
        "cmake",
        {
            "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(tiny C)\nenable_testing()\n"
            "add_executable(check tests/check.c)\nadd_test(NAME check COMMAND check)\n",
            "tests/check.c": "int main(void) { return 0; }\n",
        },
        ("tiny.h", "#define ANSWER 1\n"),
        {"tests/check.c": '#include "../tiny.h"\nint main(void) { return ANSWER != 2; }\n'},
    ),
    "Go": (
        "go",
        {"go.mod": "module tiny\n"},
        ("lib/tiny.go", "package lib\nconst Answer = 1\n"),
        {
            "lib/tiny_test.go": 'package lib\nimport "testing"\n'
            "func TestIt(t *testing.T) { if Answer != 2 { t.Fail() } }"
        },
    ),
    "Cargo": (
        "cargo",
        {"Cargo.toml": '[package]\nname = "tiny"\nversion = "1.0.0"\nedition = "2021"\n'},
        ("src/lib.rs", "pub const ANSWER: u8 = 1;\n"),
        {"tests/answer.rs": "#[test]\nfn answer() { assert_eq!(tiny::ANSWER, 2); }\n"},
    ),
    "npm": (
        "npm",
        {"package.json": json.dumps({"name": "tiny", "scripts": {"test": "node --test"}})},
        ("index.js", "exports.answer = 1\n"),
        {"test/answer.js": "require('assert').equal(require('..').answer, 2)\n"},
    ),
}
# These take long to start. BACKHAUL_TEST_ALL_PROJECTS=1 runs their steps too.
SLOW = ("Go", "Cargo", "npm")


def initialised(repo, backhaul, files):
    repo.commit("main", files)
    repo.branch("1.x")
    clone = repo.clone()
    backhaul(clone, "init", "--local")
    return clone, clone.path / ".github/backhaul.yml"


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_steps_show_a_fixs_test_before_and_after(repo, backhaul, kind):
    program, files, (path, wrong), test = PROJECTS[kind]
    backhaul.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))
    clone, policy = initialised(repo, backhaul, files | {path: wrong})
    written = yaml.safe_load(policy.read_text())
    assert written["sandbox"]
    assert program in written["verify"][0]["run"]
    if kind in SLOW and not (os.environ.get("BACKHAUL_TEST_ALL_PROJECTS") and shutil.which(program)):
        return

    require_bubblewrap()
    fix = repo.commit("main", {path: wrong.replace("1", "2")} | test)
    clone.git("fetch", "--quiet")
    run = backhaul(clone, "pick", fix, "--to", "1.x", "--local", "--policy", policy, timeout=600)
    assert statuses(run) == [("build", "passed"), ("own tests", "passed"), ("all tests", "passed")]
    assert (run.result["steps"][1]["before"], run.result["steps"][1]["detail"]) == ("failed", None)


@pytest.mark.parametrize(
    ("lists", "arguments"),
    [
        ('[project.optional-dependencies]\ndev = ["ruff"]\ntest = ["hypothesis"]\n', "-e '.[test]'"),
        ('optional-dependencies.dev = [\n  "hypothesis",\n]\n', "-e '.[dev]'"),
        ("[project.optional-dependencies]\ndocs = []\n[dependency-groups]\ndev = []\n", "-e . --group dev"),
        ('[tool.tasks]\ntest = "pytest"\n', "-e ."),
    ],
)
def test_a_python_project_with_dependencies_is_installed_in_its_checkout(repo, backhaul, lists, arguments):
    project = '[project]\ndependencies = ["numpy"]\n' + lists
    _, policy = initialised(
        repo, backhaul, {"pyproject.toml": project, "requirements-dev.txt": "", "test_a.py": ""}
    )

    build = yaml.safe_load(policy.read_text())["verify"][0]["run"]
    assert f"pytest {arguments} -r requirements-dev.txt" in build


def test_a_package_json_without_tests_gives_no_steps(repo, backhaul):
    scripts = {"test": 'echo "Error: no test specified" && exit 1'}
    _, policy = initialised(repo, backhaul, {"package.json": json.dumps({"scripts": scripts})})

    assert list(yaml.safe_load(policy.read_text()))[-1] == "sandbox"
