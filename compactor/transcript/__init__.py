"""A chat parsed once, into statements that know what governs them."""

from compactor.transcript.reading import Transcript, read_transcript
from compactor.transcript.turn import Turn

__all__ = ["Transcript", "Turn", "read_transcript"]
