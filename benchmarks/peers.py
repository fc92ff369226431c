"""Other ways to shrink a chat, to compare with. sumy and LLMLingua-2 need `pip install -e ".[peers]"`.

    python benchmarks/peers.py PEER PATH -o DIRECTORY [--ratio 0.39]

PATH is a chat file or a directory of them. Each result is written to DIRECTORY as an OpenAI chat.
"""

import argparse
import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from floor import Message, chat_files, read_messages, size, tokens

RATIO = 0.39
LLMLINGUA_MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
# LLMLingua-2 is asked again, with a corrected rate, until it is this near the ratio.
TOLERANCE = 0.005
MOST_TRIES = 5

_HAN = "\u3400-\u9fff"
_CHINESE = re.compile(f"[{_HAN}]")
_SPACE_BESIDE_CHINESE = re.compile(f"(?<=[{_HAN}，。？！、：；]) | (?=[{_HAN}，。？！、：；])")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\d\.)\s+|(?<=[。！？])|\n+")
# As in sumy's own tokenizer, a word is made of letters.
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")

# A sentence, after the index of its message.
Sentence = tuple[int, str]


def keep_tail(messages: list[Message], ratio: float = RATIO) -> list[Message]:
    """The end of the chat, cut at a sentence."""
    return _newest_first(messages, ratio, lambda message: True)


def user_first(messages: list[Message], ratio: float = RATIO) -> list[Message]:
    """The user's messages from the newest back, then the assistant's in the room that is left."""
    return _newest_first(messages, ratio, lambda message: message["role"] == "user")


def sumy_luhn(messages: list[Message], ratio: float = RATIO) -> list[Message]:
    """The sentences that Luhn's method rates best, with sumy's stemmer and stop words for English or Chinese."""
    from sumy.models import dom
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.luhn import LuhnSummarizer
    from sumy.utils import get_stop_words

    language = "chinese" if _is_chinese(messages) else "english"
    tokenizer = _Tokenizer(language)
    # Luhn stems each word every time that it meets it; the cache is in sumy's favour.
    summariser = LuhnSummarizer(cache(Stemmer(language)))
    summariser.stop_words = get_stop_words(language)
    sentences = _sentences(messages)
    document = dom.ObjectDocumentModel([dom.Paragraph([dom.Sentence(text, tokenizer) for _, text in sentences])])
    ranking: list[int] = []

    def note_ranking(best_first: list[Any]) -> list[Any]:
        ranking.extend(info.order for info in best_first)
        return []

    summariser(document, note_ranking)
    return _fill(messages, sentences, ranking, ratio)


def llmlingua_2(messages: list[Message], ratio: float = RATIO) -> list[Message]:
    """The words that the model rates best. The chat goes in as one text, since each text is padded to 512 tokens."""
    text = "\n".join(message["content"] for message in messages)
    whole, rate = size(messages), ratio
    compressor, answers = _compressor()
    for _ in range(MOST_TRIES):
        kept = compressor.compress_prompt(text, rate=rate)["compressed_prompt"]
        # BERT's tokenizer puts spaces between Chinese characters, which would waste the budget.
        kept = _SPACE_BESIDE_CHINESE.sub("", kept)
        share = tokens(kept) / whole
        if not share or abs(share - ratio) <= TOLERANCE:
            break
        rate = min(1.0, rate * ratio / share)
    answers.clear()
    return [{"role": "user", "content": kept}]


PEERS = {"tail": keep_tail, "user-first": user_first, "sumy": sumy_luhn, "llmlingua": llmlingua_2}


class _Tokenizer:
    """In place of sumy's, which needs a download of NLTK's data. Chinese is cut by jieba, as it is there."""

    def __init__(self, language: str) -> None:
        self.to_words: Callable[[str], list[str]] = _WORD.findall
        if language == "chinese":
            import jieba

            jieba.setLogLevel("ERROR")
            self.to_words = lambda sentence: list(filter(_WORD.fullmatch, jieba.cut(sentence)))


@cache
def _compressor() -> tuple[Any, dict[bytes, Any]]:
    """The compressor and its model's answers so far, so that trying another rate does not run the model again."""
    from llmlingua import PromptCompressor

    compressor = PromptCompressor(
        LLMLINGUA_MODEL,
        device_map="cpu",
        model_config={"trust_remote_code": False},
        use_llmlingua2=True,
        llmlingua2_config={"max_batch_size": 4},
    )
    forward, answers = compressor.model.forward, {}

    def remembering(input_ids: Any, attention_mask: Any) -> Any:
        key = input_ids.numpy().tobytes()
        if key not in answers:
            answers[key] = forward(input_ids=input_ids, attention_mask=attention_mask)
        return answers[key]

    compressor.model.forward = remembering
    return compressor, answers


def _is_chinese(messages: list[Message]) -> bool:
    sample = "".join(message["content"][:200] for message in messages[:50])
    return len(_CHINESE.findall(sample)) > len(sample) / 4


def _sentences(messages: list[Message]) -> list[Sentence]:
    return [
        (index, text.strip())
        for index, message in enumerate(messages)
        for text in _SENTENCE_END.split(message["content"])
        if text.strip()
    ]


def _newest_first(messages: list[Message], ratio: float, is_favoured: Callable[[Message], bool]) -> list[Message]:
    sentences = _sentences(messages)
    ranking = sorted(range(len(sentences)), key=lambda at: (is_favoured(messages[sentences[at][0]]), at), reverse=True)
    return _fill(messages, sentences, ranking, ratio)


def _fill(messages: list[Message], sentences: list[Sentence], ranking: Iterable[int], ratio: float) -> list[Message]:
    """Take sentences by rank while they fit, and put them back in their messages."""
    room, chosen = ratio * size(messages), []
    for at in ranking:
        cost = tokens(" " + sentences[at][1])
        if cost <= room:
            room -= cost
            chosen.append(at)
        if room < 10:
            break
    kept: dict[int, list[str]] = {}
    for at in sorted(chosen):
        index, text = sentences[at]
        kept.setdefault(index, []).append(text)
    return [{"role": messages[index]["role"], "content": " ".join(texts)} for index, texts in kept.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("path", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="DIRECTORY")
    parser.add_argument("--ratio", type=float, default=RATIO)
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    for file in chat_files(options.path):
        kept = PEERS[options.peer](read_messages(file), options.ratio)
        result = options.output / f"{file.stem}_{options.peer}.json"
        result.write_text(json.dumps({"messages": kept}), encoding="utf-8")


if __name__ == "__main__":
    main()
