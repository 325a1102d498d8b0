"""This module counts what telemetry holds of a household, and asks Langfuse to delete its traces."""

from collections.abc import Iterator
from typing import Any

import httpx
from psycopg import Connection
from tenacity import RetryCallState, retry, retry_if_result, stop_after_attempt

from lukre_lab.common.delivery import Destination
from lukre_lab.common.masking import household_pseudonym
from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.errors import RemoteError
from lukre_lab.telemetry.deployment import Deployment

TRACES_AT_ONCE = 1000  # Langfuse's limit, both for a page and for a deletion
LONGEST_WAIT_SECONDS = 60  # reads are limited by the minute, and deletions by the day
_COUNTS = {
    "turns in the ledger": "count(*) from telemetry.turns",
    "model calls in the ledger": "count(*) from telemetry.usage",
    "hourly and daily sums": "count(*) from telemetry.household_usage",
    "unmasked events in the spool": "count(*) from telemetry.spool",
    "reminders and alerts": "count(*) from telemetry.outbox",
}


def held(connection: Connection[Any], household: str) -> dict[str, int]:
    connection.execute("select set_config('telemetry.operator', 'on', true)")
    return {
        what: connection.execute(f"select {rows} where household = %s", [household]).fetchall()[0][0]
        for what, rows in _COUNTS.items()
    }


def sent_traces(connection: Connection[Any], household: str) -> set[str]:
    """These include traces that Langfuse has not shown yet, or that its plan hides."""
    connection.execute("select set_config('telemetry.operator', 'on', true)")
    query = """
        select trace_id from telemetry.turns where household = %(id)s and trace_id is not null
        union select trace_id from telemetry.exports where household = %(id)s and sent_at is not null
        union select trace_id from telemetry.erased_traces where household = %(id)s
    """
    return {trace_id for (trace_id,) in connection.execute(query, {"id": household})}


def _wait(state: RetryCallState) -> float:
    return min(retry_after_seconds(state.outcome.result().headers) or 1, LONGEST_WAIT_SECONDS) if state.outcome else 0


def _may_pass(answer: httpx.Response) -> bool:
    soon = (retry_after_seconds(answer.headers) or 0) <= LONGEST_WAIT_SECONDS
    return soon and (answer.status_code == 429 or answer.is_server_error)


class TraceEraser:
    """This finds and deletes one household's traces. Its methods raise RemoteError."""

    def __init__(self, client: httpx.Client, destination: Destination, household: str, pseudonym_key: str) -> None:
        self._client, self._destination, self._household = client, destination, household
        self._pseudonym = household_pseudonym(household, pseudonym_key)

    def found(self) -> Iterator[str]:
        """Another environment's household may have the same id. The first release filed traces under `default`."""
        own = {(self._pseudonym, environment) for environment in (Deployment.configured().environment, "default")}
        query: dict[str, str | int] = {"userId": self._pseudonym, "fields": "core,basic", "limit": TRACES_AT_ONCE}
        while True:
            page = self._ask("GET", "v2/observations", params=query)
            yield from (row["traceId"] for row in page["data"] if (row.get("userId"), row.get("environment")) in own)
            if not (cursor := page["meta"].get("cursor")):
                return
            query["cursor"] = cursor

    def delete(self, connection: Connection[Any], traces: set[str]) -> None:
        """`connection` commits each statement, so what Langfuse has agreed to is not asked again."""
        ordered = sorted(traces)
        for batch in (ordered[start : start + TRACES_AT_ONCE] for start in range(0, len(ordered), TRACES_AT_ONCE)):
            self._ask("DELETE", "traces", json={"traceIds": batch})
            done = "delete from telemetry.erased_traces where household = %s and trace_id = any(%s)"
            connection.execute(done, [self._household, batch])

    def _ask(self, method: str, path: str, **request: Any) -> Any:
        @retry(
            retry=retry_if_result(_may_pass),
            wait=_wait,
            stop=stop_after_attempt(3),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        def attempt() -> httpx.Response:
            return self._client.request(method, self._destination.api(path), auth=self._destination.keys, **request)

        try:
            if not (answer := attempt()).is_success:
                raise RemoteError(f"Langfuse answered {method} {path} with HTTP {answer.status_code}.")
            return answer.json()
        except (httpx.HTTPError, ValueError) as error:
            raise RemoteError(
                f"No answer from Langfuse at {self._destination.base_url}: {type(error).__name__}."
            ) from None
