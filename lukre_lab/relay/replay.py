"""Answers from an earlier run, for requests that have not changed."""

import time

from lukre_lab.relay.dialects.base import Dialect
from lukre_lab.relay.provider import Exchange
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.transcript import ModelCall, ModelRequest

TrialName = tuple[str, int]  # case, repeat


class Replay:
    """An answer belongs to its repeat, or five repeats would be one answer five times."""

    def __init__(self, earlier: StoredRun) -> None:
        self._blobs = earlier.folder.blobs
        self._blobs.load()  # damage is reported now, not in the middle of the run
        self._calls: dict[tuple[str, int], dict[str, ModelCall]] = {}  # request, repeat -> case -> call
        for trial in earlier.trials:
            for call in trial.transcript.model_calls:
                if call.request and call.answer:
                    self._calls.setdefault((call.request.key, trial.repeat), {})[trial.case] = call

    def __bool__(self) -> bool:
        return bool(self._calls) and self._blobs.path is not None and self._blobs.path.exists()

    def exchange(self, request: ModelRequest, trial: TrialName, dialect: Dialect) -> Exchange | None:
        case, repeat = trial
        if not (by_case := self._calls.get((request.key, repeat))):
            return None
        call = by_case.get(case) or next(iter(by_case.values()))
        response = self._blobs.get(str(call.answer))
        again = call.model_copy(update={"replayed": True, "started_at": time.time(), "seconds": 0, "attempts": 1})
        return Exchange(again, response, dialect.read_answer(response))
