"""Steps get the same checkout path and the same BACKHAUL_CACHE each time."""

from pathlib import Path

import pytest

from support import cuda
from support.steps import step, wait_until


@pytest.fixture
def verify(repo, backhaul, tmp_path):
    """Runs a command on a branch, and returns its checkout and its cache."""
    report = f'printf "%s\\n" "$PWD" "$BACKHAUL_CACHE" >"{tmp_path}/seen$RUN"; eval "$COMMAND"'
    repo.set_policy(
        {"verify": [step(report)], "branches": {"pinned": {"ctk": {"file": "pin", "key": "cuda"}}}}
    )
    for name in ("one", "two", "three"):
        repo.branch(name)

    def run(branch, command="true", where=repo, **env):
        backhaul(where, "verify", "--local", "--to", branch, env={"COMMAND": command, **env})
        return [Path(line) for line in (tmp_path / "seen").read_text().splitlines()]

    return run


def test_the_cache_is_kept_and_the_checkout_is_not(repo, verify):
    first = verify("one", 'touch built "$BACKHAUL_CACHE/kept"', repo.clone())

    assert verify("one", 'test ! -e built -a -e "$BACKHAUL_CACHE/kept"', repo.clone()) == first


def test_each_branch_and_toolkit_has_its_own(repo, verify, tmp_path):
    caches = {verify("one")[1], verify("two")[1]}
    repo.branch("pinned")
    for version in ("92.9", "93.0"):
        repo.commit("pinned", {"pin": f"cuda: {version}\n"})
        caches.add(verify("pinned", CUDA_HOME=cuda.toolkit(tmp_path / version, version))[1])

    assert len(caches) == 4


def test_runs_at_the_same_time_share_neither(repo, backhaul, verify, tmp_path):
    waiting = {
        "RUN": "-first",
        "COMMAND": f"touch {tmp_path}/began; until test -e {tmp_path}/go; do sleep 0.02; done; git status",
    }
    first = backhaul.start(repo, "verify", "--local", "--to", "one", env=waiting)
    wait_until((tmp_path / "began").exists)
    second = verify("one")
    (tmp_path / "go").touch()
    backhaul.finish(first)

    assert not set(map(str, second)) & set((tmp_path / "seen-first").read_text().splitlines())


def test_the_least_recently_used_go_when_all_are_over_the_limit(verify):
    fill = 'head -c 900000 /dev/zero >"$BACKHAUL_CACHE/data"'
    caches = {name: verify(name, fill, BACKHAUL_CACHE_LIMIT=2)[1] for name in ("one", "two", "one", "three")}

    assert [name for name, cache in caches.items() if cache.exists()] == ["one", "three"]
    assert not verify("one", 'head -c 3000000 /dev/zero >"$BACKHAUL_CACHE/data"', BACKHAUL_CACHE_LIMIT=2)[
        1
    ].exists()
    assert caches["three"].exists()


def test_without_a_place_for_caches_the_steps_still_run(backhaul, verify):
    checkout, cache = verify("one", 'touch "$BACKHAUL_CACHE/file"', XDG_CACHE_HOME="/dev/null")

    assert (checkout.is_relative_to(backhaul.tmp), cache.exists()) == (True, False)
