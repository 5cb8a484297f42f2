"""A branch's steps run with its own toolkit, or not at all."""

import os

import pytest

from support import cuda

VERIFY = ("verify", "--local", "--to", "rel")


@pytest.fixture
def toolkits(tmp_path, backhaul):
    """93.0 is the machine's default, on every search path; 92.9 is merely installed."""
    default = cuda.toolkit(tmp_path / "toolkits/default", "93.0")
    cuda.toolkit(tmp_path / "toolkits/older one", "92.9")
    backhaul.env |= {
        "BACKHAUL_TOOLKITS": str(tmp_path / "toolkits"),
        "CUDA_HOME": str(default),
        "PATH": f"{default}/bin:{os.environ['PATH']}",
        "LD_LIBRARY_PATH": f"{default}/lib64",
        "CPATH": f"{default}/include",
    }
    return tmp_path / "toolkits"


@pytest.fixture
def installs(tmp_path, backhaul):
    backhaul.env["PATH"] = f"{tmp_path}/bin:{os.environ['PATH']}"
    return cuda.installer(tmp_path / "bin")


def release(repo, ctk, run="true", **policy):
    repo.set_policy({"branches": {"rel": {"ctk": ctk}}, "verify": [{"name": "build", "run": run}], **policy})
    repo.branch("rel")


def only_step(run):
    [step] = run.result["steps"]
    return step


def test_steps_get_the_branchs_toolkit_and_none_of_the_default(backhaul, repo, toolkits, tmp_path):
    release(repo, "92.9", f'test "$(nvcc)" = 92.9 && env >{tmp_path}/seen')
    step = only_step(backhaul(repo, *VERIFY))
    assert (step["status"], step["toolkit"]) == ("passed", "92.9")
    seen = (tmp_path / "seen").read_text()
    for line in (f"CUDA_HOME={toolkits}/older one", "BACKHAUL_CTK=92.9", "BACKHAUL_TARGET=rel"):
        assert line in seen.splitlines()
    assert "toolkits/default" not in seen


@pytest.mark.parametrize(("ctk", "loads"), [("92.9", False), ("93.0", True)])
def test_another_versions_library_does_not_load_from_the_systems_cache(backhaul, repo, toolkits, ctk, loads):
    program = cuda.cached_library(toolkits / "default/lib64/libnvrtc.so.93", toolkits / "bin")
    release(repo, ctk, str(program))
    path = {"PATH": f"{toolkits}/bin:{os.environ['PATH']}"}
    run = backhaul(repo, *VERIFY, env=path, code=0 if loads else 1)
    assert ("hidden-as-not-of-cuda-92.9/libnvrtc.so.93" in run.out) != loads


