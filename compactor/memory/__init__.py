"""A chat memory of fixed size, for programs that talk to a model turn after turn."""

from compactor.memory.rolling import RollingMemory

__all__ = ["RollingMemory"]
