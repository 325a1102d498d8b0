"""Writes a draft as a case file that a person would want to edit."""

import json
import re
from collections.abc import Iterator, Sequence

from lukre_lab.langfuse.promote.given import Rebuilt, day_of, rebuild_given
from lukre_lab.langfuse.promote.stand_ins import Fiction
from lukre_lab.langfuse.promote.tool_rows import failed
from lukre_lab.langfuse.promote.turns import SeenTurn
from lukre_lab.suite.config import Config
from lukre_lab.suite.written import MAX_MESSAGE_CHARACTERS

_SHOWN_CHARACTERS = 600
_PLAIN = re.compile(r"\w(?:[\w ./$()+-]*[\w.)])?")
_NOT_TEXT = frozenset(("null", "true", "false", "yes", "no", "on", "off"))
_HEADER = """\
# A draft from a trace. It holds someone's real finances, with made-up names, phones and documents.
# 1. Read all of it, comments too, and change whatever could still identify someone.
# 2. Write `expect` under the turns. A turn without it must change no row.
# 3. Remove `status: draft`, so that the case runs and syncs.
# 4. Take `.draft` out of the file's name, so that git sees it."""
_HINT = """\
    # Write here what should happen:
    # expect:
    #   tools: [TOOL]
    #   created: {TABLE: [{COLUMN: VALUE}]}
    #   updated: {TABLE: [{ref: REF, COLUMN: VALUE}]}
    #   reply: {numbers: [AMOUNT]}"""


def draft_text(case_id: str, source: str, fiction: Fiction, gaps: Sequence[str], config: Config) -> str:
    turns, members = fiction.turns, fiction.members
    given = rebuild_given(turns, members, config)
    lines = [
        _HEADER,
        *(line for gap in [*gaps, *given.gaps, *_gaps(turns, config)] for line in _comment(f"Note: {gap}")),
        f"id: {_scalar(case_id)}",
        "status: draft",
        f"source: {_quoted(source)}",
        f"fictional: [{', '.join(map(_scalar, fiction.made_up))}] # made up, so never masked",
        f"today: {day_of(turns[-1], config)}",
        f"members: [{', '.join(map(_scalar, members))}]",
        *_given(given),
        "turns:",
    ]
    for turn in turns:
        lines += [f"  - say: {_scalar(turn.message[:MAX_MESSAGE_CHARACTERS])}"]
        if turn.member and turn.member != members[0]:
            lines += [f"    from: {_scalar(turn.member)}"]
        lines += [f"    {line}" for text in _conduct(turn, config) for line in _comment(text)]
        lines += [_HINT if turn is turns[-1] else "    # expect:", ""]
    return "\n".join(lines)


def _gaps(turns: Sequence[SeenTurn], config: Config) -> Iterator[str]:
    today = day_of(turns[-1], config)
    for number, turn in enumerate(turns, 1):
        if (day := day_of(turn, config)) != today:
            yield f"Turn {number} was on {day}, and a case has one `today`."
        for call in turn.calls:
            if call.name in config.promote.tools and not isinstance(call.result, dict | list):
                yield f"The result of {call.name} in turn {number} is cut or missing, so `given` may be wrong."


def _given(given: Rebuilt) -> Iterator[str]:
    if given.tables:
        yield "given: # only rows that tools showed; ids count from 1 again, and a ref ends in the row's old id"
    for table, rows in given.tables.items():
        yield f"  {_scalar(table)}:"
        for row in rows:
            yield from (f"    {line}" for line in _comment(row.remark))
            yield f"    - {{{', '.join(f'{_scalar(name)}: {_scalar(cell)}' for name, cell in row.cells.items())}}}"


def _conduct(turn: SeenTurn, config: Config) -> Iterator[str]:
    yield "What the agent did, which may be wrong:"
    for call in turn.calls:
        yield f"  called {call.name} {_shown(call.arguments)}"
        yield f"    {'failed' if failed(call, config) else 'got'} {_shown(call.result)}"
    yield f"  replied: {turn.reply}" if turn.reply else "  gave no reply"
    if turn.error:
        yield f"  ended in an error: {turn.error}"


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def _comment(text: str) -> list[str]:
    """`splitlines` breaks wherever YAML would, so no line escapes its comment."""
    return [f"# {'    ' if n else ''}{_visible(line)}".rstrip() for n, line in enumerate(text.splitlines())]


def _scalar(text: str) -> str:
    return text if _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT else _quoted(text)


def _quoted(text: str) -> str:
    storable = re.sub("[\0\ud800-\udfff]", "\ufffd", text)
    return _visible(json.dumps(storable, ensure_ascii=False))


def _visible(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
