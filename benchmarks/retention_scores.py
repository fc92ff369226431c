"""How many labelled facts survive, on six older suites. Nothing here comes from `compactor`."""

import json
import re
from collections.abc import Sequence
from statistics import fmean

from data import RETENTION, compact_all, read_rows

_IGNORED = re.compile(
    r"an?|the|and|or|of|to|in|on|at|by|for|with|from|as|is|are|was|were|be|been|its?|this|that|my|your|his|her|their"
    r"|our|s"
)
_WORD = re.compile(r"[_\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def _phrase(text: str) -> str:
    """Content words in order, such that one phrase is in another only as whole words."""
    return f" {' '.join(word for word in _WORD.findall(text.lower()) if not _IGNORED.fullmatch(word))} "


def score_retention(flags: Sequence[str] = ()) -> dict[str, float]:
    recalls, stale = {}, 0
    for path in sorted(RETENTION.glob("*.jsonl.gz")):
        chats = read_rows(path)
        files = [("chat.json", json.dumps({"messages": chat["messages"]}).encode()) for chat in chats]
        kept = []
        for chat, result in zip(chats, compact_all(files, flags), strict=True):
            text = _phrase(result.text)
            for fact in chat["facts"]:
                kept.append(_phrase(fact["a"]) in text)
                stale += not kept[-1] and any(_phrase(old) in text for old in fact.get("stale", ()))
        recalls[path.name.partition(".")[0]] = fmean(kept)
    return recalls | {"mean": fmean(recalls.values()), "stale facts": stale}
