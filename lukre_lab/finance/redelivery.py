"""This module answers a write that is delivered again with its first answer, so that it is stored once."""

import hashlib
import json
from collections.abc import Awaitable, Callable

from lukre_lab.finance.household import Household, Row

REMEMBERED = "1 day"


async def once(household: Household, request: list[object], write: Callable[[], Awaitable[Row]]) -> Row:
    """A household's calls take turns, and the answer commits with the write, so two copies cannot both run."""
    key = {"key": hashlib.sha256(json.dumps(request, sort_keys=True, default=str).encode()).hexdigest()}
    for earlier in await household.rows("select answer from request_log where request = %(key)s", key):
        return dict(json.loads(earlier["answer"]))
    answer = await write()
    await household.rows(
        f"with old as (delete from request_log where created_at < now() - interval '{REMEMBERED}')"
        " insert into request_log values (current_household(), %(key)s, %(answer)s)",
        key | {"answer": json.dumps(answer, default=str)},
    )
    return answer
