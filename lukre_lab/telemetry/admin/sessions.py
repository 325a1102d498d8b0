"""This module signs the operator in and out."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from datetime import timedelta

from lukre_lab.telemetry.context import Context

SESSION = timedelta(hours=12)
THROTTLE = timedelta(minutes=15)
ATTEMPTS_PER_CLIENT = 5
ATTEMPTS_IN_ALL = 100


def new_token() -> str:
    return secrets.token_urlsafe(32)


def csrf_token(cookie: str) -> str:
    """Only a page served to the cookie's holder can know it."""
    return hashlib.sha256(f"csrf:{cookie}".encode()).hexdigest()


@dataclass(frozen=True)
class Sessions:
    """This opens, checks and closes the operator's sessions, and limits sign-in attempts."""

    context: Context
    password: str = field(repr=False)

    async def may_try(self, client: str) -> bool:
        """Counts the attempt before the password is looked at, so that guesses in parallel gain nothing."""
        now = self.context.now()
        async with self.context.pool.connection() as connection:
            await connection.execute("lock telemetry.login_attempts in exclusive mode")
            await connection.execute("delete from telemetry.login_attempts where since <= %s", [now - THROTTLE])
            cursor = await connection.execute(
                "insert into telemetry.login_attempts as tried select %s, %s, 1"
                " where (select coalesce(sum(attempts), 0) from telemetry.login_attempts) < %s"
                " on conflict (client) do update set attempts = tried.attempts + 1 where tried.attempts < %s",
                [client, now, ATTEMPTS_IN_ALL, ATTEMPTS_PER_CLIENT],
            )
            return cursor.rowcount == 1

    async def open(self, client: str, password: str) -> str | None:
        """Returns the new session's token, or None for a wrong password."""
        if not hmac.compare_digest(self._digest(password), self._digest(self.password)):
            return None
        token, now = new_token(), self.context.now()
        async with self.context.pool.connection() as connection:
            await connection.execute("delete from telemetry.login_attempts where client = %s", [client])
            await connection.execute("delete from telemetry.admin_sessions where expires_at <= %s", [now])
            await connection.execute(
                "insert into telemetry.admin_sessions values (%s, %s)", [self._digest(token), now + SESSION]
            )
        return token

    async def is_open(self, token: str) -> bool:
        async with self.context.pool.connection() as connection:
            cursor = await connection.execute(
                "select from telemetry.admin_sessions where digest = %s and expires_at > %s",
                [self._digest(token), self.context.now()],
            )
            return cursor.rowcount == 1

    async def close(self, token: str) -> None:
        async with self.context.pool.connection() as connection:
            await connection.execute("delete from telemetry.admin_sessions where digest = %s", [self._digest(token)])

    def _digest(self, text: str) -> bytes:
        """Keyed by the password, so that changing it ends every session."""
        return hmac.digest(self.password.encode(), text.encode(), "sha256")
