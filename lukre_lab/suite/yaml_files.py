"""This module reads YAML with every scalar as text, keeps line numbers, and refuses what YAML would misread."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.problems import MAX_DEPTH, NO_BREAK_SPACE, TOO_DEEP, Keys, Place, Problems, pasting_slip, quoted
from lukre_lab.suite.scalars import LITERAL, Unquoted

MAX_VALUES = 1_000_000
MAX_ALIASED_VALUES = 500_000  # what all the aliases of one file may stand for

_NULLS = frozenset(("", "~", "null", "Null", "NULL"))
_MESSAGE_KEYS = ("say", "reply", "voice", "wants", "shows")
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as libyaml counts lines
_COMMENT = re.compile(r"\s+#(\w)?")
_COLON = re.compile(r"\s*:")
_AFTER_DECIMAL_COMMA = re.compile(r"[0-9]{1,3}(?![-/0-9])")
_QUOTE_IT = "put the text in quotes"
_HINTS = (
    (re.compile(r"^ *(- *)?\t"), "indent with spaces, not tabs"),
    (re.compile(r"^[ -]*\w+: +[*&@`%]"), f"a value that starts with * & @ ` or % is special; {_QUOTE_IT}"),
    (
        re.compile(r"""^[ -]*\w+: +[^\s"'{\[][^#]*:(\s|$)"""),
        f"a colon inside a value starts a key; {_QUOTE_IT}",
    ),
    (re.compile(r"""^[ -]*\w+: +(".*"|'.*'|\[.*\]) *[^\s#]"""), "put the whole text in one pair of quotes"),
    (re.compile(r"^[ -]*\w+: +[->|] +\S"), f"a value that starts with - > or | is special; {_QUOTE_IT}"),
    (re.compile(r"[{\[][^}\]]* #"), f"' #' starts a comment; {_QUOTE_IT}"),
    (re.compile(r"^[ -]*\w+:[^\s]"), "put a space after the colon"),
)


class _Refusal(Exception):
    def __init__(self, line: int, cause: str) -> None:
        self.line, self.cause = line, cause


class _Mapping(dict[str, Any]):
    __slots__ = ("lines",)
    lines: dict[str | int, int]


class _List(list[Any]):
    __slots__ = ("lines",)
    lines: dict[str | int, int]


@dataclass(frozen=True)
class Document:
    """A document is one parsed YAML file, which knows the line of each value."""

    name: str
    data: Any
    problems: Problems

    @property
    def top(self) -> Place:
        return Place(lambda keys, cause: self.problems.add(self.name, self.line_of(keys), cause))

    def line_of(self, keys: Keys) -> int:
        """The line of the value, or of the nearest one around it that the file has."""
        value = self.data
        line: int = min(getattr(value, "lines", {}).values(), default=1)
        for key in keys:
            if key in getattr(value, "lines", ()):
                line, value = value.lines[key], value[key]
        return line


def read_yaml(path: Path, name: str, problems: Problems) -> Document | None:
    """None, with a problem, when the file cannot be read to its end."""
    try:
        text = read_text(path)
    except TextFileError as error:
        problems.add(name, None, str(error))
        return None
    return _document(text, name, problems, problems)


def check_foreign_yaml(text: str, name: str) -> None:
    """Holds another program's file to the syntax and the limits, but not to the rules for writing cases."""
    problems = Problems()
    _document(text, name, problems, _Unheard())
    problems.raise_if_any()


class _Unheard(Problems):
    def add(self, file: str, line: int | None, cause: str) -> None:
        pass


def _document(text: str, name: str, problems: Problems, slips: Problems) -> Document | None:
    try:
        return Document(name, _Builder(text, name, slips).build(), problems)
    except _Refusal as refusal:
        problems.add(name, refusal.line, refusal.cause)
    except yaml.MarkedYAMLError as error:
        problems.add(name, *_explain(error, _LINE_BREAK.split(text)))
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        problems.add(name, line, "holds a control character, which YAML does not allow; remove it")
    return None


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[int, str]:
    marked = [min(mark.line, len(lines) - 1) for mark in (error.problem_mark, error.context_mark) if mark]
    if "nesting depth" in str(error.problem):  # libyaml reads ahead, and may meet its own limit first
        return marked[0] + 1, TOO_DEEP
    # A key with a no-break space after it reads as text, so the parser only stumbles on the next line.
    for number in (*marked, max(marked[0] - 1, 0)):
        if pasted := pasting_slip(lines[number]):
            return number + 1, f"not valid YAML: {pasted}"
    for number in marked:
        for slip, hint in _HINTS:
            if slip.search(lines[number][:500]):
                return number + 1, f"not valid YAML: {hint}"
    context = f" ({error.context} from line {marked[-1] + 1})" if error.context else ""
    return marked[0] + 1, f"not valid YAML: {error.problem}{context}"


