"""Summaries that a model writes and code checks. Nothing outside this package imports litellm."""

from compactor.llm.catalogue import window_of
from compactor.llm.model_summariser import ModelSummariser

__all__ = ["ModelSummariser", "window_of"]
