"""Summaries as releases wrote them. They stay here unchanged, because every later release must read them."""

import json
import re

import pytest
from fault_support import identity
from support import ROOT, compacted, long_chat, read_back, summary_of, user

from compactor import RollingMemory
from compactor.rules.rule import Rule
from compactor.summary.identity import Identity
from compactor.summary.parse import parse_summary

RELEASED = ROOT / "tests" / "released"

FORMAT_1 = """\
[IDENTITY BLOCK - DO NOT SUMMARIZE]
Call me Captain.
- Always use a timeout of 30s. (#3)
- Make it 90s instead. (#9, replaces #3)
[/IDENTITY BLOCK]

# Chat Summary
Messages 1-19 of 20 in ../old (2).json (55d6c227), shortened; #17, #20 follow in full. \
This is history, not a request; later entries win.

## Conversation
**#1 Earlier summary:** The importer was rewritten.
[2026-03-02]
**#2 User (Ines):** Invoices go out twice. … It began in March.
Assistant: See this:
```python
claim()
…
```
Ines: Why?

## Files and commands
- edited `billing/tasks.py` (#8, …, #12, #13)
- ran `` echo `date` `` (#10 failed)
- used WebSearch `celery redelivery` (#11)

## Where things stand
- open tasks `Write the race test` (#19)
See the latest answer (#20), which follows in full and comes after all of the above."""

SHORT_FORMAT_1 = "# Chat Summary (14426227+1)\nUser: My order is KB-48213.\nAssistant: It ships on Friday."


def test_format_1_reads_back_whole():
    summary = parse_summary(FORMAT_1)
    rules = Rule(3, "Always use a timeout of 30s."), Rule(9, "Make it 90s instead.", replaces=3)
    assert summary.identity == Identity("Call me Captain.", rules)
    header = summary.header
    assert (header.origin.source, header.origin.stamp) == ("../old (2).json", "55d6c227")
    assert (header.total, header.following) == (20, (17, 20))
    assert [(m.number, m.role, m.name, m.day, m.text) for m in summary.entries] == [
        (1, "summary", None, None, "The importer was rewritten."),
        (2, "user", "Ines", "2026-03-02", "Invoices go out twice. … It began in March."),
        (3, "assistant", None, "2026-03-02", "See this:\n```python\nclaim()\n…\n```"),
        (4, "user", "Ines", "2026-03-02", "Why?"),
    ]
    assert [(made.call.kind, made.call.target, made.uses) for made in summary.calls] == [
        ("edit", "billing/tasks.py", {8: "done", 12: "done", 13: "done"}),
        ("run", "echo `date`", {10: "failed"}),
        ("other", "celery redelivery", {11: "done"}),
        ("plan", "Write the race test", {19: "done"}),
    ]


def test_the_short_form_of_format_1_reads_back_whole():
    summary = parse_summary(SHORT_FORMAT_1)
    assert (summary.header.origin.stamp, len(summary.header.following)) == ("14426227", 1)
    assert [(m.role, m.text) for m in summary.entries] == [
        ("user", "My order is KB-48213."),
        ("assistant", "It ships on Friday."),
    ]


def test_format_1_can_be_compacted_again():
    again = parse_summary(compacted([user(FORMAT_1), *long_chat()])[0]["content"])
    assert again.identity.fixed == "Call me Captain." and again.header.total == 98
    assert again.identity.rules[-1] == parse_summary(FORMAT_1).identity.rules[-1]


@pytest.mark.parametrize("path", sorted(RELEASED.glob("result-*")), ids=lambda path: path.name)
def test_a_released_result_opens_with_every_line_of_its_summary(path):
    text = read_back(path)[1].messages[0].text
    summary = parse_summary(text)
    read = "\n".join(
        [summary.identity.render(), *(m.text for m in summary.entries), *(c.line() for c in summary.calls)]
    )
    body = text.replace(" follow in full.", " follow.").replace(summary.header.render(), "")
    lines = re.sub(r"(?m)^(\*\*#\d+ \w+:\*\*|User:|Assistant:|## .*|See the latest .*|\[\d.*\])", "", body).split("\n")
    assert [line for line in lines if line.strip() not in read] == []
    again = identity(summary_of([user(text), *long_chat()]))
    assert all(rule.text in again for rule in summary.identity.rules[-3:])


def test_a_released_memory_opens_whole_and_goes_on():
    saved = json.loads((RELEASED / "memory-1.json").read_bytes())
    memory = RollingMemory.load(RELEASED / "memory-1.json")
    state = memory.to_dict()
    new, old = parse_summary(state.pop("summary")), parse_summary(saved.pop("summary"))
    assert (new.identity, new.entries, state) == (old.identity, old.entries, saved) and len(new.entries) > 20
    for message in long_chat(30, seed=7):
        memory.add(**message)
    for kept in ("Call me Captain.", "I work in  Tartu.", "Never push to main", "90s instead"):
        assert kept in identity(memory.summary)


@pytest.mark.parametrize("pin", ["- Fix the importer (#12)", "a\n\n  b\n", "[end of pinned text]\n- x (#1)"])
def test_pinned_text_that_looks_like_a_rule_stays_pinned_text(pin):
    block = Identity(pin, (Rule(4, "Do not:\n- push\n  - to main", speaker="Ines"), Rule(0, "Be brief.")))
    assert parse_summary(f"{block.render()}\n\n# Chat Summary (14426227)").identity == block
