import json
from pathlib import Path

TABLE = json.loads(Path(__file__).with_suffix(".json").read_text())


def is_known(code: int) -> bool:
    return code in TABLE["errors"].values()
