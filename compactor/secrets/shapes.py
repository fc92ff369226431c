"""Secrets that are known by their own shape, or by their place in a URL or a command."""

from collections.abc import Iterator

from compactor.patterns import inside_any, lazy_pattern
from compactor.secrets.values import Span, is_placeholder

# Each pattern is tried only on text that holds one of its hints, which is far cheaper than a scan.
# The group `secret` is masked; without one, the whole match is.
_KEY_START = r"(?<![A-Za-z0-9_-])"
_ARGUMENT = r"""(?P<quote>["'])?(?P<secret>(?(quote)[^\n"']|[^\s"'`]){3,200})"""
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
    (("discord",), r"discord(?:app)?\.com/api/webhooks/\d{1,30}/(?P<secret>[\w-]{20,})"),
    (("sig=", "signature="), r"[?&](?:sig|X-(?:Amz|Goog)-Signature)=(?P<secret>[\w%+/=-]{20,})"),
    (
        ("curl ",),
        r"""curl (?:[^\n]|\\\n){0,300}?(?<= )(?:-u ?|--user[ =])(?P<quote>["'])?[^\s:"']{1,100}:"""
        r"""(?P<secret>(?(quote)[^\n"']|[^\s"'`]){3,200})""",
    ),
    (("mysql", "mariadb"), r"(?:mysql|mariadb)[^\n|;&]{0,200}? -p(?![\d:]{1,20}\s)" + _ARGUMENT),
    (
        ("sshpass", " login ", "mongo", "sqlcmd"),
        r"(?:sshpass|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)|sqlcmd)(?: [^\s|;&]{1,100}){0,12}? -[pP] "
        + _ARGUMENT,
    ),
    (("redis-cli",), r"redis-cli[^\n|;&]{0,200}? -a " + _ARGUMENT),
    (("identified ",), r"""(?i:identified (?:with \w{1,40} )?by) (?=["'])""" + _ARGUMENT),
    # To the last "@" before the host: people paste passwords without escaping them. A number and "/" are a port.
    (
        ("://",),
        r"""://[^\s:/?#\["'`]{0,100}:(?!\d{1,5}[/?#,)\]]|\$\{?\w{1,40}\}?/)(?P<secret>[^\s"'`]{1,200}?)"""
        r"""@(?=[\w\[$<{])(?:(?=[\w-]{1,60}[.:][\w.:-]{1,100}[/?])|(?![^\s,;"'`]{0,100}@))""",
    ),
    (("@tcp(",), r":(?P<secret>[^\s:]{3,200})@tcp\("),
]
_COMPILED = [(hints, lazy_pattern(pattern)) for hints, pattern in _PATTERNS]
_ANY_HINT = inside_any(hint for hints, _ in _PATTERNS for hint in hints)


def shaped_secrets(text: str, lowered: str) -> Iterator[Span]:
    if not _ANY_HINT.search(lowered):
        return
    for hints, pattern in _COMPILED:
        if any(map(lowered.__contains__, hints)):
            group = pattern.groupindex.get("secret", 0)
            for match in pattern.finditer(text):
                if not (group and is_placeholder(match[group])):
                    yield match.span(group)
