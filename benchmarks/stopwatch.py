"""Run a command; print its seconds, its CPU seconds and the peak megabytes of its largest process.

A child's peak memory starts at its parent's, so each command is started from this small process. Windows gives only
the first figure.
"""

import subprocess
import sys
import time

start = time.perf_counter()
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds = time.perf_counter() - start
if sys.platform == "win32":
    print(seconds, "nan nan")
else:
    import resource

    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)
sys.exit(code)
