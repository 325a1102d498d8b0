"""These are cases as people write them, with shorthands allowed and every scalar still text."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    NonNegativeInt,
    RootModel,
    Tag,
    TypeAdapter,
    WithJsonSchema,
    model_validator,
)

from lukre_lab.suite.attachments import BY_HASH
from lukre_lab.suite.case import (
    ALWAYS,
    MAX_TURNS,
    Case,
    EarlierTurn,
    Expectation,
    ExpectedCall,
    FaultKind,
    MemberAnswer,
    Reference,
    Turn,
)
from lukre_lab.suite.scalars import with_text_scalars

MAX_MESSAGE_CHARACTERS = 65_536  # the longest message that WhatsApp sends
MAX_ANSWERS = 20
MAX_HISTORY_TOKENS = 1_000_000


def _message(text: str) -> str:
    if not text.strip():
        raise ValueError("the message is empty")
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise ValueError(f"longer than the limit of {MAX_MESSAGE_CHARACTERS:,} characters")
    return text


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return text


def _shape(value: object) -> str:
    """A mapping is a matcher if it has only a matcher's keys, and otherwise a part of a JSON value."""
    if isinstance(value, dict):
        return "<one_of>" if value and value.keys() <= WrittenMatcher.model_fields.keys() else "<mapping>"
    return "<list>" if isinstance(value, list) else "<text>"


def _call_shape(value: object) -> str:
    return "<text>" if not isinstance(value, dict) else "<one_of>" if "one_of" in value else "<mapping>"


def _text_or_list(value: object) -> str:
    return "<list>" if isinstance(value, list) else "<text>"


def _list_or_mapping(value: object) -> str:
    return "<mapping>" if isinstance(value, dict) else "<list>"


# An editor's own YAML parser types `45.90` and `true`, so the schema lets them stand for text.
_ANY_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
Text = Annotated[str, _ANY_SCALAR]
Name = Annotated[str, Field(min_length=1, max_length=200), _ANY_SCALAR]
Phrase = Annotated[str, Field(min_length=1), _ANY_SCALAR]  # the empty phrase is in every reply
Message = Annotated[str, AfterValidator(_message), _ANY_SCALAR]
Options = Annotated[list[Text | None], Field(min_length=1)]
_ONE_TOOL = Field(min_length=1, max_length=1)


Pattern = Annotated[Phrase, Field(max_length=1000), AfterValidator(_pattern)]
Patterns = Annotated[
    Annotated[Pattern, Tag("<text>")] | Annotated[list[Pattern], Tag("<list>")], Discriminator(_text_or_list)
]


class Written(BaseModel):
    """This is the base of the models of a case file, which refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class WrittenMatcher(Written):
    """A matcher accepts more than one value. It is exactly one of `one_of`, `contains` and `any`."""

    one_of: Options | None = None
    contains: Phrase | None = Field(None, description="Ignores case and accents.")
    any: bool | None = None
    holds: Any = Field(None, description="A JSON value, or a part of one.")

    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if [self.one_of, self.contains, self.any, self.holds].count(None) != 3 or self.any is False:
            raise ValueError("a matcher is exactly one of {one_of: [...]}, {contains: text} and {any: true}")
        return self


_NO_MATCHER = {"type": "object", "not": {"propertyNames": {"enum": list(WrittenMatcher.model_fields)}}}
WrittenCell = Annotated[
    Annotated[Text | None, Tag("<text>")]
    | Annotated[Annotated[list[Any], WithJsonSchema({"type": "array"})], Tag("<list>")]
    | Annotated[WrittenMatcher, Tag("<one_of>")]
    | Annotated[Annotated[dict[str, Any], WithJsonSchema(_NO_MATCHER)], Tag("<mapping>")],
    Discriminator(_shape),
]
WrittenRow = dict[str, WrittenCell]
WrittenGiven = dict[str, list[dict[str, Any]]]  # only a JSON column takes a mapping or a list


class OneOfTools(Written):
    """This expects a call of any one of several tools."""

    one_of: Annotated[list[Name], Field(min_length=1)]
    arguments: WrittenRow = {}


WrittenCall = Annotated[
    Annotated[Name, Tag("<text>")]
    | Annotated[OneOfTools, Tag("<one_of>")]
    | Annotated[dict[str, WrittenRow | None], _ONE_TOOL, Tag("<mapping>")],
    Discriminator(_call_shape),
]


class WrittenTools(Written):
    """This says which tools a turn must and must not call."""

    called: list[WrittenCall] = []
    ordered: bool = False
    forbidden: list[Name] = []
    max_calls: NonNegativeInt | None = None


class WrittenReply(Written):
    """This says what a turn's reply must and must not contain."""

    numbers: list[Text] = Field([], description="Numbers that the reply must give.")
    allow: dict[str, Text] = Field({}, description="Numbers or dates that the reply may derive, by name.")
    contains_any: list[Phrase] = []
    contains_all: list[Phrase] = []
    matches: Patterns = Field([], description="Regular expressions, each of which must be found in the reply.")
    excludes: list[Phrase] = []


