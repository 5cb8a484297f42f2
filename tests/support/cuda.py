"""Stand-ins for a CUDA Toolkit, NVIDIA's driver and a conda installer.

Tests give toolkits versions in the nineties, so that a real one on the machine never matches.
"""

import shutil
import subprocess
from pathlib import Path

_DRIVER = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static const struct { const char *name; int capability; } all[] = {DEVICES {0}};
static int visible[8], count;

/* As in NVIDIA's driver, a selection ends at its first invalid entry. Device N has the UUID GPU-N. */
int cuInit(unsigned flags) {
  const int total = sizeof all / sizeof *all - 1;
  const char *selection = getenv("CUDA_VISIBLE_DEVICES");
  count = 0;
  for (char *word = strtok(strdup(selection ? selection : "0,1,2,3"), ","); word; word = strtok(NULL, ",")) {
    int index;
    if (!(sscanf(word, "GPU-%d", &index) || sscanf(word, "%d", &index)) || index < 0 || index >= total) break;
    visible[count++] = index;
  }
  puts("a driver may print anything");
  if (STATUS < 0) abort();
  return STATUS ? STATUS : count ? 0 : 100;
}
int cuDriverGetVersion(int *version) { *version = SUPPORTS; return 0; }
int cuDeviceGetCount(int *found) { *found = count; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = visible[ordinal]; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strncpy(name, all[device].name, size); return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 75 ? all[device].capability / 10 : all[device].capability % 10;
  return attribute != 75 && attribute != 76;
}
int nvmlInit_v2(void) { return 0; }
int nvmlSystemGetDriverVersion(char *version, unsigned size) { snprintf(version, size, "999.1"); return 0; }
int nvmlShutdown(void) { return 0; }
"""

_INSTALLER = """\
#!/bin/sh
# Logs its arguments and any token beside itself. BEFORE_EXIT runs once the headers are in place.
echo "$* $GH_TOKEN" >>"$0.log"
case "$*" in *--dry-run*)
  echo '{"actions": {"LINK": [{"name": "cuda-cudart-dev", "version": "92.9.79"}]}}'
  exit ;;
esac
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2/include" && echo '#define CUDA_VERSION 92090' >"$2/include/cuda.h"
eval "$BEFORE_EXIT"
touch "$2/complete"
"""


def _script(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def _number(version: str) -> int:
    major, minor = map(int, version.split(".")[:2])
    return major * 1000 + minor * 10


def toolkit(root: Path, version: str) -> Path:
    """A toolkit whose nvcc prints its version. As in NVIDIA's images, only a header states it."""
    _script(root / "bin/nvcc", f"#!/bin/sh\necho {version}\n")
    for folder in ("include", "lib64"):
        (root / folder).mkdir()
    (root / "include/cuda.h").write_text(f"#define CUDA_VERSION {_number(version)}\n")
    return root


def driver(
    folder: Path, supports: str = "93.0", devices: dict[str, int] | None = None, status: int = 0
) -> dict[str, str]:
    """Builds driver 999.1, and returns the variables that select it. With a negative status, it crashes.

    `devices` are names with compute capabilities, such as 75 for 7.5. By default there is one `Test GPU`.
    """
    folder.mkdir(parents=True)
    rows = "".join(f'{{"{n}", {c}}},' for n, c in ({"Test GPU": 90} if devices is None else devices).items())
    defines = [f"-DSUPPORTS={_number(supports)}", f"-DDEVICES={rows}", f"-DSTATUS={status}"]
    command = ["cc", "-shared", "-fPIC", *defines, "-xc", "-", "-o", str(folder / "libcuda.so.1")]
    subprocess.run(command, input=_DRIVER, text=True, check=True)
    (folder / "libnvidia-ml.so.1").symlink_to("libcuda.so.1")
    return {"LD_LIBRARY_PATH": str(folder)}


def compat_driver(folder: Path, supports: str, release: str) -> Path:
    """The folder of a cuda-compat package, which has libcuda and no management library."""
    driver(folder, supports)
    (folder / "libnvidia-ml.so.1").unlink()
    (folder / "libcuda.so.1").rename(folder / f"libcuda.so.{release}")
    (folder / "libcuda.so.1").symlink_to(f"libcuda.so.{release}")
    return folder


def wheel(packages: Path, name: str, *files: str) -> list[Path]:
    """Installs a wheel such as `nvidia_nvvm-93.2.51` whose files, under `nvidia`, are empty. Returns them."""
    paths = [_script(packages / "nvidia" / file, "") for file in ("__init__.py", *files)]
    record = "".join(f"{path.relative_to(packages)},sha256=0,0\n" for path in paths)
    _script(packages / f"{name}.dist-info/RECORD", record)
    return paths[1:]


def cached_library(library: Path, folder: Path) -> Path:
    """Builds a library, and in `folder` an `ldconfig` that lists it and a program, returned, that needs it.

    The program's run path stands for the system's cache: the loader tries both after LD_LIBRARY_PATH.
    """
    _script(folder / "ldconfig", f"#!/bin/sh\necho '\t{library.name} (libc6,x86-64) => {library}'\n")
    program = folder / "program"
    for source, options in (
        (
            "int answer(void) { return 0; }",
            ["-shared", "-fPIC", f"-Wl,-soname,{library.name}", f"-o{library}"],
        ),
        (
            "int answer(void); int main(void) { return answer(); }",
            ["-xnone", str(library), f"-Wl,--enable-new-dtags,-rpath,{library.parent}", f"-o{program}"],
        ),
    ):
        subprocess.run(["cc", "-xc", "-", *options], input=source, text=True, check=True)
    return program


def installer(folder: Path) -> Path:
    """A `micromamba` in that folder that installs CUDA 92.9. Returns its log, one call a line."""
    log = _script(folder / "micromamba", _INSTALLER).with_suffix(".log")
    log.touch()
    return log


def copy_conda_settings(home: Path) -> None:
    """Lets a real installer use the user's mirrors and proxies from a private home folder."""
    for name in (".condarc", ".mambarc"):
        if (Path.home() / name).exists():
            shutil.copy(Path.home() / name, home)


NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
