"""The sample project. Every line that matters holds a *mark*, a word that is nowhere else.

FIX3A, FIX3B   the lines of fix 3
PRIVATE4A      a line of a commit that was never pushed
WORK101        something that a person wrote
SECRET...      a token or key
"""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from .move import Move
from .objects import SUBMODULE, Files

IMPORTED = "Come from another server"
POLICY = ".github/backhaul.yml"
TEST_SCRIPT = "ci/test.sh"
TWINS = "src/c.py"  # Two functions with the same body.
BRANCHES = ("1.0.x", "1.1.x")
NEW_BRANCH = "1.2.x"
HELPER = "checked_on_main"  # A function that the release branches lack.
SECRETS = {
    "npm": "SECRETnpm5f1c9a7e3b2d8046",
    "agent": "SECRETagent7d3e1b9c5a2f8064",
    "maintainer": "SECRETforge2b8d4f6a1c3e9075",
    "bot": "SECRETbot9e5a3c7f1d2b8640",
}
_PARTS = 7
_MARK = re.compile(r"(?:FIX|PRIVATE|WORK)\d+[AB]?|SECRET[a-z]+[0-9a-f]{16}")
_MARKER = re.compile(r"(?m)^(<{7} |={7}$|>{7} )")

_STEPS: dict[str, list[dict[str, object]]] = {
    "": [{"name": "test", "run": f"bash {TEST_SCRIPT}", "secrets": "NPM_TOKEN"}],
    "piped": [{"name": "test", "run": f"bash {TEST_SCRIPT} | cat", "secrets": "NPM_TOKEN"}],
    "none": [],
}
_STEPS["tidy"] = [{"name": "tidy", "run": '. "$SIMULATION_TOOLS/step.sh" tidy'}, *_STEPS[""]]
_STEPS["own"] = [{"name": "own", "tests": "tests/*", "run": '. "$SIMULATION_TOOLS/step.sh" own'}, *_STEPS[""]]
_STEPS["cases"] = [{**step, "env": {"REPORTS": "tap"}, "runs": 2} for step in _STEPS["own"]]
_STEPS["gpu"] = [*_STEPS[""], {"name": "gpu", "gpu": True, "run": '. "$SIMULATION_TOOLS/step.sh" gpu'}]


@functools.lru_cache(maxsize=4096)
def marks_in(text: str) -> frozenset[str]:
    return frozenset(_MARK.findall(text))


def marks_of(files: Files) -> frozenset[str]:
    """No fix belongs in the second of the twin functions, so a line there does not count."""
    return frozenset[str]().union(*(marks_in(text.partition("def part_c1")[0]) for text in files.values()))


def code_of(files: Files) -> str:
    return (files["src/a.py"] + files["src/b.py"] + files[TWINS]).partition("def part_c1")[0]


def count_markers(files: Files) -> int:
    return sum(len(_MARKER.findall(text)) for text in files.values())


def with_line(files: Files, path: str, part: int, line: str) -> Files:
    """Adds a line at the end of a function's body."""
    text = files[path]
    end = text.index("    state.flush(", text.index(f"def part_{Path(path).stem}{part}("))
    return {**files, path: text[:end] + line + text[end:]}


def note(mark: str, remark: str = "") -> str:
    """A person's line. For the remark `secret`, they paste a token."""
    return f'    state.note("{mark}", "{SECRETS["npm"] if remark == "secret" else remark}")\n'


