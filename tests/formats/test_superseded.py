"""What an app's own summary replaced is kept apart, for its rules."""

import pytest
from app_files import claude_line, text
from reading import outcome, read, use
from support import assistant, user

FIRST, SECOND = [("user", "No tabs."), ("assistant", "Fine.")], [("user", "No globals."), ("assistant", "Agreed.")]
TURNS = [*FIRST, ("summary", "Older."), *SECOND, ("summary", "Newer."), ("user", "Go on.")]


def claude_code(states_parent=True):
    lines, parent = [], None
    for number, (role, words) in enumerate(TURNS):
        own = str(number)
        if role == "summary":
            boundary = {"type": "system", "subtype": "compact_boundary", "uuid": f"b{own}", "parentUuid": None}
            lines.append(boundary | {"logicalParentUuid": parent if states_parent else "elsewhere"})
            lines.append(claude_line(own, f"b{own}", "user", words, isCompactSummary=True))
        else:
            lines.append(claude_line(own, parent, role, words))
        parent = own
    lines.insert(1, claude_line("retried", "0", "assistant", "A dead branch."))
    return lines


def gemini_cli(patches):
    lines, ids = [{"sessionId": "s", "projectHash": "p"}], []
    for number, (role, words) in enumerate(TURNS):
        message = {"id": str(number), "type": "gemini" if role == "assistant" else "user", "content": words}
        if role == "summary":
            message["content"] = f"<state_snapshot>{words}</state_snapshot>"
            lines += [message, {"$patch": {"removeIds": ids}}] if patches else [{"$set": {"messages": [message]}}]
            ids = []
        else:
            lines.append(message)
        ids.append(message["id"])
    return [*lines, {"id": "x", "type": "user", "content": "Withdrawn."}, {"$patch": {"removeIds": ["x"]}}]


def messages(summary):
    return [summary(words) if role == "summary" else {"role": role, "content": [text(words)]} for role, words in TURNS]


LOGS = {
    "claude-code": claude_code(),
    "claude-code, parents lost": claude_code(states_parent=False),
    "gemini-cli": gemini_cli(patches=False),
    "gemini-cli, patched": gemini_cli(patches=True),
    "roo": [
        user([text("<task>\nNo tabs.\n</task>")]),
        *messages(lambda words: {**assistant([text(words)]), "isSummary": True})[1:],
    ],
    "anthropic": messages(lambda words: assistant([{"type": "compaction", "content": words}])),
    "opencode": {
        "messages": [
            {"info": {"role": role.replace("summary", "assistant"), "summary": role == "summary"}, "parts": [text(w)]}
            for role, w in TURNS
        ]
    },
    "continue": {
        "history": [
            {"message": user(FIRST[0][1])},
            {"message": assistant(FIRST[1][1]), "conversationSummary": "Older."},
            {"message": user(SECOND[0][1])},
            {"message": assistant(SECOND[1][1]), "conversationSummary": "Newer."},
            {"message": user("Go on.")},
        ]
    },
}


def pairs(messages):
    return [(message.role, message.text) for message in messages]


@pytest.mark.parametrize("app", LOGS)
def test_the_talk_before_every_summary_is_kept_in_order(app):
    chat = read(LOGS[app])
    assert pairs(chat.superseded) == FIRST + SECOND
    assert pairs(chat.messages) == TURNS[-2:]
    assert {item.kind for item in chat.removed} == {"inactive message"}


def test_turns_that_outlive_the_summary_are_not_there_twice():
    lines = claude_code()
    lines[-3]["compactMetadata"] = {"preservedSegment": {"headUuid": "4", "anchorUuid": "5", "tailUuid": "4"}}
    assert pairs(read(lines).superseded) == FIRST + SECOND[:1]
    log = gemini_cli(patches=False)
    log[-4]["$set"]["messages"].append({"id": "anew", "type": "gemini", "content": "Agreed."})
    assert pairs(read(log).superseded) == FIRST + SECOND[:1]


def test_their_tool_output_is_neither_kept_nor_counted():
    steps = [assistant(use("1", command="make")), user(outcome("1", "Built."))]
    chat = read(steps + LOGS["anthropic"])
    assert chat.superseded[0].with_calls() == "[Bash: make]"
    assert not any(item.text for item in chat.removed)


def test_a_compaction_that_failed_replaces_nothing():
    chat = read([user("No tabs."), assistant([{"type": "compaction", "content": None}, text("Fine.")])])
    assert (chat.superseded, pairs(chat.messages)) == ([], FIRST)
