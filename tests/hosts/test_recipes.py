"""The recipes of docs/agents.md, run as written against a made-up model. Each skips without its library."""

import re

import pytest
from support import ROOT, long_chat

PAGE = (ROOT / "docs" / "agents.md").read_text(encoding="utf-8")
RULE, SYSTEM = "Never push to the release branch.", "You look after a shop."
TALK = long_chat(70)
PROMPTS, ANSWERS = [RULE, *(m["content"] for m in TALK[2::2])], [m["content"] for m in TALK[1::2]]


def recipe(title, **names):
    exec(re.search(rf"(?ms)^#+ {title}\n.*?^```python\n(.*?)^```", PAGE)[1], names)
    return names


def check(requests):
    """`requests` has the texts of each request's messages."""
    assert len(requests) == len(PROMPTS) and max(map(len, requests)) < 45
    for texts, prompt in zip(requests, PROMPTS, strict=True):
        assert texts[-1] == prompt and "\n".join(texts).count(RULE) == 1
    summaries = {text for texts in requests for text in texts if "# Chat Summary" in text}
    # The text changes only now and then, or each request would miss the prompt cache.
    assert 3 <= len(summaries) <= 5
    assert all(f"- {RULE} (#1)" in text and text.count("# Chat Summary") == 1 for text in summaries)


def test_the_opening_example():
    assert recipe("In your own agent")["summary"]


def test_langchain():
    pytest.importorskip("langchain.agents")
    from langchain_core.language_models import FakeListChatModel

    requests = []

    class Model(FakeListChatModel):
        def _call(self, messages, *arguments, **options):
            requests.append([message.text for message in messages])
            return ANSWERS[len(requests) - 1]

    agent, messages = recipe("LangChain", model=Model(responses=[]))["agent"], []
    for prompt in PROMPTS:
        messages = agent.invoke({"messages": [*messages, ("user", prompt)]})["messages"]
    check(requests)


def test_pydantic_ai():
    library = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models.function import FunctionModel

    requests = []

    def answer(messages, info):
        requests.append([part.content for message in messages for part in message.parts])
        return library.ModelResponse([library.TextPart(ANSWERS[len(requests) - 1])])

    agent, messages = recipe("pydantic-ai", model=FunctionModel(answer))["agent"], []
    agent.system_prompt(lambda: SYSTEM)
    for prompt in PROMPTS:
        messages = agent.run_sync(prompt, message_history=messages).all_messages()
    check(requests)
    assert all(texts[0] == SYSTEM for texts in requests)


def test_the_openai_agents_sdk():
    library = pytest.importorskip("agents")
    from openai.types.responses import ResponseOutputMessage

    requests = []

    class Model(library.Model):
        stream_response = None

        async def get_response(self, system_instructions, input, *arguments, **options):
            requests.append(
                [item["content"] if item["role"] == "user" else item["content"][0]["text"] for item in input]
            )
            content = [{"type": "output_text", "text": ANSWERS[len(requests) - 1], "annotations": []}]
            fields = {"id": f"m{len(requests)}", "type": "message", "role": "assistant", "status": "completed"}
            return library.ModelResponse([ResponseOutputMessage(content=content, **fields)], library.Usage(), None)

    # Or the library would send traces to its maker.
    library.set_tracing_disabled(True)
    names, session = recipe("OpenAI Agents SDK", model=Model()), library.SQLiteSession("chat")
    for prompt in PROMPTS:
        library.Runner.run_sync(names["agent"], prompt, session=session, run_config=names["config"])
    check(requests)
