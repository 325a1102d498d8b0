"""`lab promote` turns traces into draft cases, which stay out of git and are never overwritten."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from lukre_lab.common.masking import Member
from lukre_lab.common.text import counted, fold
from lukre_lab.langfuse.connection import Connection, require_connection
from lukre_lab.langfuse.draft import draft_text
from lukre_lab.langfuse.fictional import fictional
from lukre_lab.langfuse.reading import (
    TRACE_ID,
    TraceReader,
    UnusableTrace,
    session_in,
    source_of,
    start_of,
    trace_id_in,
)
from lukre_lab.langfuse.reviews import Reviews
from lukre_lab.langfuse.rows import check_settings, zone_of
from lukre_lab.suite.case import MAX_TURNS
from lukre_lab.suite.drafts import ignore_drafts, save_draft
from lukre_lab.suite.files import TextFileError, read_text
from lukre_lab.suite.workspace import Workspace

_MENTION = re.compile(rf"(?:/traces/|\btrace-)({TRACE_ID})|\b(cause-[a-z0-9-]+)")


def tag_of(cause: str) -> str:
    return "cause-" + re.sub("[^a-z0-9]+", "-", fold(cause)).strip("-")


def case_id_of(trace_id: str) -> str:
    return f"trace-{trace_id}"


def promoted(*folders: Path) -> dict[str, Path]:
    """Files by the traces and the causes' tags that they name. They are read as text, as an edit may be half done."""
    found: dict[str, Path] = {}
    for file in (file for folder in folders for file in _yaml_files(folder)):
        try:
            text = re.sub(r"(?m)^ *#.*", "", read_text(file))
        except TextFileError:
            text = ""
        for trace_id, tag in _MENTION.findall(f"{file.name}\n{text}"):
            found.setdefault(trace_id or tag, file)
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

    def __init__(
        self,
        workspace: Workspace,
        out: Path | None,
        members: Sequence[str],
        max_turns: int,
        connection: Connection | None = None,
    ) -> None:
        check_settings(workspace.config)
        self._config, self._max_turns = workspace.config, max_turns
        self._cases = workspace.root / "cases"
        self._folder = out or self._cases / "promoted"
        self._members = [Member(name, None) for name in dict.fromkeys(map(str.strip, members)) if name]
        self._promoted = promoted(self._cases, self._folder)
        self._connection = connection or require_connection(workspace.environment)
        self._reader, self._reviews = TraceReader(self._connection), Reviews(self._connection)

    def one(self, trace: str) -> Promotion:
        """`trace` is an id or a link. A session's link stands for its last trace."""
        session = session_in(trace)
        return self._promote(self._reader.last_of_session(session) if session else trace_id_in(trace))

    def flagged(self, score: str, since: str) -> Iterator[Promotion]:
        """Each draft is saved before the next trace is read, so a second run resumes where the first stopped."""
        seen: set[str] = set()
        for found in self._reviews.scores_with(score, start_of(since)):
            subject = found.subject
            try:
                if subject.kind == "session":  # a later turn was not what the score is about
                    trace_id = self._reader.last_of_session(subject.id, found.timestamp)
                else:
                    trace_id = subject.id if subject.kind == "trace" else getattr(subject, "trace_id", "")
                if trace_id and trace_id not in seen:
                    seen.add(trace_id)
                    yield self._promote(trace_id)
            except UnusableTrace as error:
                yield Promotion(problem=str(error))

    def of_a_cause(self, cause: str, reasons: Mapping[str, str]) -> Promotion:
        """Drafts the first of these traces, unless a case has the cause's tag or came from one of them."""
        if held := next(filter(None, map(self._promoted.get, (tag_of(cause), *reasons))), None):
            return Promotion(held)
        try:
            trace_id, reason = next(iter(reasons.items()))
            return self._promote(trace_id, [tag_of(cause)], [f"`lab scan` found {cause}: {reason}"])
        except UnusableTrace as error:
            return Promotion(problem=str(error))

    def _promote(self, trace_id: str, tags: Sequence[str] = (), notes: Sequence[str] = ()) -> Promotion:
        if not re.fullmatch(TRACE_ID, trace_id):  # it names a file, and a score may give anything
            raise UnusableTrace(f"{trace_id!r} is not a trace's id.")
        if trace_id in self._promoted:
            return Promotion(self._promoted[trace_id])
        whole = self._reader.transcript(trace_id, zone_of(self._config)).turns
        kept = self._reviews.added_to([turn for turn in whole if turn.said.strip()])
        gaps = [*notes, *self._reviews.gaps]
        if len(kept) < len(whole):
            gaps.append(f"Only {counted(len(kept), 'turn')} came along; the others had no message.")
        if len(whole) > MAX_TURNS + 1:
            gaps.append(f"Only the session's last {len(whole)} turns were read.")
        elif (missing := (source_of(whole[-1]).earlier or 0) + 1 - len(whole)) > 0:
            gaps.append(f"This chat had {counted(missing, 'more turn')} that Langfuse lacks.")
        fiction = fictional(kept, self._members, self._config)
        source = self._connection.link(f"traces/{trace_id}")
        text = draft_text(
            case_id_of(trace_id), source, fiction, gaps, self._config, max(len(kept) - self._max_turns, 0), tags
        )
        if self._folder.resolve().is_relative_to(self._cases):
            ignore_drafts(self._cases)  # a draft may be moved to its journey before it is reviewed
        self._promoted[trace_id] = save_draft(self._folder, case_id_of(trace_id), text)
        return Promotion(self._promoted[trace_id], is_new=True)
