"""The fuzzer's checks, on a few seeded changes to each of its starting inputs."""

import random

from targets import check, seeds

PIECES = [b'"', b"\n", b"[", b"]", b"{", b"}", b",", b"\\", b"\0", b"\xff", b"null", b"**#", b"```", b"9" * 30]


def test_changed_inputs_give_a_result_or_a_clear_error():
    rng = random.Random(0)
    for seed in seeds():
        check(seed)
        for _ in range(400 if seed[0] in (2, 3) else 6):
            data = bytearray(seed)
            for _ in range(rng.randint(1, 3)):
                start = rng.randint(1, len(data))
                data[start : start + rng.choice([0, 1, 1, 20])] = rng.choice([*PIECES, rng.randbytes(4), b""])
            check(bytes(data))
