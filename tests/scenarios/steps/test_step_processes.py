"""No process outlives its step, and its log holds no secret and has a limit."""

import os
import signal
from pathlib import Path

import pytest

from support.samples import start, text
from support.steps import is_running, statuses, step, wait_until

FIX = {"a.txt": text({3: "fixed"})}
ESCAPES = {
    "timeout": "timeout 300 {} &",
    "job control": "set -m; {} &",
    "daemon": "(setsid {} >/dev/null 2>&1 &)",
}


def leaving_a_child(way, pid):
    child = f"""sh -c 'trap "" TERM; echo $$ >{pid}.new; mv {pid}.new {pid}; exec sleep 300'"""
    return f"{ESCAPES[way].format(child)}\nuntil test -e {pid}; do sleep 0.01; done"


@pytest.mark.parametrize("way", ESCAPES)
def test_a_child_that_leaves_the_process_group_ends_with_its_step(repo, backhaul, tmp_path, way):
    pid = tmp_path / "pid"
    start(
        repo, policy={"verify": [step(leaving_a_child(way, pid), "leave"), step(f"! kill -0 $(cat {pid})")]}
    )
    run = backhaul(repo, "pick", repo.commit("main", FIX), "--to", "rel", "--local")

    assert statuses(run) == [("leave", "passed"), ("test", "passed")]


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_the_step_ends_when_backhaul_is_killed_and_the_next_run_tidies_up(repo, backhaul, tmp_path, kill):
    pid = tmp_path / "pid"
    start(
        repo, policy={"verify": [step(f"test -e {pid} && exit\n{leaving_a_child('daemon', pid)}; sleep 300")]}
    )
    args = ("pick", repo.commit("main", FIX), "--to", "rel", "--local")
    process = backhaul.start(repo, *args)
    wait_until(lambda: pid.exists() or process.poll() is not None)
    kill(process.pid, signal.SIGKILL)
    backhaul.finish(process, -signal.SIGKILL)

    wait_until(lambda: not is_running(int(pid.read_text())))
    assert backhaul(repo, *args).result["status"] == "clean"
    assert list((backhaul.home / ".cache/backhaul/checkouts").iterdir()) == []


def test_a_token_is_masked_wherever_the_output_is_cut(github, project, backhaul, tmp_path):
    secret = github.token.secret
    (tmp_path / "secret").write_text(secret)
    halves = f"head -c 9 {tmp_path}/secret; sleep 0.3; tail -c +10 {tmp_path}/secret"
    start(project, policy={"verify": [step(f"head -c 65530 /dev/zero | tr '\\0' x; {halves}; exit 1")]})
    fix = project.merged_pull(FIX)
    run = backhaul(project.clone(), "pick", fix.number, "--to", "rel", code=1)

    assert Path(run.result["steps"][0]["log"]).read_text() == "x" * 65530 + "***"
    assert secret not in run.text + fix.comments[-1].body


def test_a_log_keeps_the_start_and_end_of_very_long_output(repo, backhaul):
    start(repo, policy={"verify": [step("echo first; head -c 40000000 /dev/zero; echo; echo last; exit 1")]})
    [result] = backhaul(repo, "pick", repo.commit("main", FIX), "--to", "rel", "--local", code=1).result[
        "steps"
    ]
    log = Path(result["log"]).read_bytes()

    assert len(log) < 6 << 20
    assert (log[:6], log[-6:]) == (b"first\n", b"\nlast\n")
    assert b"bytes are left out" in log
    assert result["tail"].endswith("last\n")
