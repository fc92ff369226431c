"""The filter: readers say what each piece of a file is, and only speech and call lines come through."""

from compactor.filtering.builder import ChatBuilder
from compactor.filtering.calls import fields_of
from compactor.filtering.exits import reports_failure
from compactor.filtering.inline import Tags, attributes, inside

__all__ = ["ChatBuilder", "Tags", "attributes", "fields_of", "inside", "reports_failure"]
