"""backhaul's own repository on the stand-in, as the action and the reusable workflow expect to find it.

    home = Home(github, backhaul.binary)    # someone/backhaul, released at its tip
    home.project.commit("main", {"src/file": "changed"})
    home.release("#!/bin/sh\\nexit 1\\n")     # replaces the released binary
    home.assets.clear()

Both the release and a build from source give a script that runs the binary under test.
"""

import hashlib
import io
import platform
import re
import shlex
import tarfile
from pathlib import Path

from .backhaul import ROOT
from .github import GitHub
from .repository import executable
from .wire import Request, Response

[VERSION] = re.findall(r"project\(backhaul VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())
PACKAGE = f"backhaul-{VERSION}-linux-{platform.machine()}"
REUSABLE_WORKFLOW = ".github/workflows/backport.yml"


class Home:
    def __init__(self, github: GitHub, binary: Path) -> None:
        self.project = github.create_project("someone/backhaul")
        self.project.private = False
        self.assets: dict[str, bytes] = {}
        launcher = f'#!/bin/sh\nexec {shlex.quote(str(binary))} "$@"\n'
        copied = ("action.yml", "CMakeLists.txt", "CMakePresets.json", REUSABLE_WORKFLOW)
        hashed = ("cmake", "examples/workflows", "policy", "src", "tools/backhaul")
        scripts = {
            f"tools/action/{path.name}": path.read_text() for path in (ROOT / "tools/action").iterdir()
        }
        scripts["tools/dev"] = "#!/bin/sh\necho compiling && mkdir -p build && cp launcher build/backhaul\n"
        scripts["launcher"] = launcher
        self.project.commit(
            "main",
            {
                **{name: (ROOT / name).read_text() for name in copied},
                **{f"{folder}/file": "" for folder in hashed},
                **{name: executable(script) for name, script in scripts.items()},
            },
        )
        self.project.git("tag", "--annotate", "--message=Release", f"v{VERSION}", "main")
        self.project.git("tag", "v0", "main")
        self.release(launcher)
        github.inject(self._serve, "GET", f"^/someone/backhaul/releases/download/v{VERSION}/", times=None)

    def release(self, script: str) -> None:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            member = tarfile.TarInfo(f"{PACKAGE}/bin/backhaul")
            member.size, member.mode = len(script), 0o755
            archive.addfile(member, io.BytesIO(script.encode()))
        sums = f"{hashlib.sha256(packed.getvalue()).hexdigest()}  {PACKAGE}.tar.gz\n"
        self.assets = {f"{PACKAGE}.tar.gz": packed.getvalue(), "SHA256SUMS": sums.encode()}

    def _serve(self, request: Request, _proceed: object) -> Response:
        asset = self.assets.get(request.path.rpartition("/")[2])
        return Response(200, asset) if asset else Response(404)
