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


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the example names a package for x86-64")
@pytest.mark.skipif(not any(map(shutil.which, ("micromamba", "mamba", "conda"))), reason="needs conda-forge")
def test_the_example_builds_with_both_toolkits_and_defers_its_gpu_step():
    demo = subprocess.run(
        [sys.executable, ROOT / "examples/cuda-bindings/demo", default_binary()],
        env=os.environ | cuda.NO_GPU,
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
