"""Writes errors.json from the entries of errors.txt that the branch's SDK has."""

import json
import os
from pathlib import Path

sdk = int(os.environ["SDK"])
rows = [line.split() for line in Path("errors.txt").read_text().splitlines() if not line.startswith("#")]
errors = {name: int(code) for code, name, since in rows if int(since) <= sdk}
Path("errors.json").write_text(json.dumps({"sdk": sdk, "errors": errors}, indent=2) + "\n")
