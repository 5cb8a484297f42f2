import os

from errors import TABLE


def test_is_for_this_branch():
    assert TABLE["sdk"] == int(os.environ["SDK"])


def test_has_graphs_only_from_sdk_2():
    assert ("GRAPH_LIMIT" in TABLE["errors"]) == (TABLE["sdk"] >= 2)
