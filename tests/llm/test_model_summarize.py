"""`summarize` with a model."""

import pytest
from mock_server import Answer
from support import long_chat, user

from compactor import EngineError, summarize
from compactor.tokens import count_tokens

RULE = "Never push to the release branch."


def with_model(model):
    _, name, _, base = model.options()
    return summarize([user(RULE), *long_chat(16)[1:]], 400, model=name, api_base=base)


def test_a_models_summary_fits_and_has_the_rule(model):
    text = with_model(model)
    assert "Briefly, " in text and RULE in text and count_tokens(text) <= 400


def test_a_refused_key_is_raised_and_never_returned_as_text(model):
    model.respond = lambda seen: Answer("wrong key", status=401)
    with pytest.raises(EngineError):
        with_model(model)
