"""`compact` and `compact_file`."""

import asyncio
import copy
import json
import subprocess
import sys

import pytest
from support import SAMPLES, assistant, long_chat, run, size, user

import compactor
from compactor import CompactError, NotAChatError, UsageError, compact, compact_file


@pytest.mark.parametrize("name", ["billing.json", "viagem.json"])
def test_messages_are_compacted_silently_and_left_unchanged(name, capsys):
    messages = json.loads((SAMPLES / name).read_bytes())["messages"]
    before = copy.deepcopy(messages)
    result = compact(messages)
    assert 0.3 <= result.tokens.result / result.tokens.filtered <= 0.4 and size(result.messages) == result.tokens.result
    assert result.summary == next(message["content"] for message in result.messages if message["role"] == "user")
    result.messages[0]["content"] = "changed"
    assert messages == before and capsys.readouterr() == ("", "")


def test_anthropic_roles_alternate():
    roles = [message["role"] for message in compact(long_chat(), format="anthropic").messages]
    assert len(roles) > 2 and roles == ["user", "assistant"] * (len(roles) // 2)


@pytest.mark.parametrize(
    ("messages", "options"), [([], {}), ([user("hi"), assistant("hello")], {}), (long_chat(), {"if_over": "70%"})]
)
def test_a_skipped_chat_comes_back_as_it_was(messages, options):
    result = compact(messages, **options)
    assert result.messages == messages and result.summary is None and result.skipped


def test_an_sdk_message_object_is_read():
    from pydantic import BaseModel

    class Reply(BaseModel):
        role: str = "assistant"
        content: str

    result = compact([*long_chat(), user("Ready?"), Reply(content="Ready.")])
    assert result.messages[-1] == assistant("Ready.")


def test_a_file_gets_the_result_that_the_command_gives(samples):
    outcome = compact_file(samples / "billing.json", ratio="25%", pin="Be brief.")
    report = run(samples / "billing.json", "--ratio", "0.25", "--pin", "Be brief.", "--json").report
    assert (outcome.status, report["status"], report["output"]) == ("written", "up-to-date", str(outcome.output))


def test_both_work_inside_a_running_event_loop(samples):
    async def both():
        return compact(long_chat()).summary, compact_file(samples / "billing.json").status

    summary, status = asyncio.run(both())
    assert "# Chat Summary" in summary and status == "written"


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: compact("chat.json"), UsageError),
        (lambda: compact([1, 2]), NotAChatError),
        (lambda: compact(long_chat(), ratio=4), ValueError),
        (lambda: compact(long_chat(), ration=0.2), TypeError),
        (lambda: compact(long_chat(), keep_last=20, max_tokens=50), CompactError),
        (lambda: compact_file(SAMPLES / "missing.json"), CompactError),
        (lambda: compact_file(SAMPLES), UsageError),
    ],
)
def test_failures_raise(call, error):
    with pytest.raises(error):
        call()


def test_nothing_heavy_is_imported_until_it_is_needed():
    script = (
        "import sys, compactor\n"
        "assert not {'compactor.pipeline', 'tiktoken'} & set(sys.modules)\n"
        f"assert compactor.compact({long_chat(10)!r}).summary\n"
        "compactor.RollingMemory().add('user', 'hi')\n"
        "assert not {'typer', 'rich', 'litellm'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-X", "utf8", "-"], input=script.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr
    assert all(hasattr(compactor, name) for name in compactor.__all__)
