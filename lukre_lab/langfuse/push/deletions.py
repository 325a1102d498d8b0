"""Finds the traces that Langfuse once confirmed and no longer has, so that a push sends them again."""

from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from lukre_lab.langfuse.connection import Connection
from lukre_lab.langfuse.push.span_sender import shows_in_time

CLOUD_SHOWS = timedelta(days=29)  # on the Hobby plan, an older trace is hidden and may well be there
PAGE = 100


def deleted_traces(
    connection: Connection,
    since: datetime,
    sent: Mapping[str, Collection[str]],
    report: str | None,
    note: Callable[[str], None],
) -> set[str]:
    """`sent` has the ids of each experiment's confirmed traces, and `report` that of the report's, if it went."""
    in_cloud = (urlsplit(connection.destination.base_url).hostname or "").endswith("cloud.langfuse.com")
    if in_cloud and datetime.now(UTC) - since > CLOUD_SHOWS:
        return set()
    missing = {trace for traces in sent.values() for trace in traces} | ({report} if report else set())

    def all_are_there() -> bool:
        for experiment, traces in sent.items():
            if not missing.isdisjoint(traces):
                missing.difference_update(_traces_of(connection, experiment, since))
        if report in missing and connection.call(connection.api.observations.get_many, trace_id=report, limit=1).data:
            missing.discard(report)
        return not missing

    if not all_are_there():
        note("Langfuse does not show all that it took of this run. Waiting a minute for it before sending it again")
        shows_in_time(all_are_there)
    return missing


def _traces_of(connection: Connection, experiment: str, since: datetime) -> set[str]:
    found: set[str] = set()
    cursor, start = None, since - timedelta(days=1)  # shards begin at different times, by different clocks
    while True:
        page = connection.call(
            connection.api.experiments.list_items,
            from_start_time=start,
            experiment_id=experiment,
            limit=PAGE,
            cursor=cursor,
        )
        found.update(item.trace_id for item in page.data)
        if not (cursor := page.meta.cursor):
            return found
