"""What the relay needs to know of a wire format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson

from lukre_lab.common.pricing import Usage

Json = dict[str, Any]


class BrokenAnswer(Exception):
    """A 200 whose body is cut short, is not the format, or reports a failure."""


@dataclass(frozen=True)
class Prompt:
    """A request, split into the parts that repeat from call to call."""

    instructions: Any
    tools: dict[str, Any]  # name -> definition
    messages: list[Any]
    results: list[tuple[str, Any]]  # the tool results within `messages`: tool's name, content


@dataclass(frozen=True)
class Answer:
    text: str = ""
    calls: list[tuple[str, str]] = field(default_factory=list)  # tool's name, arguments as JSON
    usage: Usage | None = None  # None: the provider did not say
    truncated: bool = False
    refused: bool = False


@dataclass(frozen=True)
class StructuredQuestion:
    """A question of the lab's own, whose answer must fit a JSON Schema."""

    instructions: str
    text: str
    schema: Json
    max_output_tokens: int


class Dialect(ABC):
    path: str  # after the base URL
    models_path = "models"  # relative to the base URL
    hermes_mode: str
    hermes_path = "/v1"  # the base URL's path, as Hermes is given it

    def headers(self, key: str) -> dict[str, str]:
        return {"authorization": f"Bearer {key}"} if key else {}

    @abstractmethod
    def read_prompt(self, request: Json) -> Prompt: ...

    @abstractmethod
    def structured_request(self, model: str, provider: str | None, question: StructuredQuestion) -> Json:
        """The JSON comes back as the answer's text."""

    @abstractmethod
    def assemble(self, events: Iterable[Json]) -> Json:
        """The response that a stream's events add up to."""

    @abstractmethod
    def usage_so_far(self, events: Iterable[Json]) -> Usage | None:
        """What the provider had counted by the end of a broken answer, given as events or as one response."""

    @abstractmethod
    def read_answer(self, response: Json) -> Answer: ...

    @abstractmethod
    def write_answer(self, answer: Answer, serial: int) -> Json:
        """A response of the relay's own making. `serial` keeps its ids apart within a conversation."""

    @abstractmethod
    def stream(self, response: Json) -> bytes:
        """The inverse of `assemble`, as server-sent events."""


def read_events(body: bytes) -> Iterator[Json]:
    for line in body.splitlines():
        if line.startswith(b"data:") and (data := line[5:].strip()) not in (b"", b"[DONE]"):
            yield orjson.loads(data)


def write_events(events: Iterable[Json]) -> bytes:
    return b"".join(
        (f"event: {event['type']}\n".encode() if "type" in event else b"") + b"data: %b\n\n" % orjson.dumps(event)
        for event in events
    )
