"""Needs no GPU: the module was generated, compiled and linked with the toolkit of versions.json."""

import json
import os
import re
from pathlib import Path

from minicuda import runtime

MAJOR, MINOR = map(int, json.loads(Path("versions.json").read_text())["cuda"].split(".")[:2])
PINNED = MAJOR * 1000 + MINOR * 10


def test_generated_from_its_headers():
    assert runtime.GENERATED_FOR == PINNED


def test_compiled_with_its_headers():
    assert runtime.CUDART_VERSION == PINNED


def test_its_runtime_is_the_one_loaded():
    [loaded] = set(re.findall(r"/.*/libcudart\.so.*", Path("/proc/self/maps").read_text()))
    assert f"libcudart.so.{MAJOR}" in loaded
    assert Path(os.environ["CUDA_HOME"]).resolve() in Path(loaded).parents
