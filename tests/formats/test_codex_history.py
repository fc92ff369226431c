"""Codex forks and rewinds, whose earlier turns are in another rollout."""

import os
from pathlib import Path

from app_files import response_message, rollout, write_file
from support import read_back, run

BASE, FORK, REWIND = (f"0000000{digit}-aaaa-7aaa-8aaa-aaaaaaaaaaaa" for digit in "123")


def saved(folder, name, *turns, base=None, start=0):
    items = [response_message(role, f"{turn} {role}") for turn in turns for role in ("user", "assistant")]
    lines = rollout(*items, cwd=str(Path.cwd()))
    if base:
        lines[0]["payload"]["history_base"] = {"thread_id": base, "end_ordinal_exclusive": start}
    numbered = [{**line, "ordinal": number} for number, line in enumerate(lines, start)]
    return write_file(folder, f"rollout-2026-03-04T10-00-00-{name}.jsonl", numbered)


def turns_of(*arguments):
    result = run(*arguments, "--to", "openai", "--strip-only").path
    return [message.text.removesuffix(" user") for message in read_back(result)[1].messages[::2]]


def test_a_fork_is_read_with_each_base_up_to_where_it_left(tmp_path):
    saved(tmp_path / "archived_sessions", BASE, "first", "abandoned")
    saved(tmp_path / "sessions/2026/03/04", FORK, "second", "undone", base=BASE, start=3)
    last = saved(tmp_path / "sessions/2026/03/05", f"{FORK}_{REWIND}", "third", base=FORK, start=6)
    assert turns_of(last) == ["first", "second", "third"]


def test_the_latest_session_has_no_undone_turn_even_if_its_old_file_is_newer():
    folder = Path.home() / ".codex/sessions"
    saved(folder, BASE, "first", "undone")
    os.utime(saved(folder, f"{BASE}_{REWIND}", base=BASE, start=3), (1e9, 1e9))
    assert turns_of("--latest") == ["first"]


def test_a_missing_base_is_named_in_the_report_and_the_result(tmp_path):
    report = run(saved(tmp_path, FORK, "second", base=BASE, start=3), "--to", "openai", "--json").report
    assert BASE in report["notes"][0]
    assert BASE in read_back(Path(report["output"]))[1].system[0]


def test_bases_that_form_a_loop_end(tmp_path):
    saved(tmp_path, BASE, "first", base=FORK)
    assert turns_of(saved(tmp_path, FORK, "second", base=BASE, start=3)) == ["first", "second"]
