"""A case is a test conversation, with what the agent must do in it.

These models hold cases as loaded: fixtures and defaults are filled in, and a cell is canonical text for its
column's kind (`1234.50`, `2026-03-17`, `3`, `true`). Dumping and validating one gives it back unchanged.
"""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from lukre_lab.suite.config import Strict
from lukre_lab.suite.digest import digest

REF = "ref"  # in a row, the name by which expectations point at it
MAX_TURNS = 50
SYNTHETIC = "synthetic"


class Matcher(Strict):
    """A matcher accepts more than one value. Exactly one of its fields is set."""

    one_of: list[str | None] | None = None
    contains: str | None = None  # ignoring case and accents
    any: Literal[True] | None = None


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
    excludes: list[str] = []


class Expectation(Strict):
    """An expectation is one acceptable route through a turn: its tool calls, row changes and reply."""

    tools: ExpectedTools = ExpectedTools()
    created: dict[str, list[ExpectedRow]] = {}  # a row with a `ref` can be named by later turns
    updated: dict[str, list[ExpectedRow]] = {}  # each row has a `ref`
    deleted: dict[str, list[str]] = {}  # refs
    reply: ExpectedReply = ExpectedReply()


class ReferenceCall(Strict):
    """This is one tool call of a reference."""

    name: str
    arguments: dict[str, JsonValue] = {}


class Reference(Strict):
    """A reference is one correct answer to a turn, as tool calls and a reply."""

    calls: list[ReferenceCall] = []
    reply: str


class Turn(Strict):
    """A turn is one message from a member, with the routes that the agent may take in response."""

    say: str
    member: str
    routes: Annotated[list[Expectation], Field(min_length=1)]  # the turn passes by meeting any one
    reference: Reference | None = None


class Case(Strict):
    """A case is a conversation with the agent, and what should come of each turn."""

    id: str
    journey: str  # the folder under cases/
    tags: list[str] = []
    note: str = ""
    status: Literal["ready", "draft"] = "ready"
    source: str = SYNTHETIC  # or the link to the trace that it came from
    declared_synthetic: bool = False  # its file says so, and does not just leave `source` out
    fictional: list[str] = []  # made-up values in a real case, which the mask leaves
    today: date
    members: Annotated[list[str], Field(min_length=1)]
    given: dict[str, list[GivenRow]] = {}
    turns: Annotated[list[Turn], Field(min_length=1, max_length=MAX_TURNS)]

    @property
    def conversation_hash(self) -> str:
        """Covers all that the agent meets, so a transcript fits any case with the same hash."""
        said = [(turn.member, turn.say) for turn in self.turns]
        return digest([self.today, self.members, self.given, said])

    @property
    def definition_hash(self) -> str:
        """Covers all that decides an outcome, and so not tags, notes or references."""
        routes = [[r.model_dump(mode="json", exclude_defaults=True) for r in t.routes] for t in self.turns]
        return digest([self.conversation_hash, routes])


def cases_hash(cases: Iterable[Case]) -> str:
    return digest({case.id: case.definition_hash for case in cases})
