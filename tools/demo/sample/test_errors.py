import json
import os
import unittest
from pathlib import Path

TABLE = json.loads(Path("errors.json").read_text())


class Errors(unittest.TestCase):
    def test_is_for_this_branch(self):
        self.assertEqual(TABLE["sdk"], int(os.environ["SDK"]))

    def test_has_graphs_only_from_sdk_2(self):
        self.assertEqual("GRAPH_LIMIT" in TABLE["errors"], TABLE["sdk"] >= 2)