def test_another_versions_nvcc_does_not_stand_in_for_a_missing_one(backhaul, repo, toolkits, tmp_path):
    (toolkits / "older one/bin/nvcc").unlink()
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/nvcc").symlink_to(toolkits / "default/bin/nvcc")
    release(repo, "92.9", "nvcc")
    run = backhaul(repo, *VERIFY, env={"PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}, code=1)
    assert "the nvcc of CUDA 93.0 is hidden" in run.out


def test_a_change_of_the_pin_reruns_the_generators(backhaul, repo, toolkits):
    repo.commit("main", {"pin.yml": "cuda: 92.9\n", "stamp": "92.9\n"})
    generator = {"run": "nvcc >stamp", "inputs": "specs", "outputs": "stamp"}
    release(repo, {"file": "pin.yml", "key": "cuda"}, generate=generator)
    change = repo.commit("main", {"pin.yml": "cuda: 93.0\n"})
    assert (
        repo.read(backhaul(repo, "pick", change, "--local", "--to", "rel").result["head"], "stamp")
        == "93.0\n"
    )


def test_a_missing_toolkit_defers_the_step_and_says_what_there_is(backhaul, repo, toolkits):
    release(repo, "92.8", "exit 1")
    step = only_step(backhaul(repo, *VERIFY))
    assert step["status"] == "deferred"
    assert all(words in step["detail"] for words in ("92.8", "92.9", "93.0", "--install-toolkit"))


def test_a_step_that_needs_no_toolkit_runs_without_it(backhaul, repo):
    release(repo, "92.8", verify=[{"run": "true", "toolkit": False}])
    assert only_step(backhaul(repo, *VERIFY))["status"] == "passed"


@pytest.mark.parametrize("text", ['{"cuda": {"build": "92.9.1"}}', "cuda:\n  build: 92.9\n"])
def test_the_pin_is_read_on_the_target(backhaul, repo, toolkits, text):
    release(repo, {"file": "ci/versions", "key": "cuda.build"}, 'test "$(nvcc)" = 92.9')
    repo.commit("main", {"ci/versions": "cuda: {build: 93.0}"})
    repo.commit("rel", {"ci/versions": text})
    assert only_step(backhaul(repo, *VERIFY))["status"] == "passed"


@pytest.mark.parametrize(
    ("files", "words"), [({"other": ""}, "ci/versions"), ({"ci/versions": "cuda: {built: 92.9}"}, "'built'")]
)
def test_a_pin_that_cannot_be_read_is_a_policy_error(backhaul, repo, toolkits, files, words):
    release(repo, {"file": "ci/versions", "key": "cuda.build"})
    repo.commit("rel", files)
    error = backhaul(repo, *VERIFY, code=2).error
    assert error["kind"] == "policy"
    assert words in error["message"] + error["hint"]


def test_a_toolkit_is_installed_only_when_allowed_and_only_once(backhaul, repo, installs):
    release(repo, "92.9", 'test -e "$CUDA_HOME/complete"')
    assert only_step(backhaul(repo, *VERIFY))["status"] == "deferred"
    assert installs.read_text() == ""
    for flags in (["--install-toolkit"], ["--install-toolkit"], []):
        assert only_step(backhaul(repo, *VERIFY, *flags, env={"GH_TOKEN": "secret"}))["status"] == "passed"
    [call] = installs.read_text().splitlines()
    assert "--override-channels --channel conda-forge" in call
    assert call.split()[-4:] == ["cuda-cudart-dev", "cuda-nvrtc-dev", "cuda-nvcc", "cuda-version=92.9"]


def test_an_update_is_installed_with_its_own_components(backhaul, repo, installs):
    release(repo, "92.9.1", toolkits={"install": True, "packages": ["cuda-cudart-dev", "ninja"]})
    assert only_step(backhaul(repo, *VERIFY))["toolkit"] == "92.9.1"
    solve, install = installs.read_text().splitlines()
    assert "cuda-toolkit=92.9.1" in solve
    assert install.split()[-3:] == ["cuda-cudart-dev=92.9.79", "ninja", "cuda-version=92.9"]
    release(repo, "92.9.0", toolkits={"packages": ["cuda-cudart-dev"]})
    assert only_step(backhaul(repo, *VERIFY))["status"] == "deferred"


def test_more_packages_make_a_new_installation(backhaul, repo, installs):
    for packages in (["a"], ["a", "b"], ["b"]):
        release(repo, "92.9", toolkits={"install": True, "packages": packages})
        assert only_step(backhaul(repo, *VERIFY))["status"] == "passed"
    assert len(installs.read_text().splitlines()) == 2


def test_runs_that_race_share_one_finished_installation(backhaul, repo, installs):
    release(repo, "92.9", 'test -e "$CUDA_HOME/complete"', toolkits={"install": True})
    runs = [backhaul.start(repo, *VERIFY, env={"BEFORE_EXIT": "sleep 0.5"}) for _ in range(3)]
    assert [only_step(backhaul.finish(run))["status"] for run in runs] == ["passed"] * 3
    assert len(installs.read_text().splitlines()) == 1


def test_a_failed_installation_says_why_and_is_not_kept(backhaul, repo, installs):
    release(repo, "92.9", toolkits={"install": True})
    error = backhaul(repo, *VERIFY, env={"BEFORE_EXIT": "echo disk is full; exit 1"}, code=3).error
    assert "disk is full" in error["message"]
    assert list((backhaul.home / ".cache/backhaul/toolkits").iterdir()) == []


def test_what_a_killed_run_half_installed_is_never_used(backhaul, repo, installs):
    release(repo, "92.9", 'test -e "$CUDA_HOME/complete"')
    backhaul(repo, *VERIFY, "--install-toolkit", env={"BEFORE_EXIT": "kill -9 $PPID; exit"}, code=-9)
    assert only_step(backhaul(repo, *VERIFY))["status"] == "deferred"
    assert only_step(backhaul(repo, *VERIFY, "--install-toolkit"))["status"] == "passed"


def test_an_installation_of_another_version_is_refused(backhaul, repo, installs):
    release(repo, "93.0", toolkits={"install": True})
    assert "state 92.9" in backhaul(repo, *VERIFY, code=3).error["message"]


def test_a_toolkit_that_is_newer_than_the_driver_can_be_installed(backhaul, repo, installs):
    release(repo, "92.9", toolkits={"install": True})
    solver = {"BEFORE_EXIT": 'test "$CONDA_OVERRIDE_CUDA" = 92.9 || exit 1'}
    assert only_step(backhaul(repo, *VERIFY, env=solver))["status"] == "passed"
