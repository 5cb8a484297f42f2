"""The steps that `init` writes for pytest, unedited."""

import io
import json
import sys
import zipfile

import pytest

from support.initialised import Initialised, cases, confirming, step_statuses
from support.repository import symlink
from support.steps import require, require_bubblewrap

PACKAGE = '[project]\nname = "tiny"\nversion = "1"\n'
OLD_TEST = "import tiny\ndef test_old(): assert tiny.half(4) == 2\n"
NEW_TEST = "import tiny\ndef test_odd(): assert tiny.half(3) == 1.5\n"
WRONG = "def half(n):\n    return n // 2\n"
RIGHT = WRONG.replace("//", "/")
FILES = {"pyproject.toml": PACKAGE, "src/tiny.py": WRONG, "tests/test_old.py": OLD_TEST}


def test_a_file_that_skips_itself_is_neither_a_failure_nor_proof(repo, backhaul):
    skips = "import pytest\npytest.importorskip('not_installed')\n" + NEW_TEST

    result = Initialised(repo, backhaul, FILES).pick({"src/tiny.py": RIGHT, "tests/test_new.py": skips})

    assert (result["verdict"], step_statuses(result)) == ("untested", ["passed", "deferred", "passed"])


def test_the_checkouts_package_is_tested_and_not_an_installed_copy(repo, backhaul, tmp_path):
    # PyYAML is installed, since these scenarios use it.
    old = "import yaml\ndef test_load(): assert yaml.safe_load('1') == 1\n"
    code = "def safe_load(text):\n    return int(text)\n"
    files = {"python/yaml/__init__.py": code, "tests/test_yaml.py": old}

    result = Initialised(repo, backhaul, files).pick({"python/yaml/__init__.py": code + "1 / 0\n"}, code=1)

    assert step_statuses(result) == ["passed", "skipped", "failed"]


def test_python_files_says_which_files_are_tests(repo, backhaul):
    settings = PACKAGE + '[tool.pytest.ini_options]\npython_files = ["check_*.py"]\n'
    files = {"pyproject.toml": settings, "src/tiny.py": WRONG, "checks/check_old.py": OLD_TEST}

    result = Initialised(repo, backhaul, files).pick({"src/tiny.py": RIGHT, "checks/check_new.py": NEW_TEST})

    assert confirming(result) == ["checks.check_new.test_odd"]


def test_a_doctest_beside_the_fix(repo, backhaul):
    files = FILES | {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}
    documented = RIGHT.replace(":\n", ':\n    """\n    >>> half(3)\n    1.5\n    """\n')

    result = Initialised(repo, backhaul, files).pick({"src/tiny.py": documented})

    assert confirming(result) == ["src.tiny.tiny.half"]


def test_a_test_that_is_only_a_data_file(repo, backhaul):
    table = (
        "import pathlib, pytest, tiny\n"
        "paths = sorted(pathlib.Path('tests/data').iterdir())\n"
        "@pytest.mark.parametrize('path', paths, ids=lambda path: path.stem)\n"
        "def test_table(path):\n"
        "    n, half = map(float, path.read_text().split())\n"
        "    assert tiny.half(n) == half\n"
    )
    project = Initialised(
        repo, backhaul, FILES | {"tests/test_table.py": table, "tests/data/four.txt": "4 2"}
    )

    result = project.pick({"src/tiny.py": RIGHT, "tests/data/three.txt": "3 1.5"})

    assert confirming(result) == ["tests.test_table.test_table[three]"]


