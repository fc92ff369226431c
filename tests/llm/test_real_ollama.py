"""Opt-in: a real Ollama. Set OLLAMA_TEST_BASE to its URL and OLLAMA_TEST_MODEL to a model that it has."""

import os

import pytest
from support import SAMPLES, read_back, run

from compactor.text.details import exact_details

BASE, MODEL = os.environ.get("OLLAMA_TEST_BASE"), os.environ.get("OLLAMA_TEST_MODEL")
CHAT = SAMPLES / "qt_plugin.json"


def details(result):
    text = "\n".join(message.text for message in read_back(result)[1].messages)
    # The header names the source file and its digest.
    return {
        detail
        for line in text.split("\n")
        if CHAT.name not in line and "IDENTITY BLOCK" not in line
        for detail in exact_details(line.split(":** ")[-1])
    }


@pytest.mark.skipif(not (BASE and MODEL), reason="OLLAMA_TEST_BASE and OLLAMA_TEST_MODEL are not set")
def test_a_weak_model_still_gives_a_sound_result(tmp_path):
    run(CHAT, "-o", tmp_path / "offline.json")
    result = run(CHAT, "-o", tmp_path / "model.json", "--json", "-m", f"ollama/{MODEL}", "--api-base", BASE)
    assert result.code == 0, result.err
    wanted, kept = details(tmp_path / "offline.json"), details(tmp_path / "model.json")
    print(result.err, f"kept {len(wanted & kept)} of the {len(wanted)} details that offline keeps")
    source = CHAT.read_text(encoding="utf-8")
    assert 0.3 <= result.report["ratio"] <= 0.4
    assert not [detail for detail in kept if detail.kind != "number" and detail.text not in source]
    assert len(wanted & kept) >= 0.9 * len(wanted)
