"""A dialect is a provider's wire format. The relay passes bodies on as they are, and reads them only to record them."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import orjson

Json = dict[str, Any]
_MEDIA = re.compile(rb'(;base64,|"data": ?")([A-Za-z0-9+/]{64,}+=*)(?=")')  # a data URL, or Anthropic's field
_SURROGATE = re.compile("[\ud800-\udfff]")


class BrokenAnswer(Exception):
    """The provider answered 200, but the body is cut short."""

    def __init__(self) -> None:
        super().__init__("the stream ended before the answer did")


class ReportedError(Exception):
    """The provider answered 200, but the body holds an error."""

    def __init__(self, error: object) -> None:
        self.error = error


@dataclass(frozen=True)
class Prompt:
    """A prompt is a request, split into the parts that repeat from call to call."""

    instructions: Any
    tools: dict[str, Any]  # name -> definition
    messages: list[Any]
    results: list[tuple[str, Any]]  # the tool results within `messages`: tool's name, content


def text_of(value: Any) -> str:
    """Returns the words of a prompt's part, in any wire format."""
    return "\n".join(_texts(value))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for part in value for text in _texts(part))
    elif isinstance(value, dict):
        yield from _texts([value.get(key) for key in ("content", "text", "output")])


@dataclass(frozen=True)
class Answer:
    """An answer is the text and the tool calls of one model response, in any wire format."""

    text: str = ""
    calls: list[tuple[str, str]] = field(default_factory=list)  # tool's name, arguments as JSON
    truncated: bool = False
    refused: bool = False


@dataclass(frozen=True)
class StructuredQuestion:
    """This is a question that the lab itself asks a model. The answer must fit the JSON Schema, if there is one."""

    instructions: str
    text: str
    schema: Json | None  # None: the answer is plain text
    max_output_tokens: int


class Dialect(ABC):
    """A dialect reads and writes one provider's wire format."""

    path: str  # after the base URL
    models_path = "models"  # relative to the base URL
    name: str
    usage_format: tuple[str, str]  # its author and its name, as genai-prices knows them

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

    def counts_so_far(self, events: Iterable[Json]) -> Json:
        """The `usage` that a broken answer had reached, given as events or as one response."""
        parts = (event.get("response") or event.get("message") or event for event in events)
        counts = (part.get("usage") or {} for part in parts if isinstance(part, dict))
        return {name: count for usage in counts for name, count in usage.items() if count is not None}

    @abstractmethod
    def read_answer(self, response: Json) -> Answer: ...

    @abstractmethod
    def write_answer(self, answer: Answer, serial: int) -> Json:
        """A response of the relay's own making. `serial` keeps its ids apart within a conversation."""

    @abstractmethod
    def stream(self, response: Json) -> bytes:
        """The inverse of `assemble`, as server-sent events."""


def read_json(text: bytes) -> Any:
    """As leniently as the providers' SDKs, which let NaN and half an emoji through."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        value = json.loads(text.decode(errors="replace"), parse_constant=lambda _: None)
        return orjson.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def read_events(body: bytes) -> Iterator[Json]:
    """Server-sent events: a blank line ends each, and its data may take several lines."""
    name, lines = b"", list[bytes]()
    for line in [*body.splitlines(), b""]:
        if line.startswith(b"data:"):
            lines.append(line[5:])
        elif line.startswith(b"event:"):
            name = line[6:].strip()
        elif not line:
            if (data := b"\n".join(lines).strip()).startswith(b"[DONE]"):
                return
            if data:
                yield {"type": name.decode(errors="replace"), **read_json(data)}
            name, lines = b"", []


def write_events(events: Iterable[Json]) -> bytes:
    return b"".join(
        (f"event: {event['type']}\n".encode() if "type" in event else b"") + b"data: %b\n\n" % orjson.dumps(event)
        for event in events
    )


def without_media(body: bytes) -> tuple[bytes, int]:
    """Returns a request with a hash in place of each photo or PDF, and their number."""
    if b"base64" not in body:
        return body, 0
    return _MEDIA.subn(
        lambda found: b"%b[attachment %b]" % (found[1], sha256(found[2]).hexdigest()[:16].encode()), body
    )
