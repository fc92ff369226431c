"""The parts of a summary that every engine shares: budget, identity block, last turns, rendering, parsing."""
