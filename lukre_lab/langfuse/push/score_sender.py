"""Sends scores in batches. A score's id is stable, so a second copy only updates the first."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from lukre_lab.common.digest import digest
from lukre_lab.common.otlp.spans import trace_id_of
from lukre_lab.common.text import counted
from lukre_lab.langfuse.connection import Connection, LangfuseError
from lukre_lab.langfuse.push.ledger import Ledger
from lukre_lab.langfuse.push.scores import Score

BATCH_SCORES = 400  # under Langfuse's 4.5 MB, even with the longest comments


class _Result(BaseModel):
    id: str
    message: str | None = None


class _Answer(BaseModel):
    successes: list[_Result]
    errors: list[_Result] = []


def is_confirmed(score: Score, ledger: Ledger) -> bool:
    return ledger.scores.get(score.id) == digest(score.body)


def send_scores(connection: Connection, ledger: Ledger, scores: Sequence[Score]) -> None:
    refusals: list[_Result] = []
    for start in range(0, len(scores), BATCH_SCORES):
        batch = scores[start : start + BATCH_SCORES]
        events = [_event(score, ledger.score_sends[score.id]) for score in batch]
        ledger.sending_scores([score.id for score in batch])
        answer = connection.call(_post, connection, events)
        taken = {result.id for result in answer.successes}
        ledger.confirm_scores({s.id: digest(s.body) for s, e in zip(batch, events, strict=True) if e["id"] in taken})
        refusals += answer.errors
    if missing := sum(not is_confirmed(score, ledger) for score in scores):
        why = next((refusal.message[:200] for refusal in refusals if refusal.message), "it gave no reason")
        raise LangfuseError(f"Langfuse did not take {counted(missing, 'score')}: {why}")


def _event(score: Score, earlier_sends: int) -> dict[str, object]:
    # Langfuse applies a score's events in the order of their times, but files it under its date.
    time = datetime.fromtimestamp(score.time, UTC) + timedelta(milliseconds=earlier_sends)
    return {
        "id": trace_id_of(score.body, earlier_sends),
        "type": "score-create",
        "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "body": score.body,
    }


def _post(connection: Connection, events: list[dict[str, object]]) -> _Answer:
    """The SDK's own call for many scores is refused by servers before 4.59."""
    destination = connection.destination
    keys = (destination.public_key, destination.secret_key)
    response = connection.http.post(destination.api("ingestion"), json={"batch": events}, auth=keys)
    return _Answer.model_validate_json(response.raise_for_status().content)