def test_packages_in_subfolders_that_use_each_other(repo, backhaul):
    files = {
        "base/pyproject.toml": PACKAGE,
        "base/tiny/__init__.py": WRONG,
        "base/tests/test_it.py": OLD_TEST,
        "app/pyproject.toml": '[project]\nname = "app"\nversion = "1"\ndependencies = ["tiny"]\n',
        "app/src/app.py": "from tiny import half\n",
        "app/tests/test_it.py": "import app\ndef test_app(): assert app.half(2) == 1\n",
    }
    project = Initialised(repo, backhaul, files)

    fixed = project.pick({"base/tiny/__init__.py": RIGHT, "base/tests/test_it.py": OLD_TEST + NEW_TEST})
    assert confirming(fixed) == ["base.tests.test_it.test_odd"]
    assert fixed["steps"][-1]["counts"]["passed"] == 3

    broken = project.pick({"app/src/app.py": "half = abs\n"}, code=1)
    assert cases(broken) == {"app.tests.test_it.test_app": ("passed", "failed")}


def wheel(name, **modules):
    files = {f"{module}.py": text for module, text in modules.items()} | {
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{name}-1.dist-info/RECORD": "",
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return {f"wheels/{name}-1-py3-none-any.whl": packed.getvalue()}


def test_dependencies_come_from_an_index_if_there_is_one(repo, backhaul):
    require(sys.executable, "-m", "pip", "--version")
    backhaul.env["PIP_FIND_LINKS"] = "wheels"
    backend = (
        "import os, shutil\ndef build_editable(folder, *_, **__):\n"
        "    return os.path.basename(shutil.copy('wheels/tiny-1-py3-none-any.whl', folder))\n"
        "build_wheel = build_editable\n"
    )
    settings = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n' + PACKAGE
    files = FILES | {"pyproject.toml": settings, "backend.py": backend, "requirements.txt": "two\n"}
    files |= wheel("pytest") | wheel("tiny") | wheel("two", two="N = 2")
    # The release branch has neither of these.
    newer = {
        "pyproject.toml": settings + '[dependency-groups]\ntest = ["a"]\n',
        "requirements-dev.txt": "b\n",
    }
    project = Initialised(repo, backhaul, files, on_main=newer)

    result = project.pick({"src/tiny.py": "import two\n" + WRONG.replace("2", "two.N")})

    assert (result["verdict"], result["steps"][-1]["counts"]["passed"]) == ("tested", 1)


def test_a_link_to_the_settings_is_no_second_package(repo, backhaul):
    files = FILES | {"lock/pyproject.toml": symlink("../pyproject.toml"), "lock/update.py": ""}

    assert "lock" not in str(Initialised(repo, backhaul, files).policy["verify"])


def test_the_steps_run_on_a_matrix_entrys_python(repo, backhaul):
    version = "{}.{}".format(*sys.version_info)
    project = Initialised(repo, backhaul, FILES)
    project.policy["branches"]["1.x"] = {"matrix": [{"python": version}]}
    project.policy_path.write_text(json.dumps(project.policy))
    require_bubblewrap()

    run = backhaul(
        project.clone,
        "verify",
        "--to",
        "1.x",
        "--entry",
        f"py{version}",
        "--local",
        "--policy",
        project.policy_path,
    )

    assert step_statuses(run.result) == ["passed", "skipped", "passed"]


@pytest.mark.parametrize(
    ("lists", "arguments"),
    [
        ('[project.optional-dependencies]\ndev = ["ruff"]\ntest = ["hypothesis"]\n', "-e '.[test]'"),
        ('optional-dependencies.dev = [\n  "hypothesis",\n]\n', "-e '.[dev]'"),
        ("[project.optional-dependencies]\ndocs = []\n[dependency-groups]\ndev = []\n", "-e '.[dev]'"),
        ('[tool.tasks]\ntest = "pytest"\n', "-e ."),
    ],
)
def test_a_project_with_dependencies_is_installed_in_its_checkout(repo, backhaul, lists, arguments):
    settings = '[project]\ndependencies = ["numpy"]\n' + lists
    files = {"pyproject.toml": settings, "requirements-dev.txt": "", "test_a.py": ""}

    build = Initialised(repo, backhaul, files).policy["verify"][0]["run"]

    assert f"install pytest {arguments} " in build
    assert "-r requirements-dev.txt" in build
    assert ("--group pyproject.toml:dev" in build) == ("dependency-groups" in lists)
