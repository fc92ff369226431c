"""Pipes, closed streams and terminals, through a real shell."""

import json
import os
import shlex
import shutil
import subprocess

import pytest
from support import COMMAND, long_chat, save, user

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash and a terminal")


@pytest.fixture
def shell(tmp_path):
    save(tmp_path / "chat.json", [*long_chat(14), user("Why is \x1b[2J\x9b31m red?")])

    def run_line(line, stdout=subprocess.PIPE):
        script = f'compact() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
        return subprocess.run(["bash", "-c", script], cwd=tmp_path, stdout=stdout, stderr=subprocess.PIPE, timeout=60)

    return run_line


@pytest.mark.parametrize(
    "line", ["compact <(cat chat.json)", "compact /dev/stdin < chat.json", "mkfifo p; cat chat.json > p & compact p"]
)
def test_a_pipe_with_a_name_acts_as_standard_input(shell, line):
    done = shell(line)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)[0]["content"].startswith("# Chat Summary") and b"/dev/" not in done.stdout


def test_several_pipes_go_to_a_folder(shell, tmp_path):
    assert shell("compact <(cat chat.json) <(sed s/red/blue/ chat.json) -o out").returncode == 0
    assert len(list(tmp_path.glob("out/chat_*.json"))) == 2


def test_a_closed_standard_output_fails_only_a_chat_that_would_go_there(shell, tmp_path):
    assert shell("compact chat.json >&-").returncode == 0 and len(list(tmp_path.glob("chat_*"))) == 1
    done = shell("compact chat.json -o - >&-")
    assert (done.returncode, done.stderr) == (1, b"compact: standard output is closed; add -o FILE\n")


def test_a_closed_standard_error_leaves_the_result_clean(shell):
    assert json.loads(shell("compact chat.json -o - 2>&- <&-").stdout)


@pytest.mark.parametrize("options", ["", "--to markdown"])
def test_a_terminal_is_shown_escape_codes_as_text(shell, options):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb", buffering=0) as output:
        assert shell(f"compact chat.json -o - --ratio 0.3 {options}", stdout=output).returncode == 0
        text = b""
        while b"red?" not in text:
            text += shown.read(4096)
    assert b"Why is \\u001b[2J\\u009b31m red?" in text
