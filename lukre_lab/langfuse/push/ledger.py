"""What one Langfuse project has been sent of a run. It is written before and after each send."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from lukre_lab.common.errors import SetupError
from lukre_lab.results.lines import append_line, read_lines


class Root(NamedTuple):
    """The span that stands for all those sent with it."""

    trace_id: str
    span_id: str


class _Entry(BaseModel):
    sending: list[Root] = []
    confirmed: list[Root] = []
    not_stored: list[Root] = []
    sending_scores: list[str] = []
    confirmed_scores: dict[str, str] = {}  # id -> a digest of its content


class Ledger:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.confirmed: set[Root] = set()
        self.in_doubt: dict[Root, None] = {}  # in the order of sending
        self.scores: dict[str, str] = {}
        self.score_sends: Counter[str] = Counter()
        for number, line in read_lines(path):
            try:
                self._apply(_Entry.model_validate_json(line))
            except ValidationError:
                raise SetupError(f"{path}:{number}: damaged record of a push. Mend or remove that line.") from None

    def sending(self, roots: Sequence[Root]) -> None:
        self._write(_Entry(sending=list(roots)))

    def settle(self, *, confirmed: Sequence[Root] = (), not_stored: Sequence[Root] = ()) -> None:
        self._write(_Entry(confirmed=list(confirmed), not_stored=list(not_stored)))

    def sending_scores(self, ids: Sequence[str]) -> None:
        self._write(_Entry(sending_scores=list(ids)))

    def forget(self, roots: Sequence[Root], scores: Sequence[str]) -> None:
        """They were confirmed, and have since been deleted."""
        self._write(_Entry(not_stored=list(roots), sending_scores=list(scores)))

    def confirm_scores(self, digests: Mapping[str, str]) -> None:
        self._write(_Entry(confirmed_scores=dict(digests)))

    def _write(self, entry: _Entry) -> None:
        append_line(self._path, entry.model_dump_json(exclude_defaults=True).encode())
        self._apply(entry)

    def _apply(self, entry: _Entry) -> None:
        self.in_doubt |= dict.fromkeys(entry.sending)
        for root in (*entry.confirmed, *entry.not_stored):
            self.in_doubt.pop(root, None)
        self.confirmed.update(entry.confirmed)
        self.confirmed.difference_update(entry.not_stored)
        for score in entry.sending_scores:
            self.scores.pop(score, None)
        self.score_sends.update(entry.sending_scores)
        self.scores |= entry.confirmed_scores
