"""`lab promote` turns traces into draft cases, which stay out of git and are never overwritten."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lukre_lab.common.masking import Member
from lukre_lab.common.text import counted
from lukre_lab.langfuse.connection import require_connection
from lukre_lab.langfuse.fictional import Fiction, fictional
from lukre_lab.langfuse.reading import TRACE_ID, TraceReader, UnusableTrace, score_in, start_of, trace_id_in
from lukre_lab.langfuse.rows import Rebuilt, check_settings, day_of, failed, rebuild_given, zone_of
from lukre_lab.results.transcript import TurnRecord
from lukre_lab.suite.case import MAX_TURNS
from lukre_lab.suite.config import Config
from lukre_lab.suite.drafts import comment, ignore_drafts, quoted, save_draft, scalar
from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.workspace import Workspace
from lukre_lab.suite.written import MAX_MESSAGE_CHARACTERS

_SHOWN_CHARACTERS = 600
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
# How Hermes hands the model a voice note, an attachment and a call that went wrong.
_VOICE = re.compile(r'"([^"]*\w[^"]*)"')
_ATTACHED = re.compile(r"\[(?:Image attached|The user sent an? (?:image|document)|attached:)")
_FAULTS = {"lose_result": re.compile("MCP call timed out"), "error": re.compile("is not connected|is unreachable")}
_MENTION = re.compile(rf"(?:/traces/|\btrace-)({TRACE_ID})")


def draft_text(
    case_id: str, source: str, fiction: Fiction, gaps: Sequence[str], config: Config, earlier: int = 0
) -> str:
    """The first `earlier` turns become the case's history."""
    history, turns, members = fiction.turns[:earlier], fiction.turns[earlier:], fiction.members
    today = day_of(turns[0], config)
    given = rebuild_given(turns, members, config)
    lines = [
        _HEADER,
        *(line for gap in [*gaps, *given.gaps, *_gaps(turns, config)] for line in comment(f"Note: {gap}")),
        f"id: {scalar(case_id)}",
        "status: draft",
        f"source: {quoted(source)}",
        f"fictional: [{', '.join(map(scalar, fiction.made_up))}] # made up, so never masked",
        f"today: {today}",
        f"members: [{', '.join(map(scalar, members))}]",
        *["chat: group"] * _is_a_group(fiction.turns),
        *_given(given),
        *["history:"] * bool(history),
    ]
    for turn in history:
        lines += [*_message("say", turn.said, turn, members), f"    reply: {scalar(_fitted(turn.reply) or '…')}"]
    lines += ["turns:"]
    for turn in turns:
        voice = _VOICE.fullmatch(turn.said.removeprefix(f"[{turn.member}] "))
        lines += _message("voice" if voice else "say", voice[1] if voice else turn.said, turn, members)
        if (day := day_of(turn, config)) > today:
            lines += [f"    today: {(today := day)}"]
        lines += _faults(turn)
        lines += [f"    {line}" for text in _conduct(turn, config) for line in comment(text)]
        lines += [_HINT if turn is turns[-1] else "    # expect:", ""]
    return "\n".join(lines)


def _is_a_group(turns: Sequence[TurnRecord]) -> bool:
    """In production, only a group has several members in one session. A trial's trace holds all of its chats."""
    in_production = {turn.member for turn in turns if turn.member and not (turn.source and turn.source.today)}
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
        if _ATTACHED.search(turn.said):
            yield f"Turn {number} had an attachment, which no trace holds. Put a made-up one under `attach`."
        for call in turn.tool_calls:
            if call.name in config.promote.tools and not isinstance(call.result, dict | list):
                yield f"The result of {call.name} in turn {number} is cut or missing, so `given` may be wrong."


def _given(given: Rebuilt) -> Iterator[str]:
    if given.tables:
        yield "given: # only rows that tools showed; ids count from 1 again, and a ref ends in the row's old id"
    for table, rows in given.tables.items():
        yield f"  {scalar(table)}:"
        for row in rows:
            yield from (f"    {line}" for line in comment(row.remark))
            yield f"    - {{{', '.join(f'{scalar(name)}: {scalar(cell)}' for name, cell in row.cells.items())}}}"


