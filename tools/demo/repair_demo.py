"""Repairs a backport with the real binary, in the local GitHub stand-in. A script plays the agent.

Run it with `tools/dev demo repair`.
"""

import contextlib
import shlex
import sys
import tempfile
from pathlib import Path

from demo import RELEASE, heading, quote, show_backport

from support import Backhaul, GitHub, Project, Pull

AGENT = Path(__file__).resolve().parent / "scripted_agent.py"
CLIENT = "def delay(attempt):\n    return {}\n"
TEST = "from client import delay\n\nassert delay(20) <= 100 * delay(0), 'the delay is not capped'\n"


def merge_a_fix(project: Project) -> Pull:
    project.commit("main", {"client.py": CLIENT.format("0.1 * 2**attempt"), "test.py": ""}, "Add the client")
    project.branch(RELEASE)
    project.commit("main", {"client.py": CLIENT.format("(100 << attempt)  # ms")}, "Count in milliseconds")
    project.set_policy(
        {
            "verify": [{"name": "test", "run": shlex.join([sys.executable, "-B", "test.py"])}],
            "repair": {"command": shlex.join([sys.executable, str(AGENT)])},
        }
    )
    return project.merged_pull(
        {"client.py": CLIENT.format("min(100 << attempt, 5000)  # ms"), "test.py": TEST},
        title="Cap the delay between retries",
        labels=[f"backport {RELEASE}"],
    )


def main(binary: Path, folder: Path) -> int:
    with (
        GitHub(folder / "github") as github,
        contextlib.closing(Backhaul(binary, folder, github)) as backhaul,
    ):
        project = github.create_project()
        fix = merge_a_fix(project)
        clone = project.clone()
        heading(f"The agent here is a script, {AGENT.name}, with two fixed answers. No model runs.")
        quote(f"main counts in milliseconds and {RELEASE} in seconds, so #{fix.number} conflicts.")
        heading(f"$ backhaul pick {fix.number} --no-repair    pauses, and leaves this brief")
        paused = backhaul(clone, "pick", fix.number, "--no-repair", "--pause", code=1).result
        quote(Path(paused["brief"]).read_text())
        heading("$ backhaul repair    whose first attempt fails the test")
        run = backhaul(clone, "repair", json=False, code=None)
        quote(run.err + run.out)
        if run.code == 0:
            show_backport(project, fix)
        return run.code


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="backhaul-demo-") as scratch:
        sys.exit(main(Path(sys.argv[1]).resolve(), Path(scratch)))
