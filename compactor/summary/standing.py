"""Work out where an agent's work stands, from its calls. Only what the file shows is said."""

import re
import shlex
from dataclasses import replace
from itertools import chain, zip_longest

from compactor.chat import Call, Chat, EventKind, Message
from compactor.room import resize, take_what_fits
from compactor.secrets import Secrets
from compactor.summary.header import Origin
from compactor.summary.history import History, relative_to
from compactor.summary.outputs import cleaned, excerpt
from compactor.summary.redaction import find_secrets
from compactor.summary.state import Fact, State, Topic
from compactor.text.effects import checks_in, commits, moves_head
from compactor.text.error_lines import error_lines
from compactor.text.sentences import CUT
from compactor.tokens import count_tokens

# How many facts of each topic are worth their room, the most needed topic first.
MOST: dict[Topic, int] = {
    "Plans that the user refused": 5,
    "Open tasks": 12,
    "Approved plan": 1,
    "Skills loaded": 6,
    "Background agents with no report yet": 6,
    "Branch": 1,
    "Last commit": 1,
    "Pull request": 1,
    "Folder": 1,
    "Last run of each check": 4,
    "Edited since that commit": 20,
    "Edited": 20,
}
LONGEST_CHECK, REPORT_TOKENS = 70, 300
# The search command gives way where it would take more of the room than this.
SEARCH_SHARE = 0.65

_EVENT_TOPICS: dict[EventKind, Topic] = {
    "skill": "Skills loaded",
    "plan refused": "Plans that the user refused",
    "agent started": "Background agents with no report yet",
}
_COMMITTED = re.compile(r"^\[(?:([^\s\]]+)|detached HEAD) (?:\(root-commit\) )?([0-9a-f]{7,40})\] (.{1,100})", re.M)
_SWITCHED = re.compile(r"^Switched to (?:a new )?branch '([^'\s]+)'", re.MULTILINE)
# A test runner's verdict, as Go, pytest, Jest and Cargo print it, is often all that a pipe to `tail` leaves.
_FAILED_TEST = re.compile(r"^[ \t]*--- FAIL: |^FAIL\b|^test result: FAILED|(?<!\S)[1-9]\d{0,5} failed\b", re.MULTILINE)
_PULL_REQUEST = re.compile(r"https://\S+/(?:pull|merge_requests)/\d+")
_SUBJECT = re.compile(r"git commit.*")


def state_of(chat: Chat, tokens: int, origin: Origin | None = None) -> State:
    """Where things stand, in at most this many tokens. With an `origin`, it says how to search that file."""
    history = History.of(chat)
    return state_within(history, find_secrets(history), tokens, origin)


def state_within(history: History, secrets: Secrets, tokens: int, origin: Origin | None) -> State:
    ledger = _Ledger(history)
    topics = [[fact._replace(text=secrets.mask(fact.text)[0]) for fact in ledger.ranked(topic)] for topic in MOST]
    # Each topic gets its first fact before any gets its second.
    rounds = zip_longest(*(facts[:most] for facts, most in zip(topics, MOST.values(), strict=True)))
    ranked = list(filter(None, chain(*rounds)))
    room = min(REPORT_TOKENS, tokens - count_tokens(State(report=CUT).render()))
    frame = State(report=excerpt(cleaned(ledger.report, secrets), room, has_failed=False) if room > 0 else "")
    searching = replace(frame, search=_search_command(origin) if origin and ledger.has_shell else "")
    if _size(searching) - _size(frame) <= (tokens - _size(frame)) * SEARCH_SHARE:
        frame = searching

    def build(room: int) -> State:
        kept = set(take_what_fits(ranked, lambda fact: count_tokens(fact.render()) + 1, room))
        cut = ledger.cut.union(fact.topic for fact in chain(*topics) if fact not in kept)
        facts = sorted((fact for fact in chain(*topics) if fact in kept), key=lambda fact: fact.number or 0)
        return replace(frame, facts=facts, cut=frozenset(cut))

    state, size = resize(build, _size, tokens)
    return state if size <= tokens else State()


def _size(state: State) -> int:
    return count_tokens(state.render())


def _search_command(origin: Origin) -> str:
    chat = f" --chat {origin.chat}" if origin.chat else ""
    return f'compact {shlex.quote(origin.source)}{chat} --search "WORDS"' if origin.source else ""


