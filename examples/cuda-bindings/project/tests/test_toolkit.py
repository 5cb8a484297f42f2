"""Needs no GPU: the module was generated, compiled and linked with the toolkit of versions.json."""

import json
import os
import re
import unittest
from pathlib import Path

from minicuda import runtime

MAJOR, MINOR = map(int, json.loads(Path("versions.json").read_text())["cuda"].split(".")[:2])
PINNED = MAJOR * 1000 + MINOR * 10


class Toolkit(unittest.TestCase):
    def test_generated_from_its_headers(self):
        self.assertEqual(runtime.GENERATED_FOR, PINNED)

    def test_compiled_with_its_headers(self):
        self.assertEqual(runtime.CUDART_VERSION, PINNED)

    def test_its_runtime_is_the_one_loaded(self):
        [loaded] = set(re.findall(r"/.*/libcudart\.so.*", Path("/proc/self/maps").read_text()))
        self.assertIn(f"libcudart.so.{MAJOR}", loaded)
        self.assertIn(Path(os.environ["CUDA_HOME"]).resolve(), Path(loaded).parents)
