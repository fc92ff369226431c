"""The filter: readers say what each piece of a file is, and only speech and call lines come through."""

from compactor.filtering.builder import ChatBuilder
from compactor.filtering.calls import fields_of
from compactor.filtering.dialogue import answer_text, with_notes
from compactor.filtering.exits import reports_failure
from compactor.filtering.handovers import bare_summary, without_closing
from compactor.filtering.inline import Tags, attributes, inside

__all__ = [
    "ChatBuilder",
    "Tags",
    "answer_text",
    "attributes",
    "bare_summary",
    "fields_of",
    "inside",
    "reports_failure",
    "with_notes",
    "without_closing",
]