class _Ledger:
    """The facts of an earlier summary, brought up to date by each message since."""

    def __init__(self, history: History) -> None:
        earlier = history.earlier.state if history.earlier else State()
        self._facts: dict[Topic, dict[str, Fact]] = {topic: {} for topic in MOST}
        self._last_runs: dict[str, Call] = {}
        self._project, self._committed_on = history.project, ""
        for fact in earlier.facts:
            self._add(fact)
        self.cut = set(earlier.cut)
        self.report = earlier.report * all(
            m.number <= history.earlier_total or m.role == "user" for m in history.messages
        )
        self.has_shell = bool(history.project or self._facts["Last run of each check"])
        self._has_worked_on_tasks = False
        listed = [step for made in history.earlier_calls if made.call.kind == "plan" for step in made.steps()]
        self._set_first_branch(history)
        for message in (*listed, *history.superseded, *history.messages):
            self._read(message)
        for kind, text, number in history.events:
            self._read_event(kind, text, number)
        if history.project:
            self._set(Fact("Folder", history.project))
        if history.branch:
            self._set(Fact("Branch", history.branch))

    def _set_first_branch(self, history: History) -> None:
        for kind, text, _ in history.events:
            if kind == "first branch" and not self._facts["Branch"]:
                self._set(Fact("Branch", text))

    def ranked(self, topic: Topic) -> list[Fact]:
        """The latest first, but tasks in their own order."""
        facts = list(self._facts[topic].values())
        if topic == "Last run of each check":
            facts = list(dict.fromkeys(map(self._with_verdict, facts)))
        elif topic == "Last commit" and self._committed_on and self._committed_on not in self._facts["Branch"]:
            # It would pass for a commit on the present branch.
            facts = [fact._replace(text=f"[{self._committed_on}] {fact.text}") for fact in facts]
        return facts if topic == "Open tasks" else facts[::-1]

    def _with_verdict(self, fact: Fact) -> Fact:
        """A pipe hides a check's exit code."""
        call = self._last_runs.get(fact.text)
        has_errors = call and not fact.remark and (error_lines(call.output) or _FAILED_TEST.search(call.output))
        return fact._replace(remark="printed errors") if has_errors else fact

    def _add(self, fact: Fact) -> None:
        keys = checks_in(fact.text) if fact.topic == "Last run of each check" else []
        for key in keys or [fact.text or str(fact.number)]:
            self._facts[fact.topic].pop(key, None)
            self._facts[fact.topic][key] = fact

    def _clear(self, *topics: Topic) -> None:
        for topic in topics:
            self._facts[topic].clear()
        self.cut.difference_update(topics)

    def _set(self, fact: Fact) -> None:
        self._clear(fact.topic)
        self._add(fact)

    def _read(self, message: Message) -> None:
        for call in message.calls:
            if call.kind == "plan":
                self._list_tasks(call.target, message.number)
            elif call.kind == "run":
                self._read_command(call, message.number)
            elif call.kind == "edit" and call.outcome == "done":
                topic: Topic = "Edited since that commit" if self._facts["Last commit"] else "Edited"
                for path in call.target.removesuffix(f" {CUT}").rstrip(",").split(", "):
                    self._add(Fact(topic, path, message.number))
            self._has_worked_on_tasks |= call.effect == "changes" and call.outcome == "done"
        if self._has_worked_on_tasks and message.role == "assistant" and not message.calls:
            # The work went on to a final answer and the list was left behind, so nothing shows what is still open.
            self._clear("Open tasks")

    def _list_tasks(self, tasks: str, number: int) -> None:
        self._clear("Open tasks")
        self._has_worked_on_tasks = False
        for task in filter(None, tasks.split("; ")):
            self._add(Fact("Open tasks", task, number))

    def _read_command(self, call: Call, number: int) -> None:
        self.has_shell = True
        if call.effect == "looks" or call.outcome == "refused":
            return
        if checks := checks_in(call.target):
            text = call.target if len(call.target) <= LONGEST_CHECK else "; ".join(f"{name} {CUT}" for name in checks)
            self._add(Fact("Last run of each check", text, number, call.outcome * (call.outcome != "done")))
            self._last_runs[text] = call
        if "git" in call.target:
            self._read_git(call, number)
        if "pr create" in call.target and (url := _PULL_REQUEST.search(call.output)):
            self._set(Fact("Pull request", url[0], number))

    def _read_git(self, call: Call, number: int) -> None:
        branches = _SWITCHED.findall(call.output)
        if commits(call.target):
            made = _COMMITTED.findall(call.output)
            if made or call.outcome == "done":
                branches += [branch for branch, _, _ in made if branch]
                command = _SUBJECT.search(call.target)
                text = " ".join(made[-1][1:]) if made else command[0] if command else call.target
                self._set(Fact("Last commit", text, number))
                self._clear("Edited", "Edited since that commit")
                self._committed_on = made[-1][0] if made else ""
        if moves_head(call.target):
            self._forget_commit()
        if branches:
            self._set(Fact("Branch", branches[-1]))

    def _forget_commit(self) -> None:
        """Its hash may be gone, and the edits since may be committed."""
        for fact in self._facts["Edited since that commit"].values():
            self._add(fact._replace(topic="Edited"))
        self.cut.update(["Edited"] * ("Edited since that commit" in self.cut))
        self._clear("Last commit", "Edited since that commit")

    def _read_event(self, kind: EventKind, text: str, number: int) -> None:
        if kind == "report":
            self.report = text
        elif kind == "agent ended":
            self._facts["Background agents with no report yet"].pop(text, None)
        elif kind == "pull request":
            self._set(Fact("Pull request", text))
        elif kind == "plan approved":
            self._set(Fact("Approved plan", relative_to(self._project, text), number))
        elif kind in _EVENT_TOPICS and (kind != "plan refused" or number):
            self._add(Fact(_EVENT_TOPICS[kind], "" if kind == "plan refused" else text, number))
