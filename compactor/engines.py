"""Pick the summariser that the settings ask for."""

from compactor.offline import OfflineSummariser
from compactor.settings import Settings
from compactor.summary.engine import Listener, Summariser


def choose_summariser(settings: Settings, listener: Listener | None = None) -> Summariser:
    if not settings.uses_model:
        return OfflineSummariser()
    from compactor.llm import ModelSummariser

    return ModelSummariser(settings, listener)
