"""`lab promote`: traces become draft cases."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lukre_lab.common.masking import Member
from lukre_lab.common.text import counted
from lukre_lab.langfuse.connection import require_connection
from lukre_lab.langfuse.promote.arguments import TRACE_ID, score_in, start_of, trace_id_in
from lukre_lab.langfuse.promote.draft_files import case_id_of, ignore_drafts, promoted_traces, save_draft
from lukre_lab.langfuse.promote.draft_text import draft_text
from lukre_lab.langfuse.promote.reading import TraceReader, UnusableTrace
from lukre_lab.langfuse.promote.stand_ins import fictional
from lukre_lab.langfuse.promote.tool_rows import check_settings
from lukre_lab.suite.workspace import Workspace


@dataclass(frozen=True)
class Promotion:
    file: Path | None = None
    is_new: bool = False
    problem: str | None = None  # why there is no file


class Promoter:
    def __init__(self, workspace: Workspace, out: Path | None, members: Sequence[str], max_turns: int) -> None:
        check_settings(workspace.config)
        self._config, self._max_turns = workspace.config, max_turns
        self._cases = workspace.root / "cases"
        self._folder = out or self._cases / "promoted"
        self._members = [Member(name, None) for name in dict.fromkeys(map(str.strip, members)) if name]
        self._promoted = promoted_traces(self._cases, self._folder)
        self._connection = require_connection()
        self._reader = TraceReader(self._connection)

    def one(self, trace: str) -> Promotion:
        """`trace` is an id or a link."""
        return self._promote(trace_id_in(trace))

    def flagged(self, score: str, since: str) -> Iterator[Promotion]:
        """Each draft is saved before the next trace is read, so running it again takes up where it stopped."""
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
        whole = self._reader.conversation(trace_id)
        kept = [turn for turn in whole if turn.message.strip()][-self._max_turns :]
        gaps = []
        if len(kept) < len(whole):
            gaps.append(f"Only {counted(len(kept), 'turn')} came along; the others were earlier or had no message.")
        fiction = fictional(kept, self._members, self._config)
        source = self._connection.link(f"traces/{trace_id}")
        text = draft_text(case_id_of(trace_id), source, fiction, gaps, self._config)
        if self._folder.resolve().is_relative_to(self._cases):
            ignore_drafts(self._cases)  # a draft may be moved to its journey before it is reviewed
        self._promoted[trace_id] = save_draft(self._folder, trace_id, text)
        return Promotion(self._promoted[trace_id], is_new=True)
