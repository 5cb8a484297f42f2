"""Compiles minicuda/_runtime.c against the toolkit in CUDA_HOME, for the Python that runs this."""

import os
import subprocess
import sys
import sysconfig

toolkit = os.environ["CUDA_HOME"]
command = [
    *("cc", "-shared", "-fPIC", "-Wall", "-Werror", "minicuda/_runtime.c"),
    *("-o", f"minicuda/_runtime{sysconfig.get_config_var('EXT_SUFFIX')}"),
    *("-isystem", sysconfig.get_path("include"), f"-I{toolkit}/include"),
    *(f"-L{toolkit}/lib64", f"-L{toolkit}/lib", "-lcudart"),
]
sys.exit(subprocess.call(command))
