"""The libraries take our results. A test skips without its library; docs/formats.md gives the command."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from app_files import ASK, FILES, SYSTEM, langchain, pydantic_ai, write_file
from reading import said, written
from support import run

from compactor import compact

APPS = Path(os.environ.get("CHAT_APPS", "missing"))
VALIDATE = """
import { readFileSync } from "node:fs";
import { convertToModelMessages, modelMessageSchema, validateUIMessages } from "ai";
let messages = JSON.parse(readFileSync(0, "utf8"));
if (messages[0].parts) messages = await convertToModelMessages(await validateUIMessages({ messages }));
console.log(JSON.stringify(messages.map((message) => modelMessageSchema.parse(message))));
"""
each_way = pytest.mark.parametrize("options", [(), ("--strip-only",), ("--keep-last", 0)])


def result_of(folder, name, options):
    return run(write_file(folder, name), *options).path.read_bytes()


@each_way
@pytest.mark.skipif(not (APPS / "node_modules" / "ai").is_dir(), reason="set CHAT_APPS to a folder with the ai package")
@pytest.mark.parametrize("name", ["ui-messages.json", "model-messages.json"])
def test_the_ai_sdk_validates_a_result(tmp_path, name, options):
    command, environment = ["node", "--input-type=module", "-e", VALIDATE], {"PATH": os.environ["PATH"]}
    done = subprocess.run(
        command, input=result_of(tmp_path, name, options), cwd=APPS, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert json.loads(done.stdout)[-1]["content"]


@each_way
def test_botocore_validates_a_result(tmp_path, options):
    service = pytest.importorskip("botocore.session").get_session().get_service_model("bedrock-runtime")
    request = json.loads(result_of(tmp_path, "bedrock.json", options))
    pytest.importorskip("botocore.validate").validate_parameters(
        request, service.operation_model("Converse").input_shape
    )


@each_way
def test_a_pydantic_ai_agent_goes_on_from_a_result(tmp_path, options):
    library = pytest.importorskip("pydantic_ai")
    history = library.ModelMessagesTypeAdapter.validate_json(result_of(tmp_path, "pydantic.json", options))
    messages = library.Agent("test").run_sync("What is left?", message_history=history).all_messages()
    assert messages[0].parts[0].content == SYSTEM
    assert ASK in str(messages)


def test_pydantic_ais_objects_come_back_as_such():
    library = pytest.importorskip("pydantic_ai")
    history = library.ModelMessagesTypeAdapter.validate_python(pydantic_ai())
    new = compact(history)
    assert {type(message) for message in new.messages} == {library.ModelRequest, library.ModelResponse}
    assert [part.content for part in new.messages[0].parts] == [SYSTEM, new.summary]
    assert compact(history[-2:]).messages == history[-2:]
    shorten = pytest.importorskip("pydantic_ai.capabilities").ProcessHistory(lambda old: compact(old).messages)
    messages = (
        library.Agent("test", capabilities=[shorten]).run_sync("And now?", message_history=history).all_messages()
    )
    assert "# Chat Summary" in str(messages[0]) and "LEAK" not in str(messages)


def test_langchains_objects_come_back_as_such():
    library = pytest.importorskip("langchain_core.messages")
    history = library.messages_from_dict(langchain())
    new = compact([*history, ("user", "And now?")])
    assert new.messages[:2] == [library.SystemMessage(SYSTEM), library.HumanMessage(new.summary)]
    assert new.messages[-1] == library.HumanMessage("And now?")
    assert compact(history[-2:]).messages == history[-2:]


def test_pydantic_ai_keeps_a_structured_answer_and_an_encrypted_summary():
    opaque = {"part_kind": "compaction", "encrypted_content": "abc", "provider_name": "openai"}
    answer = {"part_kind": "tool-call", "tool_name": "final_result", "args": {"rows": 4096}}
    history = [{"kind": "response", "parts": [opaque]}, pydantic_ai()[0], {"kind": "response", "parts": [answer]}]
    assert said(history)[-1] == ("assistant", '{"rows": 4096}')
    assert [part["part_kind"] for message in written(history) for part in message["parts"]] == [
        *("system-prompt", "compaction", "user-prompt", "text")
    ]


def test_a_chat_that_was_answered_does_not_look_unanswered_on_a_page(tmp_path):
    *_, summary, last = json.loads(result_of(tmp_path, "ui-messages.json", ("--keep-last", 0)))
    assert (summary["role"], last["role"], last["parts"]) == ("user", "assistant", [{"type": "step-start"}])


def test_version_4_of_the_ai_sdk_is_read_and_written():
    call = {"state": "result", "toolCallId": "1", "toolName": "read", "args": {"path": "a.py"}, "result": "LEAK"}
    parts = [{"type": "text", "text": "Reading."}, {"type": "tool-invocation", "toolInvocation": call}]
    messages = [FILES["ui-messages.json"][1][1], {"role": "assistant", "content": "Reading.", "parts": parts}]
    assert said(messages)[-1] == ("assistant", "Reading.\n[read: a.py]")
    assert written(messages)[-1]["content"] == "Reading."
