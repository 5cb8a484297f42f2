"""A few functions of the CUDA runtime, as `runtime`, and one kernel launched with them."""

import ctypes
import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

runtime = importlib.import_module("minicuda._runtime")

THREADS = 256


@contextmanager
def on_device(values: "ctypes.Array[ctypes.c_float]") -> Iterator[int]:
    """A copy of the values in the GPU's memory, which is copied back at the end."""
    host, size = ctypes.addressof(values), ctypes.sizeof(values)
    device = runtime.cudaMalloc(size)
    try:
        runtime.cudaMemcpy(device, host, size, runtime.cudaMemcpyDefault)
        yield device
        runtime.cudaMemcpy(host, device, size, runtime.cudaMemcpyDefault)
    finally:
        runtime.cudaFree(device)


def launch(name: str, threads: int, *arguments: ctypes.c_uint | ctypes.c_float | ctypes.c_void_p) -> None:
    """Runs the kernel of the PTX file of that name, and waits for it."""
    code = ctypes.create_string_buffer(Path(__file__).with_name(f"{name}.ptx").read_bytes())
    symbol = ctypes.create_string_buffer(name.encode())
    pointers = (ctypes.c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    library = runtime.cudaLibraryLoadData(ctypes.addressof(code), 0, 0, 0, 0, 0, 0)
    try:
        kernel = runtime.cudaLibraryGetKernel(library, ctypes.addressof(symbol))
        blocks = (threads + THREADS - 1) // THREADS
        runtime.cudaLaunchKernel(kernel, blocks, THREADS, ctypes.addressof(pointers), 0, 0)
        runtime.cudaDeviceSynchronize()
    finally:
        runtime.cudaLibraryUnload(library)


def saxpy(a: float, x: Sequence[float], y: Sequence[float]) -> list[float]:
    """a * x + y, computed on the GPU."""
    vector = ctypes.c_float * len(x)
    result = vector(*y)
    with on_device(vector(*x)) as device_x, on_device(result) as device_y:
        vectors = ctypes.c_void_p(device_x), ctypes.c_void_p(device_y)
        launch("saxpy", len(x), ctypes.c_uint(len(x)), ctypes.c_float(a), *vectors)
    return list(result)
