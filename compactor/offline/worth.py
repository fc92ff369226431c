"""How likely a good editor is to keep each statement: a network of one hidden layer over the signals."""

from compactor.fitted import Floats, read_table
from compactor.offline.signals import SIGNALS

BIAS, OUTPUT = "<bias>", "<output>"


def predict(signals: Floats) -> Floats:
    """From 0 to about 1, for each row."""
    rows, weights = read_table("worth")
    hidden = signals @ weights[[rows[name] for name in SIGNALS]] + weights[rows[BIAS]]
    # Rounded, so that the last bits of a machine's arithmetic decide nothing.
    worth: Floats = (hidden.clip(0) @ weights[rows[OUTPUT]]).round(3).clip(0.02, 1.2)
    return worth