def _conduct(turn: TurnRecord, config: Config) -> Iterator[str]:
    yield "What the agent did, which may be wrong:"
    for call in turn.tool_calls:
        yield f"  called {call.name} {_shown(call.arguments)}"
        yield f"    {'failed' if failed(call, config) else 'got'} {_shown(call.result)}"
    yield f"  replied: {turn.reply}" if turn.reply else "  gave no reply"
    if turn.unanswered:
        yield f"  ended in an error: {turn.unanswered.reason}"


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"


def case_id_of(trace_id: str) -> str:
    return f"trace-{trace_id}"


def promoted_traces(*folders: Path) -> dict[str, Path]:
    """By the trace that a file's name, id or source gives. It is read as text, since an edit may be half done."""
    found: dict[str, Path] = {}
    for file in (file for folder in folders for file in _yaml_files(folder)):
        try:
            text = re.sub(r"(?m)^ *#.*", "", read_text(file))
        except TextFileError:
            text = ""
        for trace_id in _MENTION.findall(f"{file.name}\n{text}"):
            found.setdefault(trace_id, file)
    return found


def _yaml_files(folder: Path) -> Iterator[Path]:
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = sorted(f for f in folders if f[0] != "." and os.path.realpath(Path(parent, f)) not in seen)
        yield from (Path(parent, n) for n in sorted(names) if n[0] != "." and n.lower().endswith((".yaml", ".yml")))


@dataclass(frozen=True)
class Promotion:
    """A promotion is the result of promoting one trace: its draft's file, or why there is none."""

    file: Path | None = None
    is_new: bool = False
    problem: str | None = None  # why there is no file


class Promoter:
    """This turns Langfuse traces into draft case files."""

    def __init__(self, workspace: Workspace, out: Path | None, members: Sequence[str], max_turns: int) -> None:
        check_settings(workspace.config)
        self._config, self._max_turns = workspace.config, max_turns
        self._cases = workspace.root / "cases"
        self._folder = out or self._cases / "promoted"
        self._members = [Member(name, None) for name in dict.fromkeys(map(str.strip, members)) if name]
        self._promoted = promoted_traces(self._cases, self._folder)
        self._connection = require_connection(workspace.environment)
        self._reader = TraceReader(self._connection)

    def one(self, trace: str) -> Promotion:
        """`trace` is an id or a link."""
        return self._promote(trace_id_in(trace))

    def flagged(self, score: str, since: str) -> Iterator[Promotion]:
        """Each draft is saved before the next trace is read, so a second run resumes where the first stopped."""
        for trace_id in self._reader.flagged(*score_in(score), start_of(since)):
            try:
                yield self._promote(trace_id)
            except UnusableTrace as error:
                yield Promotion(problem=str(error))

    def _promote(self, trace_id: str) -> Promotion:
        if not re.fullmatch(TRACE_ID, trace_id):  # it names a file, and a score may give anything
            raise UnusableTrace(f"{trace_id!r} is not a trace's id.")
        if trace_id in self._promoted:
            return Promotion(self._promoted[trace_id])
        whole = self._reader.transcript(trace_id, zone_of(self._config)).turns
        kept = [turn for turn in whole if turn.said.strip()]
        gaps = []
        if len(kept) < len(whole):
            gaps.append(f"Only {counted(len(kept), 'turn')} came along; the others had no message.")
        if len(whole) > MAX_TURNS + 1:
            gaps.append(f"Only the session's last {len(whole)} turns were read.")
        fiction = fictional(kept, self._members, self._config)
        source = self._connection.link(f"traces/{trace_id}")
        text = draft_text(
            case_id_of(trace_id), source, fiction, gaps, self._config, max(len(kept) - self._max_turns, 0)
        )
        if self._folder.resolve().is_relative_to(self._cases):
            ignore_drafts(self._cases)  # a draft may be moved to its journey before it is reviewed
        self._promoted[trace_id] = save_draft(self._folder, case_id_of(trace_id), text)
        return Promotion(self._promoted[trace_id], is_new=True)
