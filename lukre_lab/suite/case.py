"""A case is a test conversation, with what the agent must do in it.

These models hold cases as loaded: fixtures and defaults are filled in, and a cell is canonical text for its
column's kind (`1234.50`, `2026-03-17`, `3`, `true`). Dumping and validating one gives it back unchanged.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue

from lukre_lab.suite.config import Strict
from lukre_lab.suite.digest import digest

REF = "ref"  # in a row, the name by which expectations point at it
TENANT = "tenant"  # the ref of the trial's own tenant
REF_CELL = re.compile(r"\{ref:([^{}]+)\}")  # stands for that row's key
MAX_TURNS = 50
SYNTHETIC = "synthetic"
FaultKind = Literal["error", "timeout", "lose_result"]  # only with the last does the call reach the service
ANY_TOOL, ALWAYS = "*", 1000  # in a tool fault
CHARACTERS_A_TOKEN = 4  # as agents' runtimes estimate it
ATTACHMENT_ENDINGS = {"image/png": ".png", "image/jpeg": ".jpg", "image/webp": ".webp", "application/pdf": ".pdf"}
_CIRCUMSTANCES = {"answers", "goal", "today", "faults", "attachment", "voice"}


class Matcher(Strict):
    """A matcher accepts more than one value. Exactly one of its fields is set."""

    one_of: list[str | None] | None = None
    contains: str | None = None  # ignoring case and accents
    any: Literal[True] | None = None
    holds: str | None = None  # JSON: the value, or for an object, some of its keys


Cell = str | Matcher | None
GivenRow = dict[str, str | None]
ExpectedRow = dict[str, Cell]


class ExpectedCall(Strict):
    """This expects a successful call of any of `names`, whose arguments include these."""

    names: Annotated[list[str], Field(min_length=1)]
    arguments: dict[str, Cell] = {}


class ExpectedTools(Strict):
    """This says which tools a turn must and must not call."""

    called: list[ExpectedCall] = []
    ordered: bool = False
    forbidden: list[str] = []
    max_calls: int | None = None


class ExpectedReply(Strict):
    """This says what a turn's reply must and must not contain."""

    numbers: list[Decimal] = []
    allow: dict[str, str] = {}  # name -> a number or ISO date that the reply may derive from the data
    contains_any: list[str] = []
    contains_all: list[str] = []
    matches: list[str] = []  # regular expressions
    excludes: list[str] = []


class Expectation(Strict):
    """An expectation is one acceptable route through a turn: its tool calls, row changes and reply."""

    tools: ExpectedTools = ExpectedTools()
    created: dict[str, list[ExpectedRow]] = {}  # a row with a `ref` can be named by later turns
    updated: dict[str, list[ExpectedRow]] = {}  # each row has a `ref`
    deleted: dict[str, list[str]] = {}  # refs
    reply: ExpectedReply = ExpectedReply()
    asks: bool = False  # the agent must ask a question before it changes any row


class ReferenceCall(Strict):
    """This is one tool call of a reference."""

    name: str
    arguments: dict[str, JsonValue] = {}


class Reference(Strict):
    """A reference is one correct answer to a turn, as tool calls and a reply."""

    calls: list[ReferenceCall] = []
    reply: str
    before: list["Reference"] = []  # the questions that come first, each of which the member answers

    @property
    def steps(self) -> list["Reference"]:
        return [*self.before, self]


class MemberAnswer(Strict):
    """This is what a member says if the agent asks."""

    say: str
    when: list[str] = []  # words of which the agent's message must hold one; with none, it fits any question
    member: str | None = None  # None: the turn's own


class Goal(Strict):
    """A goal is what a model that plays the member wants and knows."""

    wants: str
    knows: list[str] = []
    mentions: list[str] = []  # words of which the member must say one; with none, those of the goal itself


class ToolFault(Strict):
    """A tool fault makes the next calls of a tool go wrong."""

    tool: str  # or ANY_TOOL
    does: FaultKind
    times: int = 1


