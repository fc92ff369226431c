"""Mask keys, tokens and passwords."""

import re

MASK = "[secret]"

# Each pattern is tried only on text that holds one of its hints, which is far cheaper than a scan.
# The group `secret` is masked; without one, the whole match is.
_KEY_START = r"(?<![A-Za-z0-9_-])"
_NAMES = "password|passwd|passphrase|secret|token|api[_ -]?key|access[_-]?key|private[_-]?key|account[_-]?key"
_PATTERNS: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----BEGIN)[\s\S]){0,12000}?-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:(?:\s|\\n){1,20}[A-Za-z0-9+/=]{16,})*)",
    ),
    (("sk-",), _KEY_START + r"sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,}"),
    (("k_live_", "k_test_", "whsec_"), _KEY_START + r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), _KEY_START + r"(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "xox", "xai-", "pypi-"), _KEY_START + r"(?:glpat-|xox[abeprs]-|xai-(?=\w{40})|pypi-Ag)[\w-]{10,}"),
    (("hf_", "npm_", "gsk_"), _KEY_START + r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}"),
    (("akia", "asia"), _KEY_START + r"A[KS]IA[0-9A-Z]{16}\b"),
    (("aiza", "ya29."), _KEY_START + r"(?:AIza|ya29\.)[\w-]{30,}"),
    (("sg.",), _KEY_START + r"SG\.[\w-]{16,64}\.[\w-]{16,}"),
    (("eyj",), _KEY_START + r"eyJ[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{8,}"),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    (("bearer ", "basic "), r"(?:[Bb]earer|: Basic) (?P<secret>(?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{16,})"),
    (("curl ",), r" (?:-u|--user)[ =][\"']?[^\s:]{1,100}:(?P<secret>(?![$<{\[*])[^\s\"'`]{3,200})"),
    (("mysql", "mariadb"), r" -p(?P<secret>(?=\S{0,100}[A-Za-z])(?![$<{\[*])[^\s\"'`]{6,200})"),
    (("://",), r"://[^\s:/@]{0,100}:(?P<secret>(?![$<{\[*])[^\s/@]{3,200})@"),
]
_COMPILED = [(hints, re.compile(pattern)) for hints, pattern in _PATTERNS]

_NAME_HINTS = ("passw", "passphrase", "secret", "token", "key")
_NAME = re.compile(_NAMES)
_ASSIGNED = re.compile(
    r"""(?:[_-]?(?:access[_-])?key(?:[_-]base)?)?["'`*]{0,3}(?: ?(?::=|=|:|：) ?| is |(?P<bare> ))\**"""
    r"""(?P<quote>["'`]?)(?P<secret>[^\s"'`,;&]{6,})""",
    re.IGNORECASE,
)
# Code and placeholders that follow `password =` far more often than a real value does.
_NOT_A_VALUE = re.compile(r"[$<{\[%*(/~]|.*[(\[]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\W*$|[A-Z_]+\W*$|(?i:your|xxx)")


def mask_secrets(text: str) -> tuple[str, int]:
    """The text with its secrets masked, and how many there were."""
    lowered = text.lower()
    if len(lowered) != len(text):  # "İ" lowers to two characters, which would shift the spans
        lowered = text.replace("İ", "I").lower()
    spans = [
        match.span("secret" if "secret" in pattern.groupindex else 0)
        for hints, pattern in _COMPILED
        if any(map(lowered.__contains__, hints))
        for match in pattern.finditer(text)
    ]
    if any(map(lowered.__contains__, _NAME_HINTS)):
        spans += _assigned_values(text, lowered)
    if not spans:
        return text, 0
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces.append(text[done:start])
        done = max(done, end)
    return MASK.join([*pieces, text[done:]]), len(pieces)


def _assigned_values(text: str, lowered: str) -> list[tuple[int, int]]:
    spans = []
    done = 0
    for name in _NAME.finditer(lowered):
        match = _ASSIGNED.match(text, name.end(), name.end() + 500) if name.start() >= done else None
        if not match or _NOT_A_VALUE.match(value := match["secret"].rstrip(".)")):
            continue
        is_password = name[0].startswith("pass")
        has_digit = any(map(str.isdigit, value))
        if match["bare"]:
            # With no "=" or "is", only what looks made by a machine or for a login counts.
            is_mixed = has_digit and value != value.lower() and value != value.upper()
            is_secret = is_mixed and len(value) >= (8 if is_password else 20)
        elif is_password:
            set_off = bool(match["quote"]) or match[0].startswith("=")
            is_secret = has_digit or (set_off and "pass" not in value.lower()) or any(c in value[:-1] for c in "!@#$%")
        else:
            is_secret = len(value) >= 12 and has_digit and not value.isdigit()
        if is_secret:
            done = match.start("secret") + len(value)
            spans.append((match.start("secret"), done))
    return spans
