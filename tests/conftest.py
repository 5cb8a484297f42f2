"""Fixtures for the scenarios; tests/support documents what they offer.

backhaul  runs the binary named by $BACKHAUL (default build/backhaul)
repo      an empty bare repository and no server, for `--local`
github    the stand-in; `backhaul` talks to it in any test that uses this fixture or `project`
project   the empty repository example/widget on the stand-in
bot       runs `backhaul bot` on an event about that project
"""

import contextlib

import pytest

from support import Backhaul, GitHub, Repository
from support.backhaul import default_binary
from support.events import Bot


@pytest.fixture
def repo(tmp_path):
    return Repository.create(tmp_path / "repo.git")


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "github") as stand_in:
        yield stand_in


@pytest.fixture
def project(github):
    return github.create_project()


@pytest.fixture
def backhaul(request, tmp_path):
    binary = default_binary()
    assert binary.exists(), f"{binary} is missing: run tools/dev build, or set BACKHAUL"
    github = request.getfixturevalue("github") if "github" in request.fixturenames else None
    with contextlib.closing(Backhaul(binary, tmp_path / "user", github)) as runner:
        yield runner


@pytest.fixture
def bot(backhaul, project, tmp_path):
    return Bot(backhaul, project, tmp_path)
