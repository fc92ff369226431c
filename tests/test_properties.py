"""What holds for any chat: the band, an untouched source, and a result in the same format."""

import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from support import compacted, long_chat, read_back, run, size

from compactor.summary.parse import parse_summary


def as_anthropic(messages):
    return json.dumps({"system": "Be brief.", "messages": messages})


def as_qodeassist(messages):
    rows = [{"role": 1 if m["role"] == "user" else 2, "content": m["content"], "id": ""} for m in messages]
    return json.dumps({"version": "0.2", "messages": rows})


def as_claude_code(messages):
    lines = (
        {"type": m["role"], "uuid": str(n), "parentUuid": str(n - 1) if n else None, "sessionId": "old", "message": m}
        for n, m in enumerate(messages)
    )
    return "\n".join(map(json.dumps, lines))


def as_lines(messages):
    return "\n".join(map(json.dumps, messages))


@st.composite
def chats(draw):
    messages = long_chat(draw(st.integers(9, 60)), draw(st.integers(0, 10_000)))
    oddities = st.text(max_size=80) | st.sampled_from(["```", "\ud83d", "<|endoftext|>", "\u2028", "**#3 User:** x"])
    for place, text in draw(st.lists(st.tuples(st.integers(0, len(messages) - 1), oddities), max_size=5)):
        messages[place]["content"] += "\n" + text
    return messages[:-1] if draw(st.booleans()) else messages


@given(chats(), st.sampled_from([0.4, 0.4, 0.3, 0.2]))
def test_the_result_lands_within_a_quarter_below_the_ratio(messages, ratio):
    new = compacted(messages, "--ratio", ratio)
    assert ratio * 0.75 <= size(new) / size(messages) <= ratio
    assert parse_summary(new[0]["content"])


@given(chats(), st.sampled_from([json.dumps, as_lines, as_anthropic, as_qodeassist, as_claude_code]))
def test_the_source_is_untouched_and_the_result_is_in_its_format(messages, write):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "chat.json")
        source.write_text(write(messages))
        result = run(source).path
        assert source.read_text() == write(messages)
        assert set(Path(folder).iterdir()) == {source, result}
        assert read_back(result)[0] == read_back(source)[0]
        assert b'"old"' not in result.read_bytes()
