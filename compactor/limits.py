"""The stated limits, past which an input is refused at once. docs/limits.md lists them."""

MB, GB = 10**6, 10**9

# A file of one chat is held whole. A larger file must hold many, each of a bounded size.
MAX_CHAT_BYTES = 1 * GB
MAX_RECORD_BYTES = 100 * MB
# What is left of one chat after filtering: some ten million tokens.
MAX_CHAT_CHARACTERS = 40_000_000
MAX_MESSAGES = 500_000
MAX_PIPED_BYTES = 8 * GB
MAX_UNPACKED_BYTES = 8 * GB
# Chats pack to about a fifth. Only a zip that unpacks to more than MAX_RECORD_BYTES is held to this.
MAX_PACKING_RATIO = 200


def in_words(size: int) -> str:
    return f"{size / GB:g} GB" if size >= GB else f"{size / MB:g} MB"
