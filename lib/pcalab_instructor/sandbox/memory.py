"""Making a process cheaper to fork. A child copies each page of memory that it writes to."""

import ctypes

RUN, MOST = 15_000, 2**21  # bytes, in blocks of one size


def fill_gaps() -> None:
    """Use up the free blocks between old objects, so that a child's new objects lie together.

    The gaps of one size are used up when the blocks start to come side by side.
    """
    for name, largest in [("PyObject_Malloc", 512), ("PyMem_RawMalloc", 1_024)]:
        allocate = ctypes.pythonapi[name]
        allocate.argtypes, allocate.restype = [ctypes.c_size_t], ctypes.c_size_t
        for size in range(largest, 0, -16):
            last = run = 0
            for _ in range(MOST // size):
                block = allocate(size)
                last, run = block, run + size if 0 < block - last <= size + 16 else 0
                if run >= RUN:
                    break
