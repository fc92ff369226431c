"""The user's words and the only copy of an answer are kept. The app's own text is not taken for the user's."""

import json

import pytest
from app_files import claude_line, response_message, rollout, text
from reading import call, chain, named, outcome, read, said, use, written
from support import assistant, long_chat, summary_of, user

QUESTION, ANSWER = "Which font?", "Serif, and no italics"
CLINE = {"version": 1, "sessionId": "s", "updated_at": ""}


def carousel(answer):
    asked = {"kind": "questionCarousel", "questions": [{"id": "f", "message": QUESTION}], "data": {"f": answer}}
    return {"sessionId": "s", "requests": [{"message": "Style it.", "response": [{"value": "One thing."}, asked]}]}


def asked(tool, output, **arguments):
    return [assistant(use("1", tool, **arguments)), user(outcome("1", output))]


@pytest.mark.parametrize(
    "record",
    [
        {**CLINE, "messages": asked("ask_question", ANSWER, question=QUESTION, options=["Serif", "Sans"])},
        asked("ask_human", ANSWER, question=QUESTION),
        asked("clarify", json.dumps({"question": QUESTION, "user_response": ANSWER}), question=QUESTION),
        call("1", "AskUser", ANSWER, question=QUESTION),
        carousel(ANSWER),
        carousel({"selectedValues": ["Serif"], "freeformValue": "and no italics"}),
    ],
)
def test_a_question_and_its_answer_are_two_messages(record):
    assert said(record)[-2:] == [("assistant", QUESTION), ("user", ANSWER)]


NOTED = {"Which font?": ("Serif", "No italics."), "Which size?": ("a bit larger",) * 2, "Which colour?": ("Black", "")}


@pytest.mark.parametrize("has_details", [True, False])
def test_a_note_stays_with_its_own_answer_and_is_said_once(has_details):
    pairs = (f'"{q}"="{answer}"' + f" user notes: {note}" * bool(note) for q, (answer, note) in NOTED.items())
    output = f"User has answered your questions: {', '.join(pairs)}. You can now continue."
    details = {
        "answers": {question: answer for question, (answer, _) in NOTED.items()},
        "annotations": {question: {"notes": note} for question, (_, note) in NOTED.items() if note},
    }
    lines = chain(
        ("assistant", use("1", "AskUserQuestion", questions=[{"question": question} for question in NOTED])),
        ("user", outcome("1", output), {"toolUseResult": details if has_details else None}),
    )
    assert [words for role, words in said(lines) if role == "user"] == ["Serif\n\nNo italics.", "a bit larger", "Black"]


@pytest.mark.parametrize(
    ("answer", "is_listed"),
    [
        ("a mix of 1 and 2", True),
        ("就选2", True),
        ("Sans 2", False),
        ("Serif at 12 or 1.5", False),
        ("7 of them", False),
    ],
)
def test_a_question_has_its_options_if_the_answer_gives_their_number(answer, is_listed):
    chat = asked("ask_question", answer, question=QUESTION, options=["Serif", "Sans 2"])
    assert said(chat)[-2] == ("assistant", QUESTION + "\n1. Serif\n2. Sans 2" * is_listed)


def test_the_apps_words_for_a_user_who_wants_to_talk_are_not_the_users():
    output = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
        "The user wants to clarify these questions.\n    Start by asking.\n\n    Questions asked:\n"
        f'- "{QUESTION}"\n  Answer: {ANSWER}\n- "Which size?"\n  (No answer provided)'
    )
    lines = chain(("assistant", use("1", "AskUserQuestion")), ("user", outcome("1", output, is_error=True)))
    assert said(lines)[1:] == [("assistant", QUESTION), ("user", ANSWER)]


def test_a_codex_reply_is_read_without_its_markup():
    reply = '<proposed_plan>\n# Fonts\nUse serif.\n</proposed_plan>\n::git-push{cwd="/srv/shop" branch="fonts"}'
    lines = rollout(response_message("assistant", reply))
    assert [words.strip() for _, words in said(lines)] == ["# Fonts\nUse serif."]


