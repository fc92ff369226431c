"""Time `compact -m` against a mock model that writes at a fixed speed, and compare it with one request.

    python benchmarks/model_speed.py [--tokens 100000] [--speed 200] [CHAT]

Without CHAT, the chat is made up. The time is the whole process, start-up included. One request is not run: at a
fixed speed, it takes the tokens that the model wrote divided by that speed.
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).parents[1] / "tests"
sys.path[:0] = [str(TESTS), str(TESTS / "llm")]

from mock_server import MockServer, summarise  # noqa: E402
from support import assistant, long_chat, run_process, save, size  # noqa: E402

from compactor.tokens import count_tokens  # noqa: E402

ANSWERS_A_TURN = 4


def made_up_chat(tokens: int) -> list[dict[str, str]]:
    """Short questions with answers of about 250 tokens."""
    chat, total = [], 0
    while total < tokens:
        turns = long_chat(ANSWERS_A_TURN, seed=len(chat))
        chat += [turns[0], assistant("\n\n".join(turn["content"] for turn in turns[1::2]))]
        total += size(chat[-2:])
    return chat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("chat", nargs="?", type=Path)
    parser.add_argument("--tokens", type=int, default=100_000, help="size of the made-up chat")
    parser.add_argument(
        "--speed", type=float, default=200, help="tokens a second that the mock writes for each request"
    )
    options = parser.parse_args()

    def respond(seen):
        reply = summarise(seen, share=0.28, opening="")
        time.sleep(count_tokens(reply) / options.speed)
        return reply

    server = MockServer(respond)
    with tempfile.TemporaryDirectory() as folder:
        source = options.chat or save(Path(folder, "chat.json"), made_up_chat(options.tokens))
        environment = os.environ | {"XDG_CACHE_HOME": folder, "OPENAI_API_KEY": "made-up"}
        start = time.perf_counter()
        result = run_process(source, "-o", folder, "--json", *server.options(model="gpt-4o-mini"), env=environment)
        seconds = time.perf_counter() - start
    server.stop()
    if result.code:
        sys.exit(result.err)
    usage, filtered = result.report["usage"], result.report["tokens"]["filtered"]
    sent = usage["prompt_tokens"]
    one_request = usage["completion_tokens"] / options.speed
    print(f"chat         {filtered:,} filtered tokens, compacted to {result.report['ratio']:.1%}")
    print(f"sent         {sent:,} tokens in {usage['calls']} calls, {sent / filtered:.2f}x")
    print(f"one request  {one_request:.1f} s")
    print(f"in pieces    {seconds:.1f} s, {one_request / seconds:.1f}x sooner")


if __name__ == "__main__":
    main()
