"""A program on a terminal of its own, to be watched and typed to as a person would. Not for Windows."""

import os
import re
import select
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

PATIENCE = 60
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\))")
# Some apps wait to be told where the cursor is, and what kind of terminal this is.
_ANSWERS = {b"\x1b[6n": b"\x1b[1;1R", b"\x1b[c": b"\x1b[?62c"}


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._output = b""

    @property
    def text(self):
        return _ESCAPE.sub("", self._output.decode(errors="replace"))

    def shows(self, words):
        """Apps move the cursor in place of writing spaces, so spaces do not count."""
        return "".join(words.split()) in "".join(self.text.split())

    def wait_until(self, is_done):
        deadline = time.monotonic() + PATIENCE
        while not is_done():
            assert time.monotonic() < deadline, self.text[-3000:]
            self.watch(0.2)

    def watch(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self._descriptor], [], [], left)[0]:
                self._read()

    def enter(self, line):
        # Keys that come too soon are dropped, and a line with its Enter is taken for a paste.
        for keys in (line, "\r"):
            self.watch(1.5)
            os.write(self._descriptor, keys.encode())

    def _read(self):
        try:
            data = os.read(self._descriptor, 65536)
        except OSError:
            raise AssertionError(f"the program has ended: {self.text[-3000:]}") from None
        self._output += data
        for question, answer in _ANSWERS.items():
            os.write(self._descriptor, answer * data.count(question))


@contextmanager
def open_terminal(command, **options):
    import termios

    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (50, 160))
    process = subprocess.Popen(list(map(str, command)), preexec_fn=lambda: os.login_tty(theirs), **options)
    os.close(theirs)
    try:
        yield Terminal(ours)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(ours)
