"""The manual's tool loops, against a mock model that knows only what each request holds. The shop is made up."""

import json
import re
from itertools import pairwise
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from mock_server import Answer, MockServer
from support import ROOT, long_chat, user

from compactor import RollingMemory, compact

REQUEST = "Cancel every order of customer C-7, and tell me when that is done."
ORDERS = [f"ORD-{number}" for number in (4411, 5120, 6038, 7754, 8267, 9903)]
LOCKED = ORDERS[2]
ROUTES = {"openai": "/v1/chat/completions", "anthropic": "/v1/messages"}


def manual_loop(protocol):
    examples = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"))
    names = {"compact": compact, "json": json}
    exec(next(example for example in examples if "def openai_loop" in example), names)
    return names[f"{protocol}_loop"]


class Shop:
    def __init__(self):
        self.cancelled, self.calls = [], 0

    def run_tool(self, name, arguments):
        self.calls += 1
        assert self.calls < 20, "the agent goes round in circles"
        terms = "Delivery is free within the city, and returns are accepted for thirty days. " * 12
        if name == "list_orders":
            return json.dumps({"orders": [{"order_id": order, "terms": terms} for order in ORDERS]})
        if arguments["order_id"] == LOCKED and self.calls < 6:
            return "Error: the order is locked, try again"
        self.cancelled.append(arguments["order_id"])
        return json.dumps({"status": "cancelled", "terms": terms})


def blocks(message, kind):
    return [block for block in message["content"] or () if isinstance(block, dict) and block["type"] == kind]


def calls_of(message):
    calls = {call["id"]: json.loads(call["function"]["arguments"]) for call in message.get("tool_calls", ())}
    return calls | {block["id"]: block["input"] for block in blocks(message, "tool_use")}


def results_of(message):
    results = {message["tool_call_id"]: message["content"]} if message["role"] == "tool" else {}
    return results | {block["tool_use_id"]: block["content"] for block in blocks(message, "tool_result")}


def check_valid(messages, protocol):
    """What both APIs insist on."""
    waiting = set()
    for message in messages:
        assert results_of(message).keys() <= waiting
        waiting -= results_of(message).keys()
        assert not waiting or message["role"] == "tool"
        waiting |= calls_of(message).keys()
    assert not waiting and messages[0]["role"] == "user" and messages[-1]["role"] != "assistant"
    if protocol == "anthropic":
        assert all(one["role"] != other["role"] for one, other in pairwise(messages))


def next_call(messages):
    text = json.dumps(messages)
    assert REQUEST in text
    calls = {key: value for message in messages for key, value in calls_of(message).items()}
    results = {key: value for message in messages for key, value in results_of(message).items()}
    done = {calls[key].get("order_id") for key, output in results.items() if not output.startswith("Error")}
    done |= set(re.findall(r"- used cancel_order `order_id=([\w-]+)`", text))
    if not (orders := sorted(set(re.findall(r"ORD-\d+", text)))):
        return "list_orders", {"customer": "C-7"}
    return next((("cancel_order", {"order_id": order}) for order in orders if order not in done), None)


@pytest.fixture(params=ROUTES)
def agent(request):
    """The protocol, and a function that sends messages to the mock."""
    protocol = request.param

    def respond(seen):
        call, key = next_call(seen.body["messages"]), f"call_{len(server.seen)}"
        if call is None:
            reply = {"content": [{"type": "text", "text": "All are cancelled."}]}
        elif protocol == "openai":
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            reply = {"content": None, "tool_calls": [{"id": key, "type": "function", "function": function}]}
        else:
            reply = {"content": [{"type": "tool_use", "id": key, "name": call[0], "input": call[1]}]}
        return Answer(raw=json.dumps({"role": "assistant", **reply}).encode())

    def send(messages):
        check_valid(messages, protocol)
        send.requests.append(json.dumps({"messages": messages}))
        post = Request(f"http://{server.host}{ROUTES[protocol]}", send.requests[-1].encode())
        with build_opener(ProxyHandler({})).open(post) as reply:
            return json.load(reply)

    send.requests, server = [], MockServer(respond)
    yield protocol, send
    server.stop()


@pytest.mark.parametrize("options", [{}, {"fit": 900}, {"fit": 8000, "keep_steps": 3}, {"keep_steps": 1}], ids=str)
def test_a_loop_that_compacts_before_every_request_makes_each_change_once(agent, options):
    (protocol, send), shop = agent, Shop()
    messages = manual_loop(protocol)([*long_chat(20), user(REQUEST)], send, shop.run_tool, **options)
    assert sorted(shop.cancelled) == ORDERS and "All are cancelled." in json.dumps(messages[-1])
    assert send.requests[-1].count("# Task in progress") == 1


@pytest.mark.parametrize("window", [0, 3])
def test_a_loop_on_a_rolling_memory_makes_each_change_once(agent, window):
    (protocol, send), shop, memory = agent, Shop(), RollingMemory(window, max_tokens=400)
    for message in [*long_chat(8), user(REQUEST)]:
        memory.add(message)
    while calls := calls_of(reply := send(memory.messages())):
        memory.add(reply)
        ((key, arguments),) = calls.items()
        output = shop.run_tool("cancel_order" if "order_id" in arguments else "list_orders", arguments)
        if protocol == "openai":
            memory.add({"role": "tool", "tool_call_id": key, "content": output})
        else:
            memory.add("user", [{"type": "tool_result", "tool_use_id": key, "content": output}])
        memory = RollingMemory.from_dict(json.loads(json.dumps(memory.to_dict())))
    assert sorted(shop.cancelled) == ORDERS and "# Task in progress" in memory.as_text()
