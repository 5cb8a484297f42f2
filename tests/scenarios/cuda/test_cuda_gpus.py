"""A GPU step passes only where it ran, and the pull request says where that was."""

import pytest

from support import cuda
from support.steps import require_bubblewrap

STEPS = [{"name": "build", "run": "true"}, {"name": "kernels", "run": "grep -q right a.txt", "gpu": True}]


@pytest.fixture(autouse=True)
def toolkit(backhaul, tmp_path):
    backhaul.env["CUDA_HOME"] = str(cuda.toolkit(tmp_path / "toolkit", "92.9"))


def merged_fix(project, text="right\n", **options):
    project.commit("main", {"a.txt": "old\n"})
    project.branch("rel")
    project.set_policy({"branches": {"rel": {"ctk": "92.9"}}, "verify": STEPS, "pull_request": options})
    return project.merged_pull({"a.txt": text}, labels=["backport rel"]).number


def statuses(run):
    return [step["status"] for step in run.result["steps"]]


@pytest.mark.parametrize("supports", ["92.4", "93.0"])
def test_the_pull_request_names_the_toolkit_driver_and_gpu(backhaul, project, tmp_path, supports):
    fix = merged_fix(project, require="kernels")
    run = backhaul(project.clone(), "pick", fix, env=cuda.driver(tmp_path / "driver", supports))
    assert statuses(run) == ["passed", "passed"]
    step = run.result["steps"][1]
    assert (step["toolkit"], step["driver"], step["gpu"]) == ("92.9", "999.1", "Test GPU")
    [backport] = project.open_pulls("rel")
    assert all(words in backport.body for words in ("92.9", "999.1", "Test GPU"))
    assert not backport.draft


@pytest.mark.parametrize(
    ("driver", "variables", "reason"),
    [
        ({"supports": "91.8"}, {}, "too old for CUDA 92.9"),
        ({"devices": {}}, {}, "finds no device"),
        ({"status": 100}, {}, "finds no device"),
        ({"status": 803}, {}, "error 803"),
        ({"status": -1}, {}, "exited with 134"),
        ({"devices": {"Tesla V100": 70}}, {}, "CUDA 92.9 does not support the Tesla V100"),
        ({}, cuda.NO_GPU, "CUDA_VISIBLE_DEVICES"),
    ],
)
def test_without_a_usable_gpu_the_step_is_deferred(backhaul, project, tmp_path, driver, variables, reason):
    fix = merged_fix(project)
    run = backhaul(project.clone(), "pick", fix, env=cuda.driver(tmp_path / "driver", **driver) | variables)
    assert statuses(run) == ["passed", "deferred"]
    assert reason in run.result["steps"][1]["detail"]
    assert run.result["steps"][1]["gpu"] is None
    assert "deferred" in project.open_pulls("rel")[0].body


def verify(backhaul, repo, env, variables, **policy):
    """The results of one GPU step for each set of variables."""
    repo.set_policy({"verify": [{"run": "true", "gpu": True, "env": own} for own in variables]} | policy)
    return backhaul(repo, "verify", "--local", "--to", "main", env=env).result["steps"]


@pytest.mark.parametrize("on_the_runner", [None, "2", "GPU-1", ""])
def test_the_policys_choice_of_devices_replaces_the_runners(backhaul, repo, tmp_path, on_the_runner):
    env = cuda.driver(tmp_path / "driver", devices={"L4": 89, "A100": 80, "H100": 90})
    if on_the_runner is not None:
        env["CUDA_VISIBLE_DEVICES"] = on_the_runner
    expected = {"0": "L4", "2,0": "H100, L4", "GPU-1": "A100", "GPU-7": None, "3": None, "": None}
    steps = verify(backhaul, repo, env, [{"CUDA_VISIBLE_DEVICES": which} for which in expected])

    assert [step["gpu"] for step in steps] == list(expected.values())
    assert [step["status"] for step in steps] == ["passed"] * 3 + ["deferred"] * 3
    assert "finds no device with CUDA_VISIBLE_DEVICES='GPU-7'" in steps[3]["detail"]


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_driver_is_the_one_on_the_steps_library_path(backhaul, repo, tmp_path, sandbox):
    if sandbox:
        require_bubblewrap()
    env = cuda.driver(tmp_path / "driver", supports="91.4")
    compat = cuda.compat_driver(tmp_path / "compat", supports="93.0", release="1080.5")
    variables = [{}, {"LD_LIBRARY_PATH": f"{compat}:{tmp_path}/driver"}]
    old, new = verify(backhaul, repo, env, variables, branches={"main": {"ctk": "92.9"}}, sandbox=sandbox)

    assert old["status"] == "deferred" and "too old" in old["detail"]
    assert (new["status"], new["driver"]) == ("passed", "1080.5 over 999.1")


