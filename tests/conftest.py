import compileall
import gc
import os
import shutil
import signal
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, SAMPLES

from compactor.startup import OBJECTS_BETWEEN_COLLECTIONS

PREFIXES = ("COMPACT_", "PI_CODING_AGENT_", "OPENCLAW_", "COPILOT_", "QWEN_")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    # Where Python is told to write no bytecode, each run of the command would compile the package again.
    compileall.compile_dir(ROOT / "compactor", quiet=1)
    # And each worker would rewrite the asserts of every test again.
    sys.dont_write_bytecode = False
    # With litellm imported, a full collection takes half a second.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    """Apart from pytest's folders, which it lists to number each new one."""
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def own_environment(homes, monkeypatch):
    """No test sees the developer's keys, defaults or home folder."""
    for name in list(os.environ):
        if name.startswith(PREFIXES) or name.endswith(("_API_KEY", "_AUTH_TOKEN", "_API_BASE", "_BASE_URL")):
            monkeypatch.delenv(name)
    for name in ("XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    home = tempfile.mkdtemp(dir=homes)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, home)


@pytest.fixture
def samples(tmp_path):
    """A folder with a copy of each sample chat."""
    ignored = shutil.ignore_patterns("*.md", "*_" + "[0-9a-f]" * 5 + ".*")
    return shutil.copytree(SAMPLES, tmp_path / "chats", ignore=ignored)
