"""This module writes a traced conversation as the text of a draft case."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from lukre_lab.langfuse.fictional import Fiction
from lukre_lab.langfuse.gaps import ATTACHED, TIMED_OUT
from lukre_lab.langfuse.reading import source_of
from lukre_lab.langfuse.rows import RebuiltRows, day_of, failed
from lukre_lab.results.proposal import Proposer, without_unused_refs
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.suite.case import REF, Expectation
from lukre_lab.suite.config import Config
from lukre_lab.suite.drafts import comment, quoted, scalar, yaml_lines
from lukre_lab.suite.written import MAX_MESSAGE_CHARACTERS, expectation_to_data

_SHOWN_CHARACTERS = 600
_HEADER = """\
# A draft from a trace. It holds someone's real finances, with made-up names, phones and documents.
# 1. Read all of it, comments too, and change whatever could still identify someone.
# 2. Write `expect` under the last turn, and review those that are proposed for the others.
# 3. Remove `status: draft`, so that the case runs and syncs.
# 4. Take `.draft` out of the file's name, so that git sees it."""
_HINT = """\
    # Write here what should happen:
    # expect:
    #   tools: [TOOL]
    #   created: {TABLE: [{COLUMN: VALUE}]}
    #   updated: {TABLE: [{ref: REF, COLUMN: VALUE}]}
    #   reply: {numbers: [AMOUNT]}"""
# How Hermes hands the model a voice note and a call that went wrong.
_VOICE = re.compile(r'"([^"]*\w[^"]*)"')
_FAULTS = {"lose_result": TIMED_OUT, "error": re.compile("is not connected|is unreachable")}


def draft_text(
    case_id: str,
    source: str,
    fiction: Fiction,
    gaps: Sequence[str],
    config: Config,
    earlier: int = 0,
    tags: Sequence[str] = (),
) -> str:
    """The first `earlier` turns become the case's history."""
    history, turns, members = fiction.turns[:earlier], fiction.turns[earlier:], fiction.members
    today = day_of(turns[0], config)
    given = RebuiltRows(turns, members, config)
    proposed = _proposed(turns, given, config)
    lines = [
        _HEADER,
        *(line for gap in [*gaps, *given.gaps, *_gaps(turns, config)] for line in comment(f"Note: {gap}")),
        f"id: {scalar(case_id)}",
        "status: draft",
        *[f"tags: [{', '.join(map(scalar, tags))}]"] * bool(tags),
        f"source: {quoted(source)}",
        f"fictional: [{', '.join(map(scalar, fiction.made_up))}] # made up, so never masked",
        f"today: {today}",
        f"members: [{', '.join(map(scalar, members))}]",
        *["chat: group"] * _is_a_group(fiction.turns),
        *_given(given, today, config),
        *["history:"] * bool(history),
    ]
    for turn in history:
        lines += [*_message("say", turn.said, turn, members), f"    reply: {scalar(_fitted(turn.reply) or '…')}"]
        lines += [f"    {line}" for review in source_of(turn).reviews for line in comment(review)]
    lines += ["turns:"]
    for turn, expectation in zip(turns, [*proposed, [_HINT]], strict=True):
        voice = _VOICE.fullmatch(turn.said.removeprefix(f"[{turn.member}] "))
        lines += _message("voice" if voice else "say", voice[1] if voice else turn.said, turn, members)
        if (day := day_of(turn, config)) > today:
            lines += [f"    today: {(today := day)}"]
        lines += _faults(turn)
        lines += [f"    {line}" for text in _conduct(turn, config) for line in comment(text)]
        lines += [*expectation, ""]
    return "\n".join(lines)


def _is_a_group(turns: Sequence[TurnRecord]) -> bool:
    """In production, only a group has several members in one session. A trial's trace holds all of its chats."""
    in_production = {turn.member for turn in turns if turn.member and not source_of(turn).is_trial}
    return len(in_production) > 1 or any(turn.said.startswith(f"[{turn.member}] ") for turn in turns)


def _message(key: str, text: str, turn: TurnRecord, members: Sequence[str]) -> list[str]:
    """In a group, Hermes puts the sender's name before each message."""
    said = _fitted(text.removeprefix(f"[{turn.member}] ")) or text
    sender = [f"    from: {scalar(turn.member)}"] if turn.member and turn.member != members[0] else []
    return [f"  - {key}: {scalar(said)}", *sender]


def _fitted(text: str) -> str:
    return text[:MAX_MESSAGE_CHARACTERS] if text.strip() else ""


def _is_an_error(result: object) -> bool:
    return isinstance(result, str) or (isinstance(result, dict) and "error" in result)


