"""A step that imports another copy of the project's package proves nothing, wherever that came from."""

import compileall
import os

import pytest

from support import machines
from support.samples import start
from support.steps import step, virtual_environment

LAYOUTS = {"lib": "lib.py", "pkg": "pkg/__init__.py", "space.pkg": "space/pkg/__init__.py"}


@pytest.fixture
def packages(tmp_path, backhaul):
    backhaul.env["PATH"] = f"{tmp_path}/venv/bin:{backhaul.env['PATH']}"
    return virtual_environment(tmp_path / "venv")


def install(folder, file):
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text("TOTAL = 1\n")


def break_it(repo, command, file="pkg/__init__.py", project=""):
    files = {f"{project}pyproject.toml": "", f"{project}src/{file}": "TOTAL = 1\n"}
    start(repo, files, {"verify": [step(command)]})
    return repo.commit("main", {f"{project}src/{file}": "TOTAL = 2\n"})


def imports(name="pkg"):
    return f"python3 -B -c 'import {name}; assert {name}.TOTAL == 1'"


def pick(backhaul, repo, fix):
    return backhaul(repo.clone(), "pick", fix, "--to", "rel", "--local", code=None).result["steps"][0]


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize(("project", "is_compiled"), [("", False), ("bindings/", True)])
def test_an_imported_release_is_no_proof(repo, backhaul, packages, mechanism, name, project, is_compiled):
    install(packages, LAYOUTS[name])
    if is_compiled:
        compileall.compile_dir(packages, quiet=1)

    ran = pick(backhaul, repo, break_it(repo, imports(name), LAYOUTS[name], project))

    assert ran["status"] == "deferred" and f"it imported {packages / LAYOUTS[name]}" in ran["detail"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (f"PYTHONPATH=src {imports()}", "failed"),
        ("python3 -c pass", "passed"),
    ],
    ids=["the checkout comes first", "nothing imports it"],
)
def test_a_copy_that_is_only_installed_does_no_harm(repo, backhaul, packages, command, status):
    install(packages, "pkg/__init__.py")

    assert pick(backhaul, repo, break_it(repo, command))["status"] == status


def test_reading_the_checkouts_files_too_is_no_excuse(repo, backhaul, packages):
    install(packages, "pkg/__init__.py")

    assert pick(backhaul, repo, break_it(repo, f"{imports()}; cat src/pkg/*.py"))["status"] == "deferred"


def test_a_build_may_use_the_copy(repo, backhaul, packages):
    install(packages, "pkg/__init__.py")
    steps = [{"name": "build", "run": imports()}, step("PYTHONPATH=src python3 -B -c 'import pkg'")]
    start(repo, {"pyproject.toml": "", "src/pkg/__init__.py": ""}, {"verify": steps})
    fix = repo.commit("main", {"src/pkg/__init__.py": "TOTAL = 2\n"})

    assert backhaul(repo.clone(), "pick", fix, "--to", "rel", "--local").result["verdict"] == "tested"


def test_a_copy_that_an_earlier_step_installed_is_the_checkouts(repo, backhaul, packages):
    steps = [{"name": "install", "run": f"cp -rp src/pkg {packages}"}, step("python3 -B -c 'import pkg'")]
    start(repo, {"pyproject.toml": "", "src/pkg/__init__.py": ""}, {"verify": steps, "sandbox": False})
    fix = repo.commit("main", {"src/pkg/__init__.py": "TOTAL = 2\n"})

    assert backhaul(repo.clone(), "pick", fix, "--to", "rel", "--local").result["verdict"] == "tested"


def test_verify_needs_no_clone_to_notice_an_editable_install_of_one(project, backhaul, packages, tmp_path):
    fix = break_it(project, imports())
    clone = project.clone()
    clone.git("checkout", "--quiet", "rel")
    backhaul(clone, "pick", fix, "--to", "rel", "--hand-off", tmp_path / "hand-off")
    (packages / "pkg.pth").write_text(f"{clone.path}/src\n")
    (empty := tmp_path / "empty").mkdir()

    run = backhaul(empty, "verify", "--hand-off", tmp_path / "hand-off", "--to", "rel", code=None)

    assert f"it imported {clone.path}/src/pkg/__init__.py" in run.out


def test_under_landlock_a_link_into_the_opened_clone_is_no_proof(repo, backhaul, tmp_path):
    machines.without_namespaces(backhaul)
    start(repo, {"index.js": "1\n"})
    clone = repo.clone()
    policy = {
        "verify": [step('grep 1 "$NODE_PATH/own/index.js"')],
        "sandbox": {"read": [f"{clone.path}/index.js"]},
    }
    repo.set_policy(policy)
    fix = repo.commit("main", {"index.js": "2\n"})
    clone.git("fetch", "--quiet")
    clone.git("update-ref", "refs/heads/main", "origin/main")
    (links := tmp_path / "links").mkdir()
    os.symlink(clone.path, links / "own")

    run = backhaul(clone, "pick", fix, "--to", "rel", "--local", env={"NODE_PATH": str(links)}, code=None)

    [ran] = run.result["steps"]
    assert ran["status"] == "deferred" and "saw the backport's files" not in ran["detail"]
