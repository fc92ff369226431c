"""Logs with two records on a line, or with torn lines."""

import json

import pytest
from support import assistant, long_chat, run, user

from compactor.errors import CompactError
from compactor.formats import load

RECORDS = [user("One }{ two."), assistant("Three."), user("Four."), assistant("Five.")]
A, B, C, D = map(json.dumps, RECORDS)


@pytest.mark.parametrize("log", [f"{A}\n{B}{C}\n{D}", f"{A}{B}\n{C} {D}\n", A + B + C + D])
def test_records_that_share_a_line_are_all_read(log):
    document = load(log.encode())
    assert (document.records, document.warnings) == ([RECORDS], ())


def test_chats_that_share_a_line_are_two_chats():
    line = json.dumps({"messages": RECORDS})
    assert load(f"{line}\n{line}{line}\n".encode()).count() == 3


@pytest.mark.parametrize("seam", ["\n", ""])
def test_a_torn_line_is_passed_over_and_what_follows_it_is_read(seam):
    for end in range(len('{"role"'), len(B)):
        document = load(f"{A}\n{B[:end]}{seam}{C}\n{D}\n".encode())
        assert document.records == [[RECORDS[0], *RECORDS[2:]]]
        assert document.warnings == ("line 2 is half written and was left out",)


def test_the_report_counts_torn_lines(tmp_path):
    lines = [json.dumps(message) for message in long_chat()]
    lines[3], lines[9] = lines[3][:30], "\0" * 40
    (path := tmp_path / "log.jsonl").write_text("\n".join(lines))
    assert "2 half-written lines were left out; the first is line 4" in run(path, "--json").report["notes"]


def test_a_line_that_was_edited_wrongly_is_named():
    with pytest.raises(CompactError, match="line 2 is malformed"):
        load(f"{A}\n{B},\n{C}".encode())
