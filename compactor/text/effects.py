"""Whether a call changed something. What is not known to only look or check counts as a change."""

import re

from compactor.chat import CallKind, Effect
from compactor.patterns import lazy_pattern

_NAME_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_THINKING_TOOL = lazy_pattern(
    r"(?:sequential ?)?think(?:ing)?|todo ?(?:read|write)|task (?:create|update)"
    r"|tool search|report intent|\w+ plan mode|wait.*"
)
_LOOKING_VERBS = frozenset(
    "read view grep glob ls list find cat get search fetch lookup show describe inspect calculate screenshot "  # noqa: SIM905
    "skill websearch webfetch retrieve".split()
)
_CHANGING_WORDS = frozenset(
    "and or create update set delete remove add edit write replace send post put cancel book mark clear reset "  # noqa: SIM905
    "take make save restore apply run execute start stop close move rename submit approve issue".split()
)
# These also name things, so they only tell as a name's verb: `get_issue`, but `issue_refund`.
_ALSO_NOUNS = frozenset({"issue", "post", "book", "run", "set", "update"})

_QUOTED = lazy_pattern(r"""'[^']*'|"(?:[^"\\]|\\.)*+"|\\\n""", re.DOTALL)
_SUBSTITUTION = lazy_pattern(r"\$\([^()\n]*")
_HARMLESS_REDIRECTION = lazy_pattern(r"\d?>&\d|[\d&]?>>? ?/dev/null")
_SEPARATOR = lazy_pattern(r"[;&|\n`()]+")
_WRAPPER = lazy_pattern(
    r"(?:(?:\w+=\S*|[!{}$]|do|then|else|if|time|env|timeout \S+|xargs(?: -\S+)*|npx|bunx|(?:uv|poetry) run"
    r"|bundle exec|python3? -m)(?:\s+|$))*(?:\S*/(?=\S))?"
)
_LOOKS = lazy_pattern(
    r"(?:ls|cat|head|tail|grep|egrep|rg|ag|fd|nl|wc|pwd|cd|echo|printf|which|type|tree|sleep|stat|file|du|df|ps|lsof"
    r"|pgrep|diff|cut|tr|uniq|jq|date|whoami|uname|true|test|\[+|for|done|fi|basename|dirname|realpath|printenv"
    r"|command -v|(?:sed|sort|awk)(?!.* -(?:\w*[io]\b|-in-place))|find(?!.* -(?:delete|exec|ok))"
    r"|Get-\w+|Select-\w+|go (?:doc|list|env|version)|docker (?:ps|logs|images|inspect)|kubectl (?:get|describe|logs)"
    r"|git(?: -C \S+| --no-pager)* (?:status|diff|log|show|grep|blame|rev-parse|rev-list|ls-files|ls-tree|ls-remote"
    r"|merge-base|cat-file|check-ignore|(?:stash|worktree) list|(?:branch|remote|tag)(?: -[alrv]+| --show-current)*$)"
    r"|gh \w+ (?:view|list|checks|diff|status|watch)|gh api(?!.* (?:-[XfF]|--(?:method|input|field|raw-field)))"
    r"|\S+ --(?:help|version)$|#.*)(?:\s|$)"
)
_CHECK = lazy_pattern(
    r"(?:pytest|unittest|tox|mypy|pyright|flake8|pylint|ruff check|eslint|tsc|jest|vitest|mocha|rspec|rubocop|phpunit"
    r"|ctest|shellcheck|golangci-lint|playwright test|(?:go|cargo|dotnet|swift|deno) (?:test|vet|build|check|clippy)"
    r"|(?:npm|pnpm|yarn|bun|mise|make|just|task|mvn|gradlew?)(?: (?:run|exec|--?\S+(?: \S+)??))*"
    r" (?:test|lint|check|type-?check|tsc|build|verify)[\w:-]*)(?=\s|$)"
)
_FIXES = lazy_pattern(r"--(?:fix|write|update)")
_COMMIT = lazy_pattern(r"git(?: -[cC] \S+)* commit(?:\s|$)(?!.*--dry-run)")
_MOVES_HEAD = lazy_pattern(r"git(?: -[cC] \S+)* (?:rebase|cherry-pick|revert|am|merge|reset --(?:hard|soft))(?:\s|$)")
# A script that is longer than this is not read to its end.
LONGEST_COMMAND = 4000


def effect_of(kind: CallKind, tool: str, command: str) -> Effect:
    if kind == "run":
        return _command_effect(command)
    if kind != "other":
        return "changes" if kind == "edit" else "looks" if kind == "read" else "thinks"
    words = [word.lower() for word in _NAME_WORD.findall(tool.rpartition("__")[2])]
    if _THINKING_TOOL.fullmatch(" ".join(words)):
        return "thinks"
    if len(words) > 1 and words[0] in _LOOKING_VERBS:
        return "changes" if (_CHANGING_WORDS - _ALSO_NOUNS).intersection(words) else "looks"
    # The verb may follow a prefix, as in `web_search`. In `archive_list` it is a noun.
    only_looks = _LOOKING_VERBS.intersection(words[:2]) and words[1:] not in (["list"], ["view"])
    is_known = " ".join(words) in ("task output", "bash output", "browser snapshot", "task list")
    return "looks" if is_known or (only_looks and _CHANGING_WORDS.isdisjoint(words)) else "changes"


def checks_in(command: str) -> list[str]:
    """The tests, linters and builds that a command runs, without their arguments."""
    return [found[0] for part in _parts(command) if (found := _CHECK.match(part))]


def commits(command: str) -> bool:
    return "commit" in command and any(map(_COMMIT.match, _parts(command)))


def moves_head(command: str) -> bool:
    """Whether it may make, rewrite or drop commits by other means than `git commit`."""
    return any(map(_MOVES_HEAD.match, _parts(command)))


def _command_effect(command: str) -> Effect:
    effect: Effect = "looks"
    for part in _parts(command):
        if ">" in part or len(command) > LONGEST_COMMAND:
            return "changes"
        if _CHECK.match(part) and not _FIXES.search(part):
            effect = "checks"
        elif not _LOOKS.match(part):
            return "changes"
    return effect


def _emptied(quoted: re.Match[str]) -> str:
    """Commands in double quotes still run."""
    inner = _SUBSTITUTION.findall(quoted[0]) if quoted[0].startswith('"') else []
    return "''" + "".join(f"{command})true " for command in inner)


def _parts(command: str) -> list[str]:
    """Each simple command, from its program's name on, with its quoted arguments emptied."""
    bare = _HARMLESS_REDIRECTION.sub("", _QUOTED.sub(_emptied, command[:LONGEST_COMMAND]))
    return list(filter(None, (_WRAPPER.sub("", part.strip(), count=1) for part in _SEPARATOR.split(bare))))
