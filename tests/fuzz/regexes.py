"""Try every regex in the package on text made to be slow for it, and list those whose time grows faster than the text.

    python tests/fuzz/regexes.py

Patterns that are built from cue files are caught by compacting the sample chats. One that the code only ever uses with
`match` or `fullmatch` is tried that way; any other is searched for everywhere.
"""

import faulthandler
import importlib
import pkgutil
import re
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHORT, LONG = 1000, 12_000
# Linear time would grow 12 times, and quadratic 144.
SUSPECT_GROWTH = 36
FINALISTS = 12
# Seconds on a short text, past which a long one is not worth waiting for.
HOPELESS = 0.05
COMMON = [*" \n\ta1A._-/`*\"'([<,:\\#=é字", "a ", "a.", "1.", "1,", "aA", "a/", "a_", "a-", ". ", " \n", "a\n", "A a "]


def collect():
    """Each pattern that the package compiles, with where it does so."""
    found, compile = {}, re._compile

    def record(pattern, flags):
        compiled, caller = compile(pattern, flags), sys._getframe(2)
        if (module := caller.f_globals["__name__"]).startswith("compactor"):
            found.setdefault(compiled, (module, caller.f_lineno))
        return compiled

    re._compile = record
    import compactor.patterns

    compactor.patterns.lazy_pattern = re.compile
    for module in pkgutil.walk_packages(compactor.__path__, "compactor."):
        importlib.import_module(module.name)
    for sample in (ROOT / "sample_chats").glob("*.json*"):
        compactor.compact_file(sample, dry_run=True, force=True)
    re._compile = compile
    return found


def is_anchored(pattern, module, code):
    names = [name for name, value in vars(sys.modules[module]).items() if value is pattern]
    uses = {use for name in names for use in re.findall(rf"(?<!\w){name}\.(\w+)", code)}
    return bool(uses) and uses <= {"match", "fullmatch"}


def examples(items, choice):
    """A text that the pattern would accept, a piece at a time. `choice` picks among alternatives."""
    for operation, argument in items:
        match operation.name:
            case "LITERAL":
                yield chr(argument)
            case "ANY" | "NOT_LITERAL":
                yield "a"
            case "IN":
                kind, value = argument[choice % len(argument)]
                if argument[0][0].name == "NEGATE":
                    yield "a"
                elif kind.name == "CATEGORY":
                    yield {"CATEGORY_SPACE": " \n"[choice % 2], "CATEGORY_DIGIT": "1"}.get(value.name, "a")
                else:
                    yield chr(value[0] if kind.name == "RANGE" else value)
            case "BRANCH":
                yield from examples(argument[1][choice % len(argument[1])], choice)
            case "SUBPATTERN":
                yield from examples(argument[3], choice)
            case "ATOMIC_GROUP":
                yield from examples(argument, choice)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                pieces = list(examples(argument[2], choice))
                yield from ["".join(pieces) * argument[0]] if argument[0] > 1 else pieces


def attacks(pattern):
    """Pairs of an opening and a piece to repeat after it."""
    found = {("", piece) for piece in COMMON}
    for choice in range(8):
        pieces = list(examples(re._parser.parse(pattern.pattern, pattern.flags), choice))[:60]
        for end in range(1, len(pieces) + 1):
            opening = "".join(pieces[:end])
            found |= {("", opening), ("", opening + " "), (opening, " "), (opening, "\n"), (opening, "a")}
            found |= {(opening, "".join(pieces[max(0, end - back) : end])) for back in (1, 2, 3)}
    return sorted(attack for attack in found if attack[1])


def seconds(pattern, opening, piece, length, anchored):
    text = opening + piece * (length // len(piece)) + "\x01!"
    text = text.encode() if isinstance(pattern.pattern, bytes) else text
    start = time.process_time()
    pattern.match(text) if anchored else pattern.findall(text)
    return time.process_time() - start


def slow_attack(pattern, anchored):
    # One that never ends is exponential, and its traceback ends the run.
    faulthandler.dump_traceback_later(120, exit=True)
    timed = []
    for attack in attacks(pattern):
        timed.append((short := seconds(pattern, *attack, SHORT, anchored), attack))
        if short > HOPELESS:
            return attack, short
    for short, attack in sorted(timed, reverse=True)[:FINALISTS]:
        long = seconds(pattern, *attack, LONG, anchored)
        # A bounded repeat looks quadratic up to its bound.
        if long > max(short * SUSPECT_GROWTH, 0.005) and seconds(pattern, *attack, 2 * LONG, anchored) > 3 * long:
            return attack, long
    return None


if __name__ == "__main__":
    code = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "compactor").rglob("*.py"))
    patterns, slow = collect(), 0
    for pattern, (module, line) in patterns.items():
        if found := slow_attack(pattern, is_anchored(pattern, module, code)):
            slow += 1
            print(f"{module}:{line} {pattern.pattern[:120]!r} takes {found[1]:.2f} s on {found[0]}", flush=True)
    print(f"{len(patterns)} patterns tried, {slow} slow")
    sys.exit(bool(slow))
