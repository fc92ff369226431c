"""Pick the summariser that the settings ask for."""

from contextlib import closing

from compactor.offline import OfflineSummariser
from compactor.settings import Settings
from compactor.summary.engine import Listener, Summariser
from compactor.summary.plan import Plan
from compactor.summary.summary import Summary


def choose_summariser(settings: Settings, listener: Listener | None = None) -> Summariser:
    if not settings.uses_model:
        return OfflineSummariser()
    from compactor.llm import ModelSummariser

    return ModelSummariser(settings, listener)


def summarise(plan: Plan, settings: Settings) -> Summary:
    """For a caller that writes no file, so that nothing need be kept for a rerun."""
    with closing(choose_summariser(settings)) as summariser:
        draft = summariser.draft(plan.brief)
        summary, _ = plan.fill(draft)
        if draft.usage:
            summariser.saved(draft.usage)
    return summary