class WrittenRoute(Written):
    """A route is one acceptable way to handle a turn."""

    tools: Annotated[
        Annotated[list[WrittenCall], Tag("<list>")] | Annotated[WrittenTools, Tag("<mapping>")],
        Discriminator(_list_or_mapping),
    ] = []
    created: dict[str, list[WrittenRow]] = Field({}, description="New rows, by table.")
    updated: dict[str, list[WrittenRow]] = Field({}, description="Each row has a ref and what changed.")
    deleted: dict[str, list[Name]] = Field({}, description="Refs, by table.")
    reply: WrittenReply | None = None
    asks: bool = Field(False, description="The agent must ask a question before it changes any row.")


class WrittenExpect(WrittenRoute):
    """This says what the agent must do in a turn. `either` lists alternative routes."""

    either: Annotated[list[WrittenRoute], Field(min_length=1)] | None = Field(
        None, description="Alternative routes. Each inherits the keys beside `either` that it does not set."
    )


class WrittenReference(Written):
    """A reference is one correct answer to a turn, written as tool calls and a reply."""

    calls: list[
        Annotated[
            Annotated[Name, Tag("<text>")] | Annotated[dict[str, dict[str, Any] | None], _ONE_TOOL, Tag("<mapping>")],
            Discriminator(lambda value: "<mapping>" if isinstance(value, dict) else "<text>"),
        ]
    ] = []
    reply: Message


WrittenSteps = Annotated[
    Annotated[WrittenReference, Tag("<mapping>")]
    | Annotated[list[WrittenReference], Field(min_length=1), Tag("<list>")],
    Discriminator(_list_or_mapping),
]
Phrases = Annotated[
    Annotated[Phrase, Tag("<text>")] | Annotated[list[Phrase], Tag("<list>")], Discriminator(_text_or_list)
]


class WrittenAnswer(Written):
    """This is what the member says if the agent asks."""

    say: Message
    when: Phrases = Field([], description="Words of which the agent's message must hold one. A final * is any ending.")
    member: Name | None = Field(None, alias="from")


class WrittenGoal(Written):
    """A model plays the member from what it wants and knows."""

    wants: Message
    knows: Phrases = Field([], description="Facts that the member gives if asked.")
    mentions: Phrases = Field([], description="Words of which the member must say one.")


class WrittenFault(Written):
    """A tool call fails, or the service commits and the result is lost."""

    tool: Name = Field(description='A tool, or "*" for every tool of the services.')
    does: FaultKind
    times: Annotated[
        Annotated[int, Field(ge=1, le=ALWAYS)],
        BeforeValidator(lambda times: ALWAYS if times == "always" else times),
        WithJsonSchema({"anyOf": [{"type": "integer", "minimum": 1}, {"const": "always"}]}),
    ] = 1


class WrittenEarlierTurn(Written):
    """This is a message from before the case begins, with the agent's reply."""

    say: Message
    reply: Message
    member: Name | None = Field(None, alias="from")


class WrittenStretch(Written):
    """These earlier turns are repeated until they fill about this many tokens."""

    tokens: Annotated[int, Field(ge=1, le=MAX_HISTORY_TOKENS)]
    repeat: Annotated[list[WrittenEarlierTurn], Field(min_length=1)]


WrittenHistory = Annotated[
    Annotated[WrittenEarlierTurn, Tag("<mapping>")] | Annotated[WrittenStretch, Tag("<list>")],
    Discriminator(
        lambda value: "<list>" if isinstance(value, dict) and {"tokens", "repeat"} & {*value} else "<mapping>"
    ),
]


class WrittenTurn(Written):
    """A turn is one message from a member, with what the agent must do in response."""

    say: Message | None = None
    voice: Message | None = Field(None, description="In place of `say`: the transcript of a voice note.")
    goal: WrittenGoal | None = Field(None, description="In place of `say`: --member-model plays the member.")
    attach: Phrase | None = Field(None, description="A photo or a PDF, relative to this file.")
    shows: Text | None = Field(None, description="What is written in the attachment. Only graders and judges see it.")
    member: Name | None = Field(None, alias="from", description="Who speaks; the first member by default.")
    today: Text | None = Field(None, description="The clock moves to this date.")
    answers: list[WrittenAnswer] = Field([], max_length=MAX_ANSWERS, description="Said only if the agent asks.")
    faults: list[WrittenFault] = []
    expect: WrittenExpect | None = Field(None, description="Left out, the turn expects no change.")
    reference: WrittenSteps | None = Field(None, description="One right way through the turn, a step for each message.")
    wrong: dict[str, WrittenSteps] = Field({}, description="Plausible wrong agents by name, which must fail.")