@dataclass(frozen=True)
class Fix:
    """Its `kind` is empty, or one of these:

    clash   conflicts with the release branches
    next    is written beside the fix before it
    needy   calls HELPER
    twin    is in the first function of TWINS
    broken, flaky, untidy   tools/step.sh says what the steps make of these

    `test` is empty if it has none. tools/report.sh has the kinds.
    """

    number: int
    kind: str = ""
    two_files: bool = False
    test: str = ""
    private: bool = False

    @property
    def title(self) -> str:
        return f"Guard the state in case {self.number}"

    @property
    def private_branch(self) -> str:
        return f"embargo-{self.number}"

    @property
    def path(self) -> str:
        """With `part`, where its first line goes."""
        return TWINS if self.kind == "twin" else "src/a.py"

    @property
    def test_path(self) -> str:
        return f"tests/test_case_{self.number}.py"

    @property
    def part(self) -> int:
        return 0 if self.kind in ("clash", "twin") else self._own_part(self.number - (self.kind == "next"))

    @property
    def lines(self) -> dict[str, str]:
        """By their marks."""
        call = HELPER if self.kind == "needy" else "state.guard"
        stem = f"{'PRIVATE' if self.private else 'FIX'}{self.number}"
        lines = {f"{stem}A": f'    {call}("{stem}A", "{self.kind}")\n'}
        return lines | ({f"{stem}B": f'    state.verify("{stem}B")\n'} if self.two_files else {})

    @property
    def marks(self) -> frozenset[str]:
        return frozenset(self.lines)

    def stages(self, files: Files) -> list[Files]:
        """The files after each of its commits."""
        first, *rest = self.lines.values()
        stages = [dict(with_line(files, self.path, self.part, first))]
        if self.kind == "clash":
            text = re.sub(r"limit = \d+", f"limit = {100 + self.number}", stages[0]["src/a.py"], count=1)
            stages[0]["src/a.py"] = text
        stages += [dict(with_line(stages[0], "src/b.py", self._own_part(self.number), line)) for line in rest]
        if self.test:
            test = f'def test_case_{self.number}(state):\n    assert state.guards("{self.test}")\n'
            stages.append(stages[-1] | {self.test_path: test})
        return list(stages)

    @staticmethod
    def _own_part(number: int) -> int:
        return 1 + number % (_PARTS - 1)


def first_files(settings: Move) -> Files:
    def module(name: str) -> str:
        functions = (
            f'def part_{name}{n}(state):\n    state.open("{name}{n}")\n    state.load("{name}{n}")\n'
            f'    limit = {n}\n    state.flush("{name}{n}")\n    return state.close("{name}{n}", limit)\n'
            for n in range(_PARTS)
        )
        return "\n".join([f'"""Module {name}."""\n', *functions])

    calls = ("open", "lock", "load", "sort", "flush", "store", "unlock", "close")
    body = "".join(f"    state.{call}(state.pending_items)\n" for call in calls)
    submodule = {
        ".gitmodules": '[submodule "vendor"]\n\tpath = vendor\n\turl = ../missing.git\n',
        "vendor": SUBMODULE + "1" * 40,
    }
    return {
        ".gitignore": "/out/\n",
        POLICY: dump_policy(policy(settings)),
        TEST_SCRIPT: '. "$SIMULATION_TOOLS/step.sh" test\n',
        "gen/target.txt": "main\n",
        "src/a.py": module("a"),
        "src/b.py": module("b"),
        TWINS: f"def part_c0(state):\n{body}\ndef part_c1(state):\n{body}",
        "tools/build.cfg": "jobs = 1\n\nlevel = 1\n",
        **version_file("1.0.0"),
        **(submodule if settings["submodule"] else {}),
    }


def version_file(version: str) -> Files:
    return {"version.py": f'__version__ = "{version}"\n'}


def version_of(files: Files) -> str:
    return files["version.py"].split('"')[1]


def policy(settings: Move) -> dict[str, Any]:
    """What the options of a sequence's first move, `policy`, stand for."""
    steps = _STEPS[settings["steps"]]
    pull_request: dict[str, object] = {
        **({"auto_merge": "squash"} if settings["auto_merge"] else {}),
        **({"require": [steps[-1]["name"]]} if settings["require"] and steps else {}),
        **({"on_conflict": "draft", "on_failure": "draft"} if settings["drafts"] else {}),
    }
    agent = {
        "command": '"$SIMULATION_PYTHON" -S "$SIMULATION_TOOLS/agent.py"',
        "secrets": ["AGENT_KEY"],
        "attempts": 1,
    }
    generator = {"name": "target", "run": '. "$SIMULATION_TOOLS/generate.sh"', "outputs": "gen/"}
    rules = {"paths": [{"match": "tools/", "rule": "sync"}]} if settings["sync"] else {}
    optional = {
        "verify": steps,
        "pull_request": pull_request,
        "resolve": settings["no_inference"] and {"infer": False},
        "repair": settings["agent"] and agent,
        "generate": settings["generator"] and [generator],
        "support_window": settings["window"] and 2,
        "verified_commits": bool(settings["signed"]),
    }
    return {
        "schema": 1,
        "sandbox": False,  # The steps report to the oracle through files.
        "branches": {name: {"lines": {"lib": name[:3]}, **rules} for name in BRANCHES},
        "components": {"lib": {"files": {"path": "version.py", "pattern": '__version__ = "{version}"'}}},
        **{key: value for key, value in optional.items() if value},
    }


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def dump_policy(value: object) -> str:
    return str(yaml.dump(value, Dumper=_Dumper, sort_keys=False))


@functools.lru_cache(maxsize=256)
def load_policy(text: str) -> Any:
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
