import pytest

from support.repair import KEY, Agent


@pytest.fixture
def agent(tmp_path, backhaul):
    backhaul.env["MODEL_KEY"] = KEY
    return Agent(tmp_path / "briefs")
