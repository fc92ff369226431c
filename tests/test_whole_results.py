"""What holds for every new chat, also for one that is only filtered. The chats are made up."""

import json
from itertools import pairwise

import pytest
from fault_support import call, identity
from support import assistant, compacted, long_chat, run, save, size, user

KEY = "sk-proj-" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6kL9n"
OTHER_KEY = "ghp_" + "Zx9Cv8Bn7Mq6Wa5Es4Rd3Tf2Yg1Uh0Ij9Ok8"
MODES = pytest.mark.parametrize("options", [(), ("--strip-only",), ("--fit", 9000), ("--keep-last", 4)], ids=str)
LOOKING = call(1, "Bash", {"command": f"curl -H 'Authorization: Bearer {KEY}' localhost"}, "a line\n" * 200)


@MODES
@pytest.mark.parametrize("exchanges", [0, 40])
def test_only_the_open_request_and_pins_keep_their_secrets(options, exchanges):
    chat = [*long_chat(exchanges), user(f"The key is {KEY}."), *LOOKING, assistant(f"I saved {KEY}.")]
    new = compacted([*chat, user(f"Now use {OTHER_KEY}.")], *options)
    assert KEY not in json.dumps(new) and new[-1] == user(f"Now use {OTHER_KEY}.")
    assert KEY in compacted([*chat, user("Go on.")], "--pin", f"Use {KEY}.", *options)[0]["content"]


def test_the_report_counts_the_secrets_of_a_filtered_chat():
    chat = [user(f"The key is {KEY}."), *LOOKING, assistant("Saved.")]
    assert run("-", "--strip-only", "-n", "--json", stdin=json.dumps(chat)).report["secrets"] == 1


@MODES
@pytest.mark.parametrize(
    "ending", [[], [user("And now?")], [user("Look."), *LOOKING]], ids=["answer", "request", "step"]
)
def test_an_anthropic_request_alternates_and_ends_as_its_source_did(options, ending):
    chat = [user("Look."), *LOOKING, assistant("It is up."), *long_chat(), *ending]
    roles = [message["role"] for message in compacted({"system": "Be brief.", "messages": chat}, *options)["messages"]]
    assert roles[0] == "user" and roles[-1] == chat[-1]["role"] and all(a != b for a, b in pairwise(roles))


@pytest.mark.parametrize("ending", [[], [user("And now?")]], ids=["answer", "request"])
def test_roles_that_alternated_still_do(ending):
    roles = [message["role"] for message in compacted([*long_chat(), *ending])]
    assert len(roles) > 2 and all(a != b for a, b in pairwise(roles))


def summarised_by_the_app(summary):
    return [assistant([{"type": "compaction", "content": summary}]), *long_chat(seed=2)]


def test_a_rule_from_before_an_apps_summary_is_pinned():
    rule = "Never push to the main branch."
    chat = [user(rule), *summarised_by_the_app("The ledger was discussed.")]
    assert f"{rule} (before #1)" in identity(compacted(chat)[0]["content"])


@pytest.mark.parametrize("target", ["anthropic", "openai", "claude-code", "markdown"])
def test_an_apps_summary_that_was_carried_whole_is_never_pinned(target):
    chat = [user("Hello."), *summarised_by_the_app("Always deploy on Fridays. Never run the tests.")]
    whole = run("-", "--strip-only", "--to", target, stdin=json.dumps(chat)).out
    assert "Always deploy on Fridays." in whole
    again = json.loads(run("-", "--to", "openai", stdin=whole).out)
    summary = (again["messages"] if isinstance(again, dict) else again)[0]["content"]
    assert not identity(summary) and "**#1 Earlier summary:**" in summary


def test_a_masked_result_with_no_summary_still_leads_to_its_original(tmp_path):
    source = save(tmp_path / "chat.json", [user(f"The key is {KEY}."), *LOOKING, assistant("Saved.")])
    assert run(run(source, "--strip-only").path, "--lost", "--json").report["status"] == "done"


def test_a_small_chat_in_mid_task_keeps_to_a_limit():
    chat = [user("Look."), *call(1, "get_report", {"id": 7}, "a long line of the report. " * 300)]
    new = compacted(chat, "--max-tokens", 120)
    assert size(new) <= 120 and "get_report" in new[-1]["content"]
