"""With `sandbox`, a step sees its checkout and the system, and not the user's things."""

import os
import socket

import pytest

from support import cuda
from support.samples import start, text
from support.steps import broken_bubblewrap, require_bubblewrap, statuses, step

FIX = {"a.txt": text({3: "fixed"})}


@pytest.fixture
def pick(repo, backhaul):
    require_bubblewrap()

    def run(policy, **options):
        start(repo, policy={"sandbox": True} | policy)
        repo.git("tag", "v1.0", "rel")
        fix = repo.commit("main", FIX)
        clone = repo.clone()
        env = {"CLONE_NAME": clone.path.name} | options.pop("env", {})
        return backhaul(clone, "pick", fix, "--to", "rel", "--local", env=env, **options)

    return run


def test_a_step_has_its_checkout_its_history_and_what_earlier_steps_left(pick):
    build = step('touch built ~/kept /tmp/kept "$BACKHAUL_CACHE/kept"', "build")
    test = step('grep fixed a.txt && ls built ~/kept /tmp/kept "$BACKHAUL_CACHE/kept" && git describe --tags')

    assert statuses(pick({"verify": [build, test]})) == [("build", "passed"), ("test", "passed")]


@pytest.mark.parametrize("sandbox", [True, False])
def test_the_home_folder_the_clone_and_other_processes_are_out_of_sight(pick, backhaul, tmp_path, sandbox):
    (backhaul.home / "notes").touch()
    places = ["~/notes", f"{tmp_path}/$CLONE_NAME/.git/config", f"/proc/{os.getpid()}"]
    checks = [step(f"test {'!' * sandbox} -e {place}", place) for place in places]

    assert statuses(pick({"sandbox": sandbox, "verify": checks})) == [(place, "passed") for place in places]


def test_listed_folders_can_be_read_but_not_written_and_do_not_reveal_the_clone(pick, backhaul, tmp_path):
    (backhaul.home / "tools").mkdir()
    (backhaul.home / "tools/tool").touch()
    test = step(
        f"ls ~/tools/tool {tmp_path}/repo.git && ! touch ~/tools/new && ! ls {tmp_path}/$CLONE_NAME/.git"
    )
    run = pick({"sandbox": {"read": ["~/tools", "~/absent", str(tmp_path)]}, "verify": [test]})

    assert statuses(run) == [("test", "passed")]


def test_folders_under_write_keep_what_a_step_wrote_and_do_not_reveal_the_clone(pick, backhaul, tmp_path):
    (backhaul.home / ".cache/backhaul").mkdir(parents=True, exist_ok=True)
    (backhaul.home / ".cache/backhaul/other").touch()
    test = step(
        f"touch ~/new/a ~/.cache/b {tmp_path}/c built; test ! -e {tmp_path}/$CLONE_NAME/.git;"
        "test ! -e ~/.cache/backhaul/other"
    )
    run = pick({"sandbox": {"write": ["~/new", "~/.cache", str(tmp_path)]}, "verify": [test]})

    assert statuses(run) == [("test", "passed")]
    assert all(
        path.exists() for path in (backhaul.home / "new/a", backhaul.home / ".cache/b", tmp_path / "c")
    )


def test_what_a_step_writes_outside_its_checkout_does_not_reach_the_machine(pick, backhaul):
    pick({"generate": [step("touch ~/written", outputs="gen/")], "verify": [step("test ! -e ~/written")]})

    assert not (backhaul.home / "written").exists()


@pytest.mark.parametrize(("network", "status"), [(True, "passed"), (False, "failed")])
def test_the_network_can_be_cut_off(pick, network, status):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = step(f"echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]}")
        run = pick({"sandbox": {"network": network}, "verify": [connect]}, code=None)

    assert statuses(run) == [("test", status)]


def test_the_toolkit_and_the_driver_are_there(pick, tmp_path):
    env = cuda.driver(tmp_path / "driver") | {"CUDA_HOME": cuda.toolkit(tmp_path / "toolkit", "92.9")}
    test = step(f'test "$(nvcc)" = 92.9 -a -e {tmp_path}/driver/libcuda.so.1', gpu=True)

    assert statuses(pick({"branches": {"rel": {"ctk": "92.9"}}, "verify": [test]}, env=env)) == [
        ("test", "passed")
    ]


def test_folders_may_be_links_as_the_drivers_is_in_nvidias_images(pick, tmp_path):
    cuda.driver(tmp_path / "nvidia/lib64")
    (tmp_path / "nvidia/lib").symlink_to("lib64")
    (tmp_path / "alias").symlink_to(tmp_path)
    test = step(f"ls {tmp_path}/nvidia/lib/libcuda.so.1 && ! ls {tmp_path}/alias/$CLONE_NAME/.git", gpu=True)
    policy = {"sandbox": {"read": [f"{tmp_path}/nvidia", f"{tmp_path}/alias"]}, "verify": [test]}

    assert statuses(pick(policy, env={"LD_LIBRARY_PATH": tmp_path / "nvidia/lib"})) == [("test", "passed")]


def test_a_sandbox_that_cannot_be_set_up_stops_the_run_with_the_remedy(pick, tmp_path):
    error = pick(
        {"verify": [step(f"touch {tmp_path}/ran")]}, env=broken_bubblewrap(tmp_path / "bin"), code=3
    ).error

    assert "setting up uid map" in error["message"]
    assert "apparmor_restrict_unprivileged_userns=0" in error["hint"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("works", [True, False])
def test_doctor_checks_it(repo, backhaul, tmp_path, works):
    require_bubblewrap()
    start(repo, policy={"sandbox": True})
    env = {} if works else broken_bubblewrap(tmp_path / "bin")
    run = backhaul(repo, "doctor", "--local", env=env, json=False, code=0 if works else 1)

    assert ("bubblewrap can confine the steps" if works else "apparmor_restrict") in run.out