def _faults(turn: TurnRecord) -> list[str]:
    """A trace does not say whether a call that timed out was committed, so the draft takes the harder case."""
    errors = ((call.name, str(call.result)) for call in turn.tool_calls if _is_an_error(call.result))
    found = Counter((name, does) for name, error in errors for does, words in _FAULTS.items() if words.search(error))
    faults = [f"{{tool: {scalar(name)}, does: {does}, times: {times}}}" for (name, does), times in found.items()]
    return [f"    faults: [{', '.join(faults)}]"] if faults else []


def _gaps(turns: Sequence[TurnRecord], config: Config) -> Iterator[str]:
    for number, turn in enumerate(turns, 1):
        if ATTACHED.search(turn.said):
            yield f"Turn {number} had an attachment, which no trace holds. Put a made-up one under `attach`."
        for call in turn.tool_calls:
            if call.name in config.promote.tools and not isinstance(call.result, dict | list):
                yield f"The result of {call.name} in turn {number} is cut or missing, so `given` may be wrong."


def _given(given: RebuiltRows, today: date, config: Config) -> Iterator[str]:
    """Tables that others point at are stored first, and rows in their old order."""
    keys = {
        table: sorted((key for key, row in rows.items() if not row.unread), key=lambda key: (len(key), key))
        for table, rows in given.start.items()
    }
    new_ids = {table: {key: str(number) for number, key in enumerate(old, 1)} for table, old in keys.items()}
    if any(keys.values()):
        yield "given: # only what tools showed; ids count from 1 again, and a ref ends in the row's old id"
    targets = {link.target for link in config.promote.links}
    for name in sorted(filter(keys.get, keys), key=lambda table: table not in targets):
        table, remark = config.tables[name], ""
        yield f"  {scalar(name)}:"
        for row in map(given.start[name].__getitem__, keys[name]):
            # A table's `sample` has the columns that a row cannot do without, so it fills what the trace lacks.
            lacking = {c: str(today) if table.columns.get(c) == "date" else v for c, v in table.sample.items()}
            lacking = {column: cell for column, cell in lacking.items() if column not in row.cells}
            cells = ({REF: row.ref} if row.ref else {}) | row.cells | lacking
            for link in (link for link in config.promote.links if link.table == name):
                if new_id := new_ids[link.target].get(cells.pop(link.column, "")):
                    cells[link.column] = new_id
            own = row.remark or f"made up, as the trace lacks it: {', '.join(lacking)}" * bool(lacking)
            yield from (f"    {line}" for line in comment(own if own != remark or row.ref else ""))
            yield f"    - {{{', '.join(f'{scalar(column)}: {scalar(cell)}' for column, cell in cells.items())}}}"
            remark = own


def _proposed(turns: Sequence[TurnRecord], given: RebuiltRows, config: Config) -> list[list[str]]:
    """Returns the lines that expect of each turn but the last what it stored."""
    names = {(table, key): row.ref for table, rows in given.start.items() for key, row in rows.items() if row.ref}
    proposer, rows = Proposer(config, names), given.snapshots()
    expectations: list[Expectation] = []
    for turn, before, after in zip(turns, rows, rows[1:], strict=False):
        calls = [call for call in turn.tool_calls if not failed(call, config) and call.name != "clarify"]
        expectations.append(proposer.expectation(before, after, calls))
    unused, proposed = set(proposer.names.values()) - proposer.used, []
    for turn, expectation in zip(turns[:-1], expectations, strict=False):  # the last only keeps its refs in use
        if turn.unanswered or source_of(turn).is_faulted:
            proposed.append(["    # This turn went wrong too, so nothing is proposed. Write its `expect`."])
            continue
        expectation.created.update(without_unused_refs(expectation.created, unused))
        lines = list(yaml_lines({"expect": data})) if (data := expectation_to_data(expectation)) else ["# expect:"]
        review = ["# Review: proposed from what was stored, which may be wrong."] * bool(data)
        proposed.append([f"    {line}" for line in (*review, *lines)])
    return proposed


def _conduct(turn: TurnRecord, config: Config) -> Iterator[str]:
    yield "What the agent did, which may be wrong:"
    for call in turn.tool_calls:
        yield f"  called {call.name} {_shown(call.arguments)}"
        yield f"    {'failed' if failed(call, config) else 'got'} {_shown(call.result)}"
    yield f"  replied: {turn.reply}" if turn.reply else "  gave no reply"
    if turn.unanswered:
        yield f"  ended in an error: {turn.unanswered.reason}"
    yield from source_of(turn).reviews


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
