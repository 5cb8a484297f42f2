"""Backports a pull request on a real Gitea and, at a terminal, leaves the server up to be looked at.

Run it with `tools/dev demo gitea`.
"""

import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from demo import RELEASE, SAMPLE, heading, merge_a_fix, quote

from support import Backhaul
from support.gitea import Gitea, find_gitea


def main(binary: Path, folder: Path) -> int:
    if not (program := find_gitea()):
        sys.exit("There is no Gitea. Put micromamba or gitea on PATH, or set GITEA to the program.")
    heading("Starting Gitea on this machine")
    with (
        Gitea(program, folder / "gitea") as gitea,
        contextlib.closing(Backhaul(binary, folder, gitea)) as backhaul,
    ):
        project = gitea.create_project("widget", private=False)
        fix = merge_a_fix(project, shutil.copytree(SAMPLE, folder / "sample"))
        quote(f"main is on SDK 2 and {RELEASE} on SDK 1; errors.json is generated.")
        heading(f'#{fix.number} "{fix.title}" is merged and labelled to-be-backported')
        quote(f"$ backhaul pick {fix.number}")
        clone = project.clone("--depth=1")
        run = backhaul(clone, "pick", fix.number, json=False, code=None, token=gitea.tokens["robot"])
        quote(run.err + run.out)
        if run.code != 0:
            return run.code
        [backport] = project.open_pulls(RELEASE)
        heading("Open these in a browser")
        quote(f"The backport:  {project.html_url}/pulls/{backport.number}")
        quote(f"The original:  {project.html_url}/pulls/{fix.number}")
        quote(f"To merge it, sign in as maintainer with the password {gitea.password}")
        if not sys.stdin.isatty():
            quote("This is not a terminal, so Gitea stops now.")
            return 0
        with contextlib.suppress(EOFError, KeyboardInterrupt):
            input("\nPress Enter to stop Gitea and delete its files. ")
        return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="backhaul-demo-") as scratch:
        sys.exit(main(Path(sys.argv[1]).resolve(), Path(scratch)))
