"""Needs no GPU: the module was generated, compiled and linked with the toolkit of versions.json."""

import json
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
        loaded = re.findall(r"libcudart\.so\.(\d+\.\d+)", Path("/proc/self/maps").read_text())
        self.assertEqual(set(loaded), {f"{MAJOR}.{MINOR}"})
