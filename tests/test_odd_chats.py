"""Tiny, giant, foreign and broken chats, and chats with secrets. All chats here are made up."""

import base64
import json
import random

import pytest
from fault_support import call, said
from support import SAMPLES, assistant, compacted, long_chat, run, size, summary_of, user


def test_one_request_and_400_tool_steps():
    steps = [
        message
        for n in range(400)
        for message in call(
            n, *(("Edit", {"file_path": f"src/m{n}.py"}) if n % 20 == 0 else ("Read", {"path": f"lib/f{n}.py"}))
        )
    ]
    report = run("-", "-n", "--json", stdin=json.dumps([user("Rename the ledger module."), *steps])).report
    new = compacted([user("Rename the ledger module."), *steps])
    tokens = report["tokens"]
    assert 0.3 <= (tokens["result"] - tokens["handover"]) / tokens["filtered"] <= 0.4
    assert new[-1]["content"].startswith("# Task in progress\nRequest (#1): Rename the ledger module.\n")
    assert all(f"edited `src/m{n}.py`" in new[-1]["content"] for n in range(0, 400, 20))


@pytest.mark.parametrize(
    "support_chat",
    [
        (
            json.loads((SAMPLES / "support.json").read_bytes()),
            ["Marta Okafor", "KB-48213", "2.5 kg", "Linden Street", "Friday"],
        ),
        (
            [
                user("Hello, my name is Priya and I need help with a delivery."),
                assistant("Hi Priya! I'd be happy to help. What is your order number?"),
                user("It's 77120. The parcel weighs about 4kg."),
                assistant("Thanks. Which shop did you order it from?"),
                user("From Hartley Books. Can it come on Tuesday?"),
                assistant("Yes, I have booked it for Tuesday. Is there anything else I can do?"),
                user("Perfect, thank you very much!"),
                assistant("You're very welcome! Goodbye!"),
            ],
            ["Priya", "77120", "4kg", "Hartley Books", "Tuesday"],
        ),
    ],
)
def test_a_tiny_chat_shrinks_and_keeps_its_facts(support_chat):
    chat, facts = support_chat
    new = compacted(chat)
    assert size(new) < size(chat)
    assert [fact for fact in facts if fact not in new[0]["content"]] == []


@pytest.mark.parametrize("is_answered", [True, False])
def test_one_giant_message(is_answered):
    chat = [user(" ".join(message["content"] for message in long_chat(600)))] + [assistant("Noted.")] * is_answered
    assert 0.3 <= size(compacted(chat)) / size(chat) <= 0.4


def test_a_few_endless_sentences_still_fill_the_band():
    chat = [{**m, "content": m["content"].replace(".", "").replace(",", "")} for m in long_chat(40)]
    chat = [user("Tell me"), assistant(" ".join(m["content"] for m in chat[1:20:2]))]
    assert 0.3 <= size(compacted(chat)) / size(chat) <= 0.4


@pytest.mark.parametrize(
    "sentence",
    [
        "O armazém {0} recebeu {1} caixas na semana passada, e a equipe conferiu o lote {2}.",
        "Склад {0} получил {1} коробок на прошлой неделе, и команда проверила партию {2}.",
        "倉庫{0}には先週{1}箱が届き、チームはロット{2}を確認しました。",
        "仓库{0}上周收到了{1}箱货物，团队检查了批次{2}。",
        "คลังสินค้า {0} ได้รับ {1} กล่องเมื่อสัปดาห์ที่แล้ว และทีมตรวจล็อต {2}",
        "गोदाम {0} को पिछले हफ़्ते {1} डिब्बे मिले और टीम ने खेप {2} जाँची।",
    ],
)
def test_any_language_lands_in_the_band_in_its_own_words(sentence):
    rng = random.Random(1)
    chat = [(user, assistant)[n % 2](sentence.format(*rng.sample(range(999), 3))) for n in range(120)]
    new = compacted(chat)
    assert 0.3 <= size(new) / size(chat) <= 0.4 and sentence[:2] in new[0]["content"]


def test_base64_is_a_placeholder_and_is_not_counted():
    data = base64.b64encode(random.Random(0).randbytes(2_000_000)).decode()
    chat = [*long_chat(), user(f"Is this right? data:image/png;base64,{data}")]
    assert compacted(chat)[-1] == user("Is this right? [image]")
    assert run("-", "-n", "--json", stdin=json.dumps(chat)).report["tokens"]["original"] < 5000


@pytest.mark.parametrize("text", ["<|endoftext|>", "\ud83d", "a\u2028b", " " * 1_000_000], ids=len)
def test_odd_text_is_ordinary_text(text):
    asked = f"Kept? {text[:20]} end"
    assert compacted([*long_chat(), user(asked)])[-1] == user(asked.replace("\ud83d", "\ufffd"))
    assert "# Chat Summary" in summary_of(said(f"Look {text} here."))


@pytest.mark.parametrize(
    "secret",
    [
        "sk-" + "proj-Zx81LmQw7Rt5Yu3Io9Pa2Sd4",
        "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
        "AKIA" + "Q3EXAMPLE7MADEUP",
        "-----BEGIN RSA " + "PRIVATE KEY-----\nMIIEowIBAAKCAQEAmadeUp0123456789\n-----END RSA PRIVATE KEY-----",
        "postgres://app:" + "Tr0ub4dorHorse@db.internal/app",
        "DB_PASSWORD=" + "Tr0ub4dorHorse",
        "password " + "Tr0ub4dorHorse",
        "my AWS secret " + "Zx81LmQw7Rt5/Yu3Io9Pa2Sd4",
        "`curl -u admin:" + "Tr0ub4dorHorse https://shop.example`",
        "`mysql -uroot -p" + "Tr0ub4dorHorse`",
    ],
)
def test_a_secret_is_masked_and_counted(secret):
    chat = said(f"Always log in to Zanzibar with {secret} from now on.")
    summary = summary_of(chat)
    assert "[secret]" in summary and not any(part in summary for part in ("Zx81", "a1B2", "Q3EX", "MIIE", "Tr0ub"))
    assert run("-", "-n", "--json", stdin=json.dumps(chat)).report["secrets"] == 1


def test_code_about_secrets_is_no_secret():
    chat = said("It reads `password = os.environ['PW']`, `token = request.token` and `max_tokens=100000`.")
    assert run("-", "-n", "--json", stdin=json.dumps(chat)).report["secrets"] == 0


def test_a_tiny_chat_drops_pleasantries_before_reasons():
    chat = [
        user("Is it safe to run the heater in the van overnight? It is very cold there."),
        assistant("No. A heater in a closed van raises the risk of poisoning. A thick bag is usually safer."),
        user("Thanks, that is very helpful."),
        assistant("You're welcome, I hope that you sleep well."),
    ]
    summary = summary_of(chat)
    assert "No. A heater in a closed van raises the risk" in summary and "welcome" not in summary


def test_a_last_message_that_is_only_a_long_identity_block_stays_whole():
    lines = "\n".join(f"Depot {n} closes at {n % 24}:00." for n in range(200))
    block = user(f"[IDENTITY BLOCK - DO NOT SUMMARIZE]\n{lines}\n[/IDENTITY BLOCK]")
    new = compacted([*long_chat(), block])
    assert new[-1] == block and "## Conversation" in new[0]["content"]
