"""How the long-running processes use cores and memory. Call it before numpy is loaded."""

import gc
import os


def tune_process() -> None:
    # Requests and jobs run side by side, so each keeps to one core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Loading modules and reading records make many objects and few cycles, and by default every 700 start a collection.
    gc.set_threshold(50_000)
    # For the workers that this process starts: glibc would give each thread a heap that no other can reuse.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