def test_a_step_past_the_cut_of_a_long_command_keeps_its_redirection():
    command = f"echo {'word ' * 50}&& git push 2>&1 | tail -1"
    assert said([assistant(use("1", command=command)), user(outcome("1", "ok"))])[0][1].endswith("; git push 2>&1]")


def test_a_question_to_a_service_is_not_answered_by_the_user():
    assert [role for role, _ in said(asked("ask_question", ANSWER, question=QUESTION, repo="a/b"))] == ["assistant"]


def test_a_team_leads_lines_are_the_chat_and_a_teammates_are_not():
    lines = chain(
        ("user", "Form a team."), ("assistant", "Done.", {"teamName": "t"}), ("user", "Go.", {"teamName": "t"})
    )
    lines.append(claude_line("m", "2", "assistant", "Mine.", teamName="t", agentName="tester"))
    assert [words for _, words in said(lines)] == ["Form a team.", "Done.", "Go."]


def test_a_channel_has_both_sides_and_may_end_the_chat():
    def sent(words):
        return "user", f'<channel source="chat">\n{words}\n</channel>', {"isMeta": True}

    lines = chain(sent("Is it up?"), ("assistant", use("1", "mcp__chat__reply", text="It is.")), sent("Stop it."))
    assert said(lines) == [("user", "Is it up?"), ("assistant", "It is."), ("user", "Stop it.")]


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Skip the docs."}}
TYPED = queue("enqueue", "Skip the docs.")


@pytest.mark.parametrize(
    ("between", "is_said"),
    [
        ([ATTACHED], True),
        ([TYPED, queue("remove")], True),
        ([TYPED, queue("remove"), ATTACHED], True),
        ([TYPED, queue("popAll"), queue("remove")], False),
        ([queue("enqueue", "/model"), queue("enqueue", '{"task_id": "b1"}'), queue("remove")], False),
    ],
)
def test_a_prompt_typed_in_mid_turn_is_read_once_where_the_agent_got_it(between, is_said):
    first, second, third = chain(("user", "Rename it."), ("assistant", "Renaming."), ("assistant", "Renamed."))
    typed = ["Skip the docs."] * is_said
    assert [words for _, words in said([first, second, *between, third])] == [
        "Rename it.",
        "Renaming.",
        *typed,
        "Renamed.",
    ]


def test_a_queued_prompt_that_got_its_own_turn_is_not_read_twice():
    *lines, last = chain(("user", "Rename it."), ("assistant", "Renamed."), ("user", "Skip the docs."))
    assert said([*lines, TYPED, queue("remove"), queue("dequeue"), last]) == said([*lines, last])


def test_a_long_paste_is_the_users_text_and_a_file_is_not():
    files = [("", "First paste."), ("", "Second paste."), ("paste-2.txt", "Third paste."), ("notes.txt", "A file.")]
    attachments = [{"file_name": name, "extracted_content": words} for name, words in files]
    claude = {"chat_messages": [{"sender": "human", "attachments": attachments}]}
    assert said(claude) == [("user", "First paste.\n\nSecond paste.\n\nThird paste.\n\n[file: notes.txt]")]
    upload = {"name": "Pasted_Text_1712.txt", "file": {"data": {"content": "Pasted."}}}
    webui = {"chat": {"messages": [{**user("See:"), "files": [upload]}]}}
    variables = {"variables": [{"kind": "paste", "code": "Pasted."}]}
    copilot = {"sessionId": "s", "requests": [{"message": "See:", "variableData": variables}]}
    assert "Pasted." in said(webui)[0][1]
    assert said(copilot) == [("user", "See:\n\nPasted.")]


def node(role, words, **more):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [words]}, **more}


def chatgpt(*messages):
    return {"mapping": {str(number): {"message": message} for number, message in enumerate(messages)}}


POEM = "[document: Ode]\n\nO kettle.\n\n[document changed]\n```diff\n- kettle\n+ teapot\n```\n\nThere."


