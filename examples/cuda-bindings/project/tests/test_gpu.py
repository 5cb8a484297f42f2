import ctypes

import pytest
from minicuda import on_device, runtime, saxpy


def test_the_runtime_is_the_one_generated_for():
    assert runtime.cudaRuntimeGetVersion() == runtime.GENERATED_FOR


def test_memory_holds_what_was_copied_to_it():
    values = (ctypes.c_float * 3)(1, 2, 3)
    with on_device(values):
        values[:] = [0, 0, 0]
    assert list(values) == [1, 2, 3]


def test_an_error_is_raised():
    with pytest.raises(RuntimeError, match="cudaErrorMemoryAllocation"):
        runtime.cudaMalloc(1 << 50)


def test_saxpy():
    count = 1000  # Not a multiple of the block size.
    assert saxpy(3, range(count), [7] * count) == [3 * i + 7 for i in range(count)]
