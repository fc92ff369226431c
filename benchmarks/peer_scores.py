"""Score other ways to shrink a chat on the real sessions, as `quality.py` scores ours.

    python benchmarks/peer_scores.py [PEER ...]

Each peer gets the filtered chat, and pays for no labels or header.
"""

import argparse

from data import compact_all, handoff_chat
from handoff_scores import cases, checks_of, shares
from peers import PEERS

RATIOS = (0.4, 0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", nargs="*", default=list(PEERS), metavar="PEER", help=", ".join(PEERS))
    names = parser.parse_args().peers
    sessions = [case for case in cases() if case["kind"] != "writing"]
    filtered = compact_all([(case["file"], handoff_chat(case["file"])) for case in sessions], ["--strip-only"])
    for name in names:
        for ratio in RATIOS:
            texts = ("\n\n".join(m["content"] for m in PEERS[name](chat.messages, ratio)) for chat in filtered)
            scores = shares([check for pair in zip(sessions, texts, strict=True) for check in checks_of(*pair)])
            print(name, ratio, {figure: round(share, 3) for figure, share in sorted(scores.items())}, flush=True)


if __name__ == "__main__":
    main()
