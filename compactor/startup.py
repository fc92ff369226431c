"""Settings for a process that is all ours: the command's, or a worker's. The Python API leaves its host alone."""

import gc
import os
import signal
import sys

# Chats make many small objects and hardly any cycles, so the default of 700 wastes time.
OBJECTS_BETWEEN_COLLECTIONS = 200_000
# For an app that we start. We and a model's library set variables that are not meant for it.
USERS_ENVIRONMENT = dict(os.environ)


def prepare_process() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # Our arrays are small, and NumPy's threads would only take the other workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # An exit, unlike the default, removes temporary files and stops workers on its way.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def prepare_exit() -> None:
    """Taking every object apart at exit would cost as much as a small chat does, so a frozen cycle holds them all."""
    everything = gc.get_objects()
    everything.append(everything)
    gc.freeze()
