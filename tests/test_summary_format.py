"""Summaries as releases wrote them. They stay here unchanged, because every later release must read them."""

from support import compacted, long_chat, user

from compactor.summary.parse import parse_summary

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
    assert summary.identity.splitlines()[::2] == ["Call me Captain.", "- Make it 90s instead. (#9, replaces #3)"]
    header = summary.header
    assert (header.origin.source, header.origin.stamp) == ("../old (2).json", "55d6c227")
    assert (header.total, header.following, summary.names) == (20, (17, 20), {"user": "Ines"})
    assert [(m.number, m.role, m.day, m.text) for m in summary.messages if m.text] == [
        (1, "summary", None, "The importer was rewritten."),
        (2, "user", "2026-03-02", "Invoices go out twice. … It began in March."),
        (2, "assistant", "2026-03-02", "See this:\n```python\nclaim()\n…\n```"),
        (2, "user", "2026-03-02", "Why?"),
    ]
    assert [(m.number, call.kind, call.target, call.failed) for m in summary.messages for call in m.calls] == [
        (8, "edit", "billing/tasks.py", False),
        (10, "run", "echo `date`", True),
        (11, "other", "celery redelivery", False),
        (12, "edit", "billing/tasks.py", False),
        (13, "edit", "billing/tasks.py", False),
        (19, "plan", "Write the race test", False),
    ]


def test_the_short_form_of_format_1_reads_back_whole():
    summary = parse_summary(SHORT_FORMAT_1)
    assert (summary.header.origin.stamp, len(summary.header.following)) == ("14426227", 1)
    assert [(m.role, m.text) for m in summary.messages] == [
        ("user", "My order is KB-48213."),
        ("assistant", "It ships on Friday."),
    ]


def test_format_1_can_be_compacted_again():
    again = parse_summary(compacted([user(FORMAT_1), *long_chat()])[0]["content"])
    assert again.identity == parse_summary(FORMAT_1).identity and again.header.total == 98