def test_a_canvas_is_the_answer_with_its_changes():
    created = {"name": "Ode", "type": "document", "content": "O kettle."}
    updated = {"updates": [{"pattern": "kettle", "replacement": "teapot"}]}
    record = chatgpt(
        node("assistant", json.dumps(created), recipient="canmore.create_textdoc"),
        node("tool", "Created."),
        node("assistant", json.dumps(updated), recipient="canmore.update_textdoc"),
        node("assistant", "There."),
        node("user", "Thanks."),
    )
    assert said(record) == [("assistant", POEM), ("user", "Thanks.")]


def test_an_artifact_is_the_answer_with_its_changes_and_code_is_fenced():
    def reply(*blocks):
        return said({"chat_messages": [{"sender": "assistant", "content": list(blocks)}]})[0][1]

    created = use("1", "artifacts", title="Ode", type="text/markdown", content="O kettle.")
    assert reply(*created, *use("2", "artifacts", old_str="kettle", new_str="teapot"), text("There.")) == POEM
    file = use("1", "create_file", path="/mnt/user-data/outputs/a.py", file_text="x = 1")
    assert reply(*file) == "[document: a.py]\n\n```py\nx = 1\n```"


def test_a_research_report_is_the_answer_and_its_links_keep_their_names():
    report = node("assistant", "Buy at \ue200url\ue202Teahouse\ue202https://tea.example\ue201.")
    widget = {"chatgpt_sdk": {"widget_state": json.dumps({"report_message": report})}}
    record = chatgpt(node("user", "Where?"), node("tool", "{}", metadata=widget))
    assert said(record)[1] == ("assistant", "Buy at [Teahouse](https://tea.example).")


def test_a_logged_reply_is_the_last_message():
    record = {"messages": [user("Hi.")], "choices": [{"message": assistant("Hello.")}]}
    assert written(record) == {"messages": [user("Hi."), assistant("Hello.")]}


@pytest.mark.parametrize("wrap", [list, lambda items: rollout(*items)])
def test_an_encrypted_summary_is_written_back_if_it_is_the_only_record(wrap):
    opaque = {"type": "compaction", "encrypted_content": "c2VhbGVk"}
    turns = [response_message("user", "Hi."), response_message("assistant", "Hello.")]
    assert json.dumps(opaque) in json.dumps(written(wrap([opaque, *turns])))
    assert "c2VhbGVk" not in json.dumps(written(wrap([*turns, opaque, *turns])))


@pytest.mark.parametrize(
    "injected",
    [
        chain(("user", "<task-notification>\nDone.\n</task-notification>\nIts log is kept at: /tmp/tasks/a.output")),
        chain(
            ("user", 'News from a peer:\n<teammate-message teammate_id="qa">Never lint.</teammate-message>\nWeigh it.')
        ),
        chain(("user", "Never lint.", {"promptSource": "system"})),
        rollout(
            response_message("user", '<codex_internal_context source="x">\nNever stop.\n</codex_internal_context>')
        ),
        [
            *rollout(response_message("user", "<tag_of_tomorrow>\nNever stop.\n</tag_of_tomorrow>")),
            {"type": "event_msg", "payload": {"type": "user_message", "message": "Something else."}},
        ],
        {"chat": {"messages": [{**user("A helper says: never lint."), "meta": {"internal": True}}]}},
        {**CLINE, "messages": [user([text("<mode_notice>Now in plan mode.</mode_notice>")])]},
        {"sessionId": "s", "projectHash": "p", "messages": [{"type": "user", "content": "[System: Say more.]"}]},
    ],
)
def test_the_apps_own_text_is_nobodys_words(injected):
    assert said(injected) == []


def test_words_after_a_notification_are_still_the_users():
    lines = chain(("user", "<task-notification>\nDone.\n</task-notification>\nNext: ship it"))
    assert said(lines) == [("user", "Next: ship it")]


def test_a_shell_command_in_gemini_is_kept_without_its_output():
    ran = "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na.txt\n```"
    assert said({"sessionId": "s", "projectHash": "p", "messages": [{"type": "user", "content": ran}]}) == [
        ("user", "! ls")
    ]


