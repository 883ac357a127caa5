#!/usr/bin/python3
"""PyOpenCL's arrays: arithmetic, reductions, a scan, a sort and random numbers."""

import sys
from importlib import import_module

REPEATS = 5


def main() -> None:
    """Write the results of the last repeat to standard output, as floats."""
    # By name, so that the file can be checked where the packages are not installed.
    numpy = import_module("numpy")
    opencl = import_module("pyopencl")
    algorithms = import_module("pyopencl.algorithm")
    arrays = import_module("pyopencl.array")
    maths = import_module("pyopencl.clmath")
    randoms = import_module("pyopencl.clrandom")

    context = opencl.Context(opencl.get_platforms()[0].get_devices()[:1])
    queue = opencl.CommandQueue(context)
    seeded = numpy.random.default_rng(1)
    reals = arrays.to_device(queue, seeded.random(1 << 21, dtype="float32"))
    keys = arrays.to_device(queue, seeded.integers(0, 1 << 12, 1 << 18, dtype="int32"))
    sort = algorithms.RadixSort(context, "int *keys", "keys[i]", ["keys"])
    generator = randoms.PhiloxGenerator(context, seed=1)
    for _ in range(REPEATS):
        results = [
            maths.exp(reals) * reals + reals,
            arrays.dot(reals, reals),
            arrays.max(reals),
            arrays.cumsum(keys),
            sort(keys, key_bits=12)[0][0],
            generator.uniform(queue, 1 << 20, "float32"),
        ]
    for result in results:
        sys.stdout.buffer.write(result.get().astype("float32").tobytes())


if __name__ == "__main__":
    main()
