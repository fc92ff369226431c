"""Hand the terminal over to an app. No shell is involved."""

import os
import signal
import subprocess
import sys

from compactor.errors import CompactError, os_cause
from compactor.files.resuming import find_program
from compactor.formats.resume import Resume, starting_folder
from compactor.startup import USERS_ENVIRONMENT


def launch(resume: Resume) -> int:
    """The app takes this process's place. Only on Windows does this return, with the app's exit code."""
    name, folder = resume.command[0], starting_folder(resume.folder).absolute()
    command = [find_program(name), *resume.command[1:]]
    # Some apps trust this variable over their real folder.
    environment = USERS_ENVIRONMENT | {"PWD": str(folder)}
    try:
        if resume.before:
            before = [find_program(resume.before[0]), *resume.before[1:]]
            # What it prints is no result.
            if code := subprocess.call(before, cwd=folder, env=environment, stdout=sys.stderr):
                raise CompactError(f"{' '.join(resume.before[:2])} failed with exit code {code}")
        sys.stdout.flush()
        sys.stderr.flush()
        if sys.platform == "win32":
            # Ctrl-C is meant for the app.
            signal.signal(signal.SIGINT, lambda *_: None)
            return subprocess.call(command, cwd=folder, env=environment)
        # Python ignores this signal, and the app would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.chdir(folder)
        os.execve(command[0], command, environment)
    except OSError as error:
        raise CompactError(f"cannot start {name}: {os_cause(error)}") from error
