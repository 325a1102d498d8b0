"""This module writes a scan's scores to Langfuse, each once however often and wherever the scan runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

from lukre_lab.langfuse.connection import Connection, LangfuseError
from lukre_lab.langfuse.scanned import ScannedTurn
from lukre_lab.langfuse.sending import Ledger, is_confirmed, send_scores
from lukre_lab.langfuse.traces import Score, score_of
from lukre_lab.results.scan import Scores
from lukre_lab.suite.digest import digest
from lukre_lab.suite.files import cache_folder

OUTCOME, SIGNAL = "scan", "member_signal"
A_PAGE = 100


def _scores(turn: ScannedTurn) -> Iterator[tuple[Score, bool]]:
    """Each comes with whether it is worth a unit. One that is not only mends what an earlier scan wrote."""
    source, trial = turn.source, turn.trial
    target = {"traceId": source.trace_id} | ({"observationId": source.span_id} if source.span_id else {})

    def score(name: str, value: bool | str, comment: str) -> Score:
        made = score_of(target, source.started_at.timestamp(), name, value, comment, source.environment)
        return replace(made, identity=digest(made.body["value"]))  # a comment's fictional names may vary

    yield score(OUTCOME, trial.label, "\n".join(f"{fault.grader}: {fault.reason}" for fault in trial.faults)), True
    for verdict in (verdict for verdict in trial.verdicts if verdict.outcome != "error"):
        passed = verdict.outcome == "pass"
        yield score(verdict.grader, passed, "" if passed else verdict.reason), not passed
    if turn.signal:
        yield score(SIGNAL, turn.signal, f"The next message: {turn.following}"), True
    for opinion in (opinion for opinion in trial.opinions if opinion.outcome != "error"):
        yield score(f"judge:{opinion.judge}", opinion.outcome, opinion.reason), True


class ScoreWriter:
    """A ledger for each day says what this machine has sent. Langfuse is asked about the rest."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._folder = cache_folder() / "scans" / digest(connection.link(""))
        self._ledgers: dict[str, Ledger] = {}

    def write(self, turns: Sequence[ScannedTurn], max_units: int) -> Scores:
        """Failures and signals go first, so that the limit holds back passes."""
        result, turns = Scores(), sorted(turns, key=lambda turn: (turn.trial.outcome != "fail", not turn.signal))
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            due = self._due(turns, result)
            result.held_back = len(due)
            by_day: dict[Ledger, list[Score]] = defaultdict(list)
            for score in islice(due, max_units):
                by_day[self._ledger(score)].append(score)
            for ledger, scores in by_day.items():
                send_scores(self._connection, ledger, scores)
                result.sent, result.held_back = result.sent + len(scores), result.held_back - len(scores)
        except (LangfuseError, OSError) as error:
            result.problem = str(error)
        return result

    def _due(self, turns: Sequence[ScannedTurn], result: Scores) -> list[Score]:
        scores = [(turn, score, is_worth) for turn in turns for score, is_worth in _scores(turn)]
        unknown = [score for _, score, is_worth in scores if is_worth and score.id not in self._ledger(score).scores]
        self._learn(unknown, [score for _, score, _ in scores])
        due = []
        for turn, score, is_worth in scores:
            ledger = self._ledger(score)
            # With less evidence than an earlier scan had, this one must not overrule it.
            if score.id in ledger.scores and (is_confirmed(score, ledger) or not turn.is_whole):
                result.already_there += is_worth
            elif is_worth or score.id in ledger.scores:
                due.append(score)
        return due

    def _learn(self, unknown: Sequence[Score], scores: Sequence[Score]) -> None:
        """Adds to the ledgers what another machine has sent."""
        if not unknown:
            return
        by_id, times = {score.id: score for score in scores}, [score.time for score in unknown]
        query = {"from_timestamp": datetime.fromtimestamp(min(times), UTC) - timedelta(seconds=1), "limit": A_PAGE}
        query["to_timestamp"] = datetime.fromtimestamp(max(times), UTC) + timedelta(seconds=1)
        learned: dict[Ledger, dict[str, str]] = defaultdict(dict)
        for row in self._connection.pages(self._connection.api.scores.get_many, **query):
            if (score := by_id.get(row.id)) and row.id not in self._ledger(score).scores:
                learned[self._ledger(score)][row.id] = digest(
                    int(row.value) if isinstance(row.value, bool) else row.value
                )
        for ledger, values in learned.items():
            ledger.sending_scores(list(values))  # so that a change is sent with a later time
            ledger.confirm_scores(values)

    def _ledger(self, score: Score) -> Ledger:
        if (day := f"{datetime.fromtimestamp(score.time, UTC):%F}") not in self._ledgers:
            self._ledgers[day] = Ledger(self._folder / f"{day}.jsonl")
        return self._ledgers[day]
