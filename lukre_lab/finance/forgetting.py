"""`forget` erases a household. It shows what will go, and asks first."""

import os
import sys
from contextlib import suppress
from typing import Any

import httpx
import psycopg

from lukre_lab.common.delivery import configured_destination
from lukre_lab.common.text import counted
from lukre_lab.errors import InputError, RemoteError
from lukre_lab.telemetry.erasure import TraceEraser, held, sent_traces

DECLINED, TRACES_LEFT = 1, 3  # exit codes
_RECORDS = {
    "transactions": "transactions",
    "recurring_bills": "bills",
    "members": "members",
}  # in the order of deleting
Connection = psycopg.Connection[Any]


def forget(admin_url: str, typed: str, *, confirmed: bool) -> int:
    """Returns the exit code. It also finishes the job for a household that is already deleted."""
    if not (typed.isascii() and typed.isdecimal() and len(typed) < 10):
        raise InputError(f"{typed!r} is not a household's id. The admin page shows each id beside its name.")
    household, destination = str(int(typed)), configured_destination()
    if destination and not (key := os.environ.get("LUKRE_PSEUDONYM_KEY", "").strip()):
        raise InputError("Set LUKRE_PSEUDONYM_KEY as the service has it, since traces name a household by a pseudonym.")
    try:
        with psycopg.connect(admin_url, autocommit=True) as connection, httpx.Client(timeout=30) as client:
            eraser = TraceEraser(client, destination, household, key) if destination else None
            return _forget(connection, household, eraser, confirmed=confirmed)
    except psycopg.Error as error:
        raise InputError(f"Could not erase the household: {error}") from error


def _forget(connection: Connection, household: str, eraser: TraceEraser | None, *, confirmed: bool) -> int:
    with connection.transaction():
        name, counts = _records(connection, household)
        counts |= held(connection, household)
        traces = sent_traces(connection, household)
    on_record = len(traces)
    trouble = "" if eraser else "LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY are not set." * bool(traces)
    try:
        traces.update(eraser.found() if eraser else ())
    except RemoteError as error:
        trouble = str(error)
    if name is None and not (any(counts.values()) or traces or trouble):
        raise InputError(f"There is no household {household}, and nothing is left of one.")
    print(f"This erases household {household}, {'which is already deleted' if name is None else repr(name)}:")
    for what, count in (counts | {"traces in Langfuse" + ", or more" * bool(trouble): len(traces)}).items():
        print(f"  {count:>7,}  {what}")
    if unlisted := len(traces) - on_record:
        print(f"The ledger does not list {unlisted:,} of the traces. They have this household's pseudonym.")
    if not (confirmed or _agrees()):
        print("Nothing was erased.")
        return DECLINED
    traces |= _erase(connection, household)
    print(f"Erased household {household} from the database.")
    try:
        if eraser and traces:
            eraser.delete(connection, traces)
            print(f"Langfuse has agreed to delete {counted(len(traces), 'trace')}, and does so in the background.")
    except RemoteError as error:
        trouble = str(error)
    if trouble:
        print(f"Traces may be left in Langfuse. {trouble} Mend that, and run this command again.", file=sys.stderr)
    return TRACES_LEFT if trouble else 0


def _confine(connection: Connection, household: str) -> None:
    """Row security binds the tables' owner too."""
    connection.execute("select set_config('app.household', %s, true)", [household])


def _records(connection: Connection, household: str) -> tuple[str | None, dict[str, int]]:
    _confine(connection, household)
    named = connection.execute("select name from households where id = %s", [household]).fetchone()
    count = "select count(*) from {} where household_id = %s"
    return named and named[0], {
        what: connection.execute(count.format(table), [household]).fetchall()[0][0]
        for table, what in reversed(_RECORDS.items())
    }


def _agrees() -> bool:
    with suppress(EOFError):
        return input("It cannot be undone. Erase it? [y/N] ").strip().lower() in ("y", "yes")
    print("\nNo answer came. In a script, give --yes.")
    return False


def _erase(connection: Connection, household: str) -> set[str]:
    """Returns the traces that had been sent by then."""
    with connection.transaction():
        _confine(connection, household)
        connection.execute("select telemetry.forget(%s)", [household])
        connection.execute("select pg_advisory_xact_lock(hashtext('household'), %s::integer)", [household])  # sign_in's
        for table in _RECORDS:
            connection.execute(f"delete from {table} where household_id = %s", [household])
        connection.execute("delete from households where id = %s", [household])
        return sent_traces(connection, household)
