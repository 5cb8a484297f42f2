"""The tutorial and the README show what the binary really prints.

Each `sh` block of the tutorial is run, in one shell. A `text` block after it is its standard output.
In shown output, `...` stands for the rest of a line or, alone, for any lines. Ids and ports may differ.
"""

import re
import subprocess
import sys

import pytest

from support.backhaul import ROOT

END_OF_BLOCK = "-- end of block --\n"


def code_blocks(page: str) -> list[tuple[str, str]]:
    """The language and text of each."""
    return re.findall(r"^```(\w+)\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def is_shown_by(printed: str, shown: str) -> bool:
    def stable(text: str) -> str:
        return re.sub(r"\b[0-9a-f]{7,40}\b|(?<=127\.0\.0\.1:)\d+", "ID", text)

    lines = [
        r"(?:.*\n)*" if line == "..." else re.escape(line).replace(re.escape("..."), ".*") + r"\n"
        for line in stable(shown).splitlines()
    ]
    return re.fullmatch("".join(lines), stable(printed)) is not None


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("...\nb 0123abcde\n", True),
        ("a\nb ...\n", True),
        ("a\n", False),
        ("...\nc 0123abcde\n", False),
        ("", False),
    ],
)
def test_only_ids_and_marked_gaps_may_differ(shown, expected):
    assert is_shown_by("a\nb fedcba987\n", shown) == expected


def test_the_tutorial_prints_what_it_shows(backhaul, tmp_path):
    commands: list[str] = []
    outputs: list[str] = []
    for language, text in code_blocks("docs/tutorial.md"):
        if language == "sh":
            commands.append(text)
            outputs.append("")
        else:
            assert language == "text"
            outputs[-1] = text
    assert any("backhaul release" in block for block in commands)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/backhaul").symlink_to(backhaul.binary)
    script = "".join(f"{block}printf %s '{END_OF_BLOCK}'\n" for block in commands)

    run = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=tmp_path,
        env=backhaul.environment({"PATH": f"{tmp_path / 'bin'}:{backhaul.env['PATH']}"}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    for block, shown, printed in zip(commands, outputs, run.stdout.split(END_OF_BLOCK)[:-1], strict=True):
        assert is_shown_by(printed, shown), f"{block}\nprinted:\n{printed}\nThe tutorial shows:\n{shown}"


def test_the_readme_shows_a_run_of_the_demo(backhaul):
    [shown] = [text for language, text in code_blocks("README.md") if language == "console"]

    run = subprocess.run(
        [sys.executable, ROOT / "tools/demo/demo.py", backhaul.binary],
        env=backhaul.environment({"PYTHONPATH": ROOT / "tests", "PYTHONDONTWRITEBYTECODE": 1}),
        capture_output=True,
        text=True,
        timeout=120,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert is_shown_by(re.sub(r"(?m)^   ", "", run.stdout), f"...\n{shown}...\n"), run.stdout