def test_a_library_path_that_backhaul_could_not_run_with_does_no_harm(backhaul, repo, tmp_path):
    env = cuda.driver(tmp_path / "driver")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/libcurl.so.4").touch()
    [step] = verify(backhaul, repo, env, [{"LD_LIBRARY_PATH": f"{tmp_path}/broken:{tmp_path}/driver"}])

    assert (step["status"], step["gpu"]) == ("passed", "Test GPU")


def test_the_first_device_must_be_one_that_the_toolkit_supports(backhaul, repo, tmp_path):
    env = cuda.driver(tmp_path / "driver", devices={"V100": 70, "H100": 90})
    variables = [{}, {"CUDA_VISIBLE_DEVICES": "1,0"}]
    first, second = verify(backhaul, repo, env, variables, branches={"main": {"ctk": "92.9"}})

    assert first["status"] == "deferred" and "choose the H100 with CUDA_VISIBLE_DEVICES" in first["detail"]
    assert second["status"] == "passed" and "does not support the V100" in second["detail"]


def test_doctor_asks_with_the_policys_variables_too(backhaul, repo, tmp_path):
    env = cuda.driver(tmp_path / "driver", devices={"L4": 89, "H100": 90}) | {"CUDA_VISIBLE_DEVICES": "0"}
    repo.set_policy({"branches": {"main": {"env": {"CUDA_VISIBLE_DEVICES": "GPU-1"}}}, "verify": STEPS})

    assert (
        "H100 with driver 999.1 can test main" in backhaul(repo, "doctor", "--local", env=env, json=False).out
    )


def test_a_required_step_that_was_deferred_leaves_a_draft(backhaul, project):
    fix = merged_fix(project, require="kernels", auto_merge="squash")
    backhaul(project.clone(), "pick", fix, env=cuda.NO_GPU)
    [backport] = project.open_pulls("rel")
    assert backport.draft
    assert backport.auto_merge is None


def test_a_required_step_that_was_never_run_leaves_a_draft(backhaul, project):
    backhaul(project.clone(), "pick", merged_fix(project, require="kernels"), "--no-steps")
    assert project.open_pulls("rel")[0].draft


def test_a_wrong_result_on_the_gpu_publishes_nothing(backhaul, project, tmp_path):
    fix = merged_fix(project, "wrong\n")
    run = backhaul(project.clone(), "pick", fix, env=cuda.driver(tmp_path / "driver"), code=1)
    assert (run.result["status"], statuses(run)) == ("failed", ["passed", "failed"])
    assert not project.open_pulls()
    assert not [name for name in project.branches() if name.startswith("backport")]


@pytest.mark.parametrize(("supports", "named"), [("92.4", True), ("92.9", False), ("92.10", False)])
def test_a_failure_names_a_driver_that_is_older_than_the_toolkit(
    backhaul, project, tmp_path, supports, named
):
    fix = merged_fix(project, "wrong\n")
    run = backhaul(project.clone(), "pick", fix, env=cuda.driver(tmp_path / "driver", supports), code=1)
    assert (
        f"supports only CUDA {supports}, so it cannot load PTX" in run.result["steps"][1]["detail"]
    ) == named
