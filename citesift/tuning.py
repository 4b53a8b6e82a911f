"""How the long-running processes use cores and memory. Call it before numpy is loaded."""

import ctypes
import gc
import os
import sys

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def tune_process() -> None:
    # Requests and jobs run side by side, so each keeps to one core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading modules and reading records make many objects and few cycles, and by default every 700 start a collection.
    gc.set_threshold(50_000)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # Left alone, glibc gives each thread a heap that no other can reuse, and keeps freed arrays of up to 32 MB.
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 4 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
