"""The interpreter's settings, where its defaults cost time or memory."""

import atexit
import ctypes
import gc
import sys

# New objects between collections. At Python's 700, looking through those that are still alive
# takes a fifth of the time. Conversations leave next to no cycles to collect, and pages do.
WHILE_PLAYING, WHILE_SERVING = 500_000, 50_000
SECONDS_BETWEEN_THREADS = 0.001
M_ARENA_MAX = -8  # a setting of glibc's


def exit_quickly() -> None:
    """Python would spend 0.4 s at the end looking for cycles in what the system frees anyway."""
    atexit.register(gc.freeze)


def tune_interpreter(new_objects: int) -> None:
    """For a process that holds thousands of conversations or sockets.

    Call it once the imports are done, so that what they made is never looked through again.
    """
    gc.freeze()
    gc.set_threshold(new_objects)
    # A thread that talks to the database waits this long for a busy loop, after each statement.
    sys.setswitchinterval(SECONDS_BETWEEN_THREADS)
    # Or what one thread has freed is kept from the thread that plays the next run.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)
