"""examples/cuda-bindings against the real headers and runtimes of CUDA 12.9 and 13.0 from conda-forge."""

import os
import platform
import re
import shutil
import subprocess
import sys

import pytest

from support import cuda
from support.backhaul import ROOT, default_binary

INSTALLER = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the example names a package for x86-64")
@pytest.mark.skipif(not INSTALLER, reason="needs micromamba, mamba or conda")
def test_the_example_builds_with_both_toolkits_and_defers_its_gpu_step(tmp_path):
    # 13.0 is the machine's default, and backhaul installs 12.9.
    default = tmp_path / "cuda"
    create = [INSTALLER, "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
    packages = ["cuda-version=13.0", "cuda-cudart-dev", "cuda-crt-dev_linux-64"]
    subprocess.run(
        [*create, "--prefix", default, *packages], env=os.environ | {"HOME": str(tmp_path)}, check=True
    )
    demo = subprocess.run(
        [sys.executable, ROOT / "examples/cuda-bindings/demo", default_binary()],
        env=os.environ | cuda.NO_GPU | {"CUDA_HOME": str(default)},
        capture_output=True,
        text=True,
    )
    assert demo.returncode == 0, demo.stdout + demo.stderr
    _, _, on_main, _, _, backport, *_ = demo.stdout.split("\n== ")
    for report, version in ((on_main, "13.0"), (backport, "12.9")):
        lines = report.splitlines()
        for step in ("build", "test"):
            assert any(
                re.search(rf"\b{step}\b", line) and "passed" in line and version in line for line in lines
            )
        assert any("test on a GPU" in line and "deferred" in line for line in lines)
