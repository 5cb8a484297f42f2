"""Installs a package of backhaul and does a backport with it, over HTTP on loopback.

    python3 tools/package/check.py build/packages/*.deb build/packages/*.tar.gz
    python3 tools/package/check.py --root DIR PACKAGE...
    python3 tools/package/check.py PREFIX/bin/backhaul

It needs Python 3.11 and git, and no network. Without --root it tests this system without changing it.
With --root it needs bubblewrap, and runs backhaul in that Debian root; the GitHub stand-in stays outside, so
the root holds nothing that a user's system might lack.
"""

import argparse
import contextlib
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))

from support import Backhaul, GitHub
from support.samples import start, text


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def entering(root: Path | None, *shared: Path) -> list[str]:
    """The start of a command that runs in `root`, and sees these files and folders of this system."""
    if not root:
        return []
    binds = [word for path in shared for word in ("--bind", str(path), str(path))]
    return ["bwrap", "--bind", str(root), "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", *binds]


@contextlib.contextmanager
def installed(package: Path, root: Path | None, folder: Path) -> Iterator[Path]:
    """Gives the path of the binary."""
    if package.name.endswith(".tar.gz"):
        run("tar", "--extract", "--file", package, "--directory", folder, "--strip-components=1")
        yield folder / "bin/backhaul"
    elif package.suffix != ".deb":
        yield package
    elif root:
        try:
            run(*entering(root, package), "dpkg", "--install", package)
            yield Path("/usr/bin/backhaul")
        finally:
            run(*entering(root), "dpkg", "--purge", "backhaul")
    else:
        run("apt-get", "install", "--simulate", package)  # Fails if a dependency cannot be met.
        run("dpkg-deb", "--extract", package, folder)
        yield folder / "usr/bin/backhaul"


def backport_with(binary: Path, folder: Path) -> None:
    with (
        GitHub(folder / "github") as github,
        contextlib.closing(Backhaul(binary, folder, github)) as backhaul,
    ):
        project = github.create_project()
        start(project, policy={"verify": ["grep fixed a.txt"]})
        fix = project.merged_pull({"a.txt": text({3: "fixed"})}, labels=["backport rel"])

        # Resolve every symbol now, also in the code that plain HTTP does not reach.
        run = backhaul(project.clone("--depth=1"), "pick", fix.number, env={"LD_BIND_NOW": 1})

        [backport] = project.open_pulls("rel")
        assert project.read(backport.head, "a.txt") == text({3: "fixed"}), run
        assert [step["status"] for step in run.result["steps"]] == ["passed"], run


def check(package: Path, root: Path | None) -> None:
    if package.suffix == ".deb":  # Without it, steps are deferred wherever Python has another CUDA's wheels.
        assert "bubblewrap" in run("dpkg-deb", "--field", package, "Depends"), "it must bring bubblewrap"
    with tempfile.TemporaryDirectory(prefix="backhaul-package-") as scratch:
        folder = Path(scratch).resolve()
        (folder / "installed").mkdir()
        with installed(package, root, folder / "installed") as binary:
            launcher = folder / "launcher"
            launcher.write_text(
                f'#!/bin/sh\nexec {shlex.join([*entering(root, folder), str(binary)])} "$@"\n'
            )
            launcher.chmod(0o755)
            backport_with(launcher, folder)
    system = run(*entering(root), "sh", "-c", '. /etc/os-release && echo "$PRETTY_NAME"').strip()
    print(f"{package.name} made a backport on {system}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--root", type=Path, help="a folder that debootstrap made")
    parser.add_argument("packages", nargs="+", type=Path)
    arguments = parser.parse_args()
    for package in arguments.packages:
        check(package.resolve(), arguments.root)


if __name__ == "__main__":
    main()
