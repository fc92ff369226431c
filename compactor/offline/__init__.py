"""The offline summariser: it selects the chat's own statements by the new information they carry for their tokens."""

from compactor.offline.summariser import OfflineSummariser, shorten

__all__ = ["OfflineSummariser", "shorten"]
