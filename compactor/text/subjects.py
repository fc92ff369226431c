"""What a sentence is about, by the lists in `cues/subjects.toml`."""

import re
from collections import defaultdict
from functools import cache

from compactor.text.languages import any_of, cue_file
from compactor.text.statement import Statement
from compactor.text.words import HAS_UNSPACED


@cache
def _subjects_by_word() -> dict[str, list[str]]:
    found = defaultdict(list)
    for subject, listed in cue_file("subjects").items():
        for word in listed.split():
            found[word].append(subject)
    return dict(found)


@cache
def _unspaced_word() -> re.Pattern[str]:
    return re.compile(any_of(filter(HAS_UNSPACED.search, _subjects_by_word())))


def subjects_of(statement: Statement) -> list[str]:
    by_word, text = _subjects_by_word(), statement.text
    found = statement.words
    if not text.isascii() and HAS_UNSPACED.search(text):
        found = [*_unspaced_word().findall(text), *filter(str.isascii, found)]
    return sorted({subject for word in by_word.keys() & found for subject in by_word[word]})
