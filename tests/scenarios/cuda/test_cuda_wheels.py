"""CUDA libraries of another version in a step's Python are hidden, or the step is no proof."""

import os

import pytest

from support import cuda
from support.steps import broken_bubblewrap, require_bubblewrap, statuses, step, virtual_environment

WHEELS = {
    "93": "nvidia/cu93/lib/libnvrtc.so.93",
    "92.4": "nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.92.4",
    "92.9": "nvidia/cuda_nvrtc/lib/libnvrtc-builtins.so.92.9",
}


@pytest.fixture
def packages(backhaul, tmp_path):
    backhaul.env["CUDA_HOME"] = str(cuda.toolkit(tmp_path / "toolkit", "92.9"))
    backhaul.env["PATH"] = f"{tmp_path}/venv/bin:{os.environ['PATH']}"
    return virtual_environment(tmp_path / "venv")


@pytest.fixture
def verify(backhaul, repo):
    def run(command, **options):
        repo.set_policy({"branches": {"main": {"ctk": "92.9"}}, "verify": [step(command)]})
        return backhaul(repo, "verify", "--local", "--to", "main", **options)

    return run


def install(library):
    library.parent.mkdir(parents=True)
    library.touch()
    return library


@pytest.mark.parametrize("version", ["93", "92.4"])
def test_they_are_hidden_and_the_result_says_so(verify, packages, version):
    require_bubblewrap()
    library = install(packages / WHEELS[version])
    [result] = verify(f"test ! -e {library}").result["steps"]

    assert (result["status"], result["toolkit"], library.exists()) == ("passed", "92.9", True)
    assert f"CUDA {version} in its Python environment were hidden" in result["detail"]


def test_wheels_of_the_branchs_version_stay(verify, packages):
    assert statuses(verify(f"test -e {install(packages / WHEELS['92.9'])}")) == [("test", "passed")]


def test_where_they_cannot_be_hidden_the_step_is_no_proof(verify, packages, tmp_path):
    install(packages / WHEELS["93"])
    path = broken_bubblewrap(tmp_path / "bin")["PATH"]
    [result] = verify("true", env={"PATH": f"{tmp_path}/venv/bin:{path}"}).result["steps"]

    assert result["status"] == "deferred"
    assert f"CUDA 93, which its Python environment has in {packages}/nvidia/cu93" in result["detail"]


def test_a_step_that_installs_them_itself_is_no_proof(verify, packages):
    assert statuses(verify(f"install -D /dev/null {packages / WHEELS['93']}")) == [("test", "deferred")]
