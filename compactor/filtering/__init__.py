"""The filter: readers say what each piece of a file is, and only speech and call lines come through."""

from compactor.filtering.builder import ChatBuilder
from compactor.filtering.calls import fields_of
from compactor.filtering.exits import reports_failure
from compactor.filtering.inline import Tags, inside

__all__ = ["ChatBuilder", "Tags", "fields_of", "inside", "reports_failure"]