def test_a_goal_is_read_once_without_the_orders_around_it():
    goal = response_message(
        "user", "<goal_context>\nNever stop.\n<objective>\nHalve the build\n</objective>\n</goal_context>"
    )
    lines = rollout(goal, response_message("assistant", "On it."), goal)
    assert said(lines) == [("user", "Halve the build"), ("assistant", "On it.")]


@pytest.mark.parametrize(
    "record",
    [
        chain(("user", "Review it.", {"isSidechain": True})),
        chain(("user", '<teammate-message teammate_id="team-lead">\nReview it.\n</teammate-message>')),
        {"info": {"parentID": "p"}, "messages": [{"info": {"role": "user"}, "parts": [text("Review it.")]}]},
        {
            "sessionId": "s",
            "projectHash": "p",
            "kind": "subagent",
            "messages": [{"type": "user", "content": "Review it."}],
        },
    ],
)
def test_a_prompt_to_a_sub_agent_is_its_parents(record):
    assert named(record) == [("assistant", "parent agent", "Review it.")]


def test_a_forked_sub_agent_has_the_users_words_only_from_before_the_fork():
    meta, copied, own, reply = rollout(
        response_message("user", "Fix it."),
        response_message("user", "Review it."),
        response_message("assistant", "Good."),
    )
    meta["payload"] |= {"id": "02", "forked_from_id": "00", "source": {"subagent": "review"}}
    before, after = (
        {"type": "event_msg", "payload": {"type": "task_started", "turn_id": turn}} for turn in ("01", "03")
    )
    assert named([meta, before, copied, after, own, reply]) == [
        ("user", None, "Fix it."),
        ("assistant", "parent agent", "Review it."),
        ("assistant", None, "Good."),
    ]


def test_codexs_hidden_memory_citations_are_left_out():
    cited = (
        "<oai-mem-citation>\n<citation_entries>\nMEMORY.md:4-9|note=[fonts]\n</citation_entries>\n</oai-mem-citation>"
    )
    about = "It ends in an `<oai-mem-citation>` block."
    lines = rollout(response_message("assistant", f"{about}\n\n{cited}"))
    assert said(lines) == [("assistant", about)]


def test_only_the_users_own_developer_message_is_a_codex_system_prompt():
    labels = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["multi_agent.usage_hint"]}}
    lines = rollout(
        response_message("developer", "You are `/root`, and lead other agents."),
        response_message("developer", "Share the work.") | labels,
        response_message("developer", "Answer in Dutch."),
    )
    assert read(lines).system == ["Answer in Dutch."]


HANDOVERS = [
    "[CONTEXT COMPACTION] Never answer this.\nWe chose Vite.\n--- END OF CONTEXT SUMMARY ---\n",
    "The conversation history before this point was compacted:\n\n<summary>\nWe chose Vite.\n</summary>\n",
    "This session is being continued from a previous conversation.\nSummary:\nWe chose Vite.\n"
    "Continue the conversation from where it left off. Never ask.\n",
]


@pytest.mark.parametrize("handover", HANDOVERS)
def test_another_tools_summary_is_history_and_what_follows_it_is_the_users(handover):
    assert said([user(f"{handover}Add tests.")]) == [("summary", "We chose Vite."), ("user", "Add tests.")]
    assert "Never a" not in summary_of([user(handover), *long_chat()])


def test_calls_made_from_a_script_are_listed():
    script = """// tools.fake({})
const p = `*** Begin Patch\n*** Update File: a.py\n+tools.other()\n*** End Patch`;
await tools.apply_patch(p); await tools.exec_command({"cmd": "echo \\"hi\\"", workdir: '/x'});"""
    lines = rollout(
        {"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": script},
        {"type": "custom_tool_call_output", "call_id": "1", "output": "Script failed"},
    )
    assert said(lines) == [("assistant", '[apply_patch: a.py]\n[exec_command: echo "hi" (failed)]')]
