import ctypes
import unittest

from minicuda import on_device, runtime, saxpy


class Gpu(unittest.TestCase):
    def test_the_runtime_is_the_one_generated_for(self):
        self.assertEqual(runtime.cudaRuntimeGetVersion(), runtime.GENERATED_FOR)

    def test_memory_holds_what_was_copied_to_it(self):
        values = (ctypes.c_float * 3)(1, 2, 3)
        with on_device(values):
            values[:] = [0, 0, 0]
        self.assertEqual(list(values), [1, 2, 3])

    def test_an_error_is_raised(self):
        with self.assertRaisesRegex(RuntimeError, "cudaErrorMemoryAllocation"):
            runtime.cudaMalloc(1 << 50)

    def test_saxpy(self):
        count = 1000  # Not a multiple of the block size.
        for i, value in enumerate(saxpy(3, range(count), [7] * count)):
            self.assertEqual(value, 3 * i + 7, f"element {i}")
