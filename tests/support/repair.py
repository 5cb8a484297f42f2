"""For the scenarios of repair: scripts that play the agent, and two backports that need one."""

from pathlib import Path
from typing import Any

from .model import Pull
from .project import Project
from .repository import Files
from .samples import start, text

KEY = "sk-model-key-1234"
SETTLE = """sed -i -e '/^<<<<<<</,/^>>>>>>>/c settled' a.txt"""
NOT_BROKEN = "if grep broken *.txt; then exit 1; fi"

Policy = dict[str, Any]


class Agent:
    """Runs one script for each call, and keeps its briefs."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir()

    def policy(self, *scripts: str, **options: object) -> Policy:
        cases = "".join(f"{number}) {script};;\n" for number, script in enumerate(scripts))
        command = f"n=$(ls {self.folder} | wc -l); cat >{self.folder}/$n\ncase $n in\n{cases}esac"
        return {"repair": {"command": command, "secrets": ["MODEL_KEY"], **options}}

    @property
    def briefs(self) -> list[str]:
        return [path.read_text() for path in sorted(self.folder.iterdir())]


def clash(project: Project, policy: Policy, *more: Files, files: Files | None = None, **details: Any) -> Pull:
    """#1 conflicts with rel in a.txt."""
    start(project, files, policy)
    project.commit("rel", {"a.txt": text({3: "the old way"})}, "Do it the old way")
    details = {"labels": ["backport rel"], "method": "merge" if more else "squash"} | details
    return project.merged_pull({"a.txt": text({3: "a rewrite"})}, *more, **details)


def breakage(project: Project, policy: Policy) -> Pull:
    """#1 applies to rel, and fails its step there."""
    start(project, policy={"verify": [{"name": "test", "run": NOT_BROKEN}], **policy})
    return project.merged_pull({"b.txt": "broken\n", "d.txt": "new\n"}, labels=["backport rel"])


def repair_step(result: dict[str, Any]) -> Any:
    [step] = [step for step in result["steps"] if step["kind"] == "repair"]
    return step