@dataclass
class _Builder:
    """Builds from libyaml's events, since its own composer has no limit on depth."""

    text: str
    name: str
    problems: Problems
    anchors: dict[str, tuple[Any, int, int]] = field(default_factory=dict)  # value, size, depth
    size: int = 0
    aliased: int = 0
    deepest: int = 0

    def __post_init__(self) -> None:
        self.next: Any = yaml.CBaseLoader(self.text).get_event
        self.lines = _LINE_BREAK.split(self.text)
        self.has_comments = "#" in self.text

    def build(self) -> Any:
        data = None
        while not isinstance(event := self.next(), yaml.StreamEndEvent):
            if isinstance(event, yaml.DocumentStartEvent):
                value = self.value(self.next(), 0)
                if data is not None and value is not None:
                    cause = "a second document starts here; write several cases as one list"
                    raise _Refusal(_line(event), cause)
                data = data if value is None else value
        return data

    def report(self, event: Any, cause: str) -> None:
        self.problems.add(self.name, _line(event), cause)

    def value(self, event: Any, depth: int, key: str | None = None) -> Any:
        if self.size - self.aliased > MAX_VALUES:
            raise _Refusal(_line(event), f"holds more than the limit of {MAX_VALUES:,} values; split the file")
        if type(event) is yaml.AliasEvent:
            return self.alias(event, depth)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            self.report(event, f"a value that starts with ! is a YAML tag; {_QUOTE_IT}")
        if event.anchor is None:
            return self.content(event, depth, key)
        size, deepest, self.deepest = self.size, self.deepest, depth
        value = self.content(event, depth, key)
        self.anchors[event.anchor] = (value, self.size - size, self.deepest - depth)
        self.deepest = max(deepest, self.deepest)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            cause = f"*{event.anchor} names no anchor that ends above it; if it is a message, {_QUOTE_IT}"
            raise _Refusal(_line(event), cause)
        value, size, height = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > MAX_ALIASED_VALUES:
            raise _Refusal(_line(event), f"aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
        self.reach(event, depth + height)
        return value

    def reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _Refusal(_line(event), TOO_DEEP)
        self.deepest = max(self.deepest, depth)

    def content(self, event: Any, depth: int, key: str | None) -> Any:
        if type(event) is not yaml.ScalarEvent:
            self.size += 1
            self.reach(event, depth + 1)
            build = self.mapping if type(event) is yaml.MappingStartEvent else self.sequence
            return build(event.flow_style, depth + 1)
        text = event.value
        self.size += 1 + len(text) // 100  # a long text weighs as several values
        if event.style or event.tag:
            if "\0" in text:
                self.report(event, "holds a null character (\\0), which PostgreSQL cannot store")
            return text
        if self.has_comments:
            self.check_comment(event, key)
        return None if text in _NULLS else Unquoted(text) if LITERAL.fullmatch(text) else text

    def check_comment(self, event: Any, key: str | None) -> None:
        end = event.end_mark
        comment = end.line < len(self.lines) and _COMMENT.match(self.lines[end.line], end.column)
        if comment and (comment[1] or key in _MESSAGE_KEYS):
            cause = f"' #' starts a comment, which cuts the text short after {quoted(event.value[-40:])}"
            self.problems.add(self.name, end.line + 1, f"{cause}; {_QUOTE_IT}")

    def colon_follows(self, key: Any) -> bool:
        return bool(_COLON.match(self.lines[key.end_mark.line], key.end_mark.column))

    def sequence(self, flow: bool, depth: int) -> _List:
        items, previous = _List(), None
        items.lines = {}
        while type(event := self.next()) is not yaml.SequenceEndEvent:
            if flow and previous and _split_number(previous, event):
                left, right = previous.value, event.value
                advice = f'write "{left},{right}" for one value, or {left}, {right} for two'
                self.report(event, f"{left},{right} in a list is ambiguous: {advice}")
            items.lines[len(items)] = _line(event)
            items.append(self.value(event, depth))
            previous = event
        return items

    def mapping(self, flow: bool, depth: int) -> _Mapping:
        pairs, merged, previous, previous_key = _Mapping(), [], None, ""
        pairs.lines = {}
        while type(key_event := self.next()) is not yaml.MappingEndEvent:
            if type(key_event) is not yaml.ScalarEvent:
                raise _Refusal(_line(key_event), f"a key must be plain text; if this is a value, {_QUOTE_IT}")
            key, event = key_event.value, self.next()
            if key != key.strip("\xa0"):  # indenting with them would move the key to the top level
                raise _Refusal(_line(key_event), NO_BREAK_SPACE)
            value = self.value(event, depth, key)
            if flow and value is None and not self.colon_follows(key_event):
                if previous and pairs.get(previous_key) and _split_number(previous, key_event):
                    pairs[previous_key] += f",{key}"
                    previous = key_event
                elif ":" in key:
                    self.report(key_event, f"{quoted(key)} needs a space after the colon")
                else:
                    self.report(key_event, f"{quoted(key)} has no key: a comma ends a value inside {{}}; {_QUOTE_IT}")
                continue
            if key == "<<" and not key_event.style:
                sources = value if isinstance(value, list) else [value]
                merged += sources
                if not all(isinstance(source, _Mapping) for source in sources):
                    raise _Refusal(_line(key_event), "<< merges only mappings")
            elif key in pairs:
                self.report(key_event, f"duplicate key {quoted(key)}; the first is on line {pairs.lines[key]}")
            else:
                pairs[key], pairs.lines[key] = value, _line(key_event)
            previous, previous_key = event, key
        for source in merged:
            for key, value in source.items():
                if key not in pairs:
                    pairs[key], pairs.lines[key] = value, source.lines[key]
        return pairs


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _split_number(left: Any, right: Any) -> bool:
    """Whether two unquoted values are digits joined by a bare comma."""
    return bool(
        {type(left), type(right)} == {yaml.ScalarEvent}
        and left.value[-1:].isdigit()
        and not (left.style or right.style)
        and right.start_mark.index == left.end_mark.index + 1
        and _AFTER_DECIMAL_COMMA.match(right.value)
    )
