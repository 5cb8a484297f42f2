"""Times two backports to a C project whose verify step builds with ccache in BACKHAUL_CACHE.

Run it with `tools/dev bench-warm`; docs/figures.md has the result.
"""

import argparse
import contextlib
import tempfile
import time
from pathlib import Path

from support import Backhaul, Repository

MAKEFILE = """\
CFLAGS = -O2 -g
program: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) -o $@ $^ -lm
"""
BUILD = 'CCACHE_DIR="$BACKHAUL_CACHE" make -s -j"$(nproc)" CC="ccache cc" && ./program'
FUNCTION = """
double sum_{name}(const double *values, int count, char *text) {{
  double total = 0;
  for (int i = 0; i < count; ++i) total += i % {step} ? sqrt(values[i]) : values[i] * {step};
  snprintf(text, 64, "%f", total);
  return total + (double)strlen(text);
}}
"""


def source(number: int, note: str = "") -> str:
    """About 140 lines."""
    headers = "".join(f"#include <{name}.h>\n" for name in ("math", "stdio", "stdlib", "string"))
    return (
        headers + "".join(FUNCTION.format(name=f"{number}_{step}", step=step) for step in range(2, 22)) + note
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--files", type=int, default=300)
    parser.add_argument("--no-sandbox", action="store_true")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.closing(Backhaul(options.binary.resolve(), Path(folder, "user"))) as backhaul,
    ):
        repo = Repository.create(Path(folder, "project.git"))
        sources = {f"part{number}.c": source(number) for number in range(options.files)}
        repo.commit("main", sources | {"Makefile": MAKEFILE, "main.c": "int main(void) { return 0; }\n"})
        repo.branch("1.x")
        repo.set_policy({"sandbox": not options.no_sandbox, "verify": [{"name": "build", "run": BUILD}]})
        seconds = []
        for number, name in enumerate(("first", "second")):
            fix = repo.commit("main", {f"part{number}.c": source(number, f"int fix_{number};\n")})
            began = time.perf_counter()
            result = backhaul(repo, "pick", fix, "--to", "1.x", "--local", timeout=3600).result
            seconds.append(time.perf_counter() - began)
            assert [step["status"] for step in result["steps"]] == ["passed"]
            print(f"{name} backport: {seconds[-1]:.2f} s", flush=True)
        print(f"the second is {seconds[0] / seconds[1]:.1f} times as fast")


main()
