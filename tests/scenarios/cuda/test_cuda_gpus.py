"""A GPU step passes only where it ran, and the pull request says where that was."""

import pytest

from support import cuda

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
        ({"devices": 0}, {}, "finds no device"),
        ({"status": 100}, {}, "finds no device"),
        ({"status": 803}, {}, "error 803"),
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


def test_the_policys_own_choice_of_devices_counts(backhaul, repo, tmp_path):
    steps = [{"run": "true", "gpu": True, "env": {"CUDA_VISIBLE_DEVICES": which}} for which in ("1", "2", "")]
    repo.set_policy({"verify": steps})
    run = backhaul(repo, "verify", "--local", "--to", "main", env=cuda.driver(tmp_path / "driver", devices=2))
    assert statuses(run) == ["passed", "deferred", "deferred"]
    assert run.result["steps"][0]["gpu"] == "Test GPU"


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
