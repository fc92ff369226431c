from compactor.chat import Message
from compactor.summary.protocol import Rule


def find_rules(messages: list[Message], earlier: list[Rule]) -> list[Rule]:
    return []