class WrittenCase(Written):
    """A case is a test conversation, with what the agent must do in it."""

    id: Name | None = Field(None, description="The file's name by default, when it holds one case.")
    tags: list[Name] = []
    note: Text | None = None
    rubric: Annotated[Text, Field(max_length=50_000)] | None = Field(None, description="What a judge is to look for.")
    status: Literal["ready", "draft"] = "ready"
    source: Text | None = Field(None, description="`synthetic`, or where a real case came from.")
    fictional: list[Text] = Field([], description="Made-up values in a real case, which the mask leaves as they are.")
    today: Text | None = Field(None, description="The agent's and the service's clock.")
    members: Annotated[list[Name], Field(min_length=1)] | None = None
    fixtures: list[Name] = Field([], description="Shared rows from _fixtures.yaml, stored before `given`.")
    given: WrittenGiven = Field({}, description="Rows stored before the first turn, by table.")
    chat: Literal["direct", "group"] = Field("direct", description="`group` puts all members in one chat.")
    history: list[WrittenHistory] = Field([], description="Earlier messages, shown to the model and not graded.")
    turns: Annotated[list[WrittenTurn], Field(min_length=1, max_length=MAX_TURNS)]


class WrittenFixtures(RootModel[dict[str, WrittenGiven]]):
    """Fixtures are named sets of rows, as name -> table -> rows."""


def case_file_schema() -> dict[str, Any]:
    """The JSON Schema of a case file, for editors."""
    return TypeAdapter(WrittenCase | list[WrittenCase]).json_schema()


def case_to_data(case: Case) -> dict[str, Any]:
    """Plain JSON values with text scalars. It stands alone: fixtures, `today` and `members` are spelt out."""
    data = case.model_dump(exclude={"journey", "turns", "history", "declared_synthetic"}, exclude_defaults=True)
    for stretch in case.history:
        said = [_spoken(turn, case) for turn in stretch.turns]
        data.setdefault("history", []).extend([{"tokens": stretch.tokens, "repeat": said}] if stretch.tokens else said)
    data |= {"source": case.source} if case.declared_synthetic else {}
    written: dict[str, Any] = _as_text(data | {"turns": [_turn(turn, case) for turn in case.turns]})
    return written


def expectation_to_data(expectation: Expectation) -> dict[str, Any]:
    written: dict[str, Any] = _as_text(_route(expectation))
    return written


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(inner) for inner in value]
    return (
        value.value
        if isinstance(value, _Json)
        else str(text)
        if (text := with_text_scalars(value)) is not None
        else None
    )


@dataclass(frozen=True)
class _Json:
    """This holds a value whose scalars keep their types when the case is written out."""

    value: object


def _turn(turn: Turn, case: Case) -> dict[str, Any]:
    data = turn.model_dump(include={"goal", "today", "faults"}, exclude_defaults=True)
    if turn.say and not turn.goal:
        data["voice" if turn.voice else "say"] = turn.say
    if attachment := turn.attachment:
        data |= {"attach": BY_HASH + attachment.sha256} | ({"shows": attachment.shows} if attachment.shows else {})
    if turn.answers:
        data["answers"] = [_spoken(answer, case) for answer in turn.answers]
    if turn.member != case.members[0]:
        data["from"] = turn.member
    routes = [_route(route) for route in turn.routes]
    if routes != [{}]:
        data["expect"] = routes[0] if len(routes) == 1 else {"either": routes}
    if turn.reference:
        data["reference"] = _steps(turn.reference)
    if turn.wrong:
        data["wrong"] = {name: _steps(agent) for name, agent in turn.wrong.items()}
    return data


def _spoken(said: EarlierTurn | MemberAnswer, case: Case) -> dict[str, Any]:
    is_usual = said.member == (case.members[0] if isinstance(said, EarlierTurn) else None)
    return said.model_dump(exclude={"member"}, exclude_defaults=True) | ({} if is_usual else {"from": said.member})


def _steps(reference: Reference) -> dict[str, Any] | list[dict[str, Any]]:
    steps = []
    for step in reference.steps:
        calls = [{call.name: _Json(call.arguments)} if call.arguments else call.name for call in step.calls]
        steps.append(({"calls": calls} if calls else {}) | {"reply": step.reply})
    return steps if reference.before else steps[0]


def _route(route: Expectation) -> dict[str, Any]:
    data = route.model_dump(exclude_defaults=True)
    if route.tools.called:
        called = [_call(call) for call in route.tools.called]
        data["tools"] = called if data["tools"].keys() == {"called"} else data["tools"] | {"called": called}
    return data


def _call(call: ExpectedCall) -> str | dict[str, Any]:
    data = call.model_dump(exclude={"names"}, exclude_defaults=True)
    if len(call.names) > 1:
        return {"one_of": call.names, **data}
    return {call.names[0]: data["arguments"]} if call.arguments else call.names[0]