class Attachment(Strict):
    """An attachment is a photo or a PDF that comes with a message."""

    name: str
    media_type: str
    sha256: str
    shows: str = ""  # what is written in it, for the graders and the judges
    path: Path | None = Field(None, exclude=True)  # where its bytes are on this machine

    @property
    def stored_name(self) -> str:
        """A run's folder may come from anywhere, so nothing in it can name another path."""
        return re.sub(r"\W", "", self.sha256)[:32] + ATTACHMENT_ENDINGS.get(self.media_type, "")


class EarlierTurn(Strict):
    """This is a message from before the case begins, with the agent's reply."""

    say: str
    reply: str
    member: str


class Stretch(Strict):
    """A stretch of history is some earlier turns, repeated until they fill a number of tokens."""

    turns: Annotated[list[EarlierTurn], Field(min_length=1)]
    tokens: int = 0  # 0: they are said once

    def written_out(self) -> Iterator[EarlierTurn]:
        yield from self.turns
        left = self.tokens * CHARACTERS_A_TOKEN - sum(len(turn.say + turn.reply) for turn in self.turns)
        for turn in cycle(self.turns):
            if left <= 0:
                return
            left -= len(turn.say + turn.reply) or 1
            yield turn


class Turn(Strict):
    """A turn is one message from a member, with the routes that the agent may take in response."""

    say: str
    member: str
    routes: Annotated[list[Expectation], Field(min_length=1)]  # the turn passes by meeting any one
    reference: Reference | None = None
    wrong: dict[str, Reference] = {}  # plausible wrong agents by name, which `lab check` plays
    answers: list[MemberAnswer] = []
    goal: Goal | None = None  # then `say` holds what the member wants
    today: date | None = None  # where the clock moves
    faults: list[ToolFault] = []
    attachment: Attachment | None = None
    voice: bool = False  # `say` is the transcript of a voice note


class Case(Strict):
    """A case is a conversation with the agent, and what should come of each turn."""

    id: str
    journey: str  # the folder under cases/
    tags: list[str] = []
    note: str = ""
    rubric: str = ""  # for a judge of this case alone
    status: Literal["ready", "draft"] = "ready"
    source: str = SYNTHETIC  # or the link to the trace that it came from
    declared_synthetic: bool = False  # its file says so, and does not just leave `source` out
    fictional: list[str] = []  # made-up values in a real case, which the mask leaves
    today: date
    members: Annotated[list[str], Field(min_length=1)]
    given: dict[str, list[GivenRow]] = {}
    chat: Literal["direct", "group"] = "direct"
    history: list[Stretch] = []
    turns: Annotated[list[Turn], Field(min_length=1, max_length=MAX_TURNS)]

    def day_of(self, turn: int) -> date:
        return next((each.today for each in reversed(self.turns[: turn + 1]) if each.today), self.today)

    @property
    def attachments(self) -> list[Attachment]:
        return [turn.attachment for turn in self.turns if turn.attachment]

    @property
    def conversation_hash(self) -> str:
        """Covers all that the agent meets, so a transcript fits any case with the same hash."""
        said = [(turn.member, turn.say) for turn in self.turns]
        # A case that has none of these keeps the hash under which earlier runs stored it.
        around: Any = {"chat": True, "history": True, "turns": {"__all__": _CIRCUMSTANCES}}
        more = self.model_dump(mode="json", include=around, exclude_defaults=True)
        for turn in more["turns"]:
            turn.get("attachment", {}).pop("shows", None)
        is_plain = more.keys() == {"turns"} and not any(more["turns"])
        return digest([self.today, self.members, self.given, said, *([] if is_plain else [more])])

    @property
    def definition_hash(self) -> str:
        """Covers all that decides an outcome, and so not tags, notes or references."""
        routes = [[r.model_dump(mode="json", exclude_defaults=True) for r in t.routes] for t in self.turns]
        return digest([self.conversation_hash, routes, *(attachment.shows for attachment in self.attachments)])


def cases_hash(cases: Iterable[Case]) -> str:
    return digest({case.id: case.definition_hash for case in cases})
