"""Calls to one model: the key, retries, back-pressure and the spend cap."""

import asyncio
import random
import time
from collections.abc import Mapping
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson

from lukre_lab.common.errors import SetupError
from lukre_lab.common.pricing import Usage
from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.relay.budget import Budget
from lukre_lab.relay.dialects.base import Answer, BrokenAnswer, Json, read_events
from lukre_lab.relay.endpoint import Endpoint
from lukre_lab.relay.errors import CallFailed, RunStopped
from lukre_lab.relay.throttle import Throttle
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

MAX_ANSWER_BYTES = 32 << 20
LONGEST_WAIT_SECONDS = 300
ATTEMPTS_WHEN_HANGING = 2
FAILURES_IN_A_ROW_TO_STOP = 25
LOOK_UP_SECONDS = 8
GATEWAY_TIMEOUTS = (504, 524)  # a proxy gave up, and the model behind it may have finished
MALFORMED = (ValueError, LookupError, TypeError, AttributeError)
LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Exchange:
    call: ModelCall
    response: Json
    answer: Answer
    stream: bytes | None = None  # the provider's own events, when it sent any


class Retry(Exception):
    def __init__(self, reason: str, wait: float | None = None, *, hung: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.hung = wait, hung


class Provider:
    def __init__(
        self, endpoint: Endpoint, session: aiohttp.ClientSession, budget: Budget, limits: Limits, width: int
    ) -> None:
        self.endpoint = endpoint
        self._session, self._budget, self._limits = session, budget, limits
        self._throttle = Throttle(width)
        self._has_answered = False
        self._failures_in_a_row = 0
        self._refusal: Exception | None = None
        url = urlsplit(endpoint.base_url)
        direct = url.hostname in LOOPBACK or proxy_bypass(url.netloc)
        self._proxy = None if direct else getproxies().get(url.scheme)

    async def complete(self, body: bytes, headers: Mapping[str, str] | None = None) -> Exchange:
        """Raises CallFailed for this call alone; RunStopped or SetupError when no call can succeed."""
        try:
            exchange = await self._retrying(body, headers or {})
        except CallFailed as failure:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= FAILURES_IN_A_ROW_TO_STOP:
                raise RunStopped(f"{self._failures_in_a_row} model calls in a row failed: {failure}") from None
            raise
        self._failures_in_a_row = 0
        return exchange

    async def _retrying(self, body: bytes, headers: Mapping[str, str]) -> Exchange:
        attempt = hangs = 0
        while True:
            attempt += 1
            try:
                async with self._throttle.slot(), self._budget.hold(self.endpoint, len(body)):
                    exchange = await self._attempt(body, headers)
                    exchange.call.attempts = attempt
                    self._budget.charge(self.endpoint, exchange.call, len(body))
                    return exchange
            except Retry as retry:
                hangs += retry.hung
                if attempt >= self._limits.model_call_attempts or hangs >= ATTEMPTS_WHEN_HANGING:
                    raise CallFailed(f"{self.endpoint.label} {retry} (tried {attempt} times)") from None
                backoff = min(0.1 * 2**attempt, 10) * random.uniform(0.5, 1)
                await asyncio.sleep(max(backoff, retry.wait or 0))

    async def look_up(self, path: str, body: bytes | None = None) -> Json | None:
        """A free question about the server's models. None if it is not answered."""
        url = urljoin(self.endpoint.base_url + "/", path)
        with suppress(aiohttp.ClientError, TimeoutError, CallFailed, ValueError):
            async with self._request("POST" if body else "GET", url, body, {}, LOOK_UP_SECONDS) as response:
                await _read_bounded(response, content := bytearray())
            if response.status == 200 and isinstance(answer := orjson.loads(content), dict):
                return answer
        return None

    def _request(
        self, method: str, url: str, body: bytes | None, headers: Mapping[str, str], seconds: float
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        return self._session.request(
            method,
            url,
            data=body,
            headers={**headers, "content-type": "application/json", **self.endpoint.dialect.headers(self.endpoint.key)},
            timeout=aiohttp.ClientTimeout(total=seconds),
            allow_redirects=False,  # the key goes to the configured host only
            proxy=self._proxy,
        )

    async def _attempt(self, body: bytes, headers: Mapping[str, str]) -> Exchange:
        if self._refusal:
            raise self._refusal
        endpoint, started_at, content = self.endpoint, time.time(), bytearray()
        url, patience = endpoint.base_url + endpoint.dialect.path, self._limits.model_call_seconds
        may_be_billed = True  # also when the lab itself stops waiting
        try:
            async with self._request("POST", url, body, headers, patience) as response:
                may_be_billed = response.status in (200, *GATEWAY_TIMEOUTS)
                await _read_bounded(response, content)
            if response.status == 429:
                self._throttle.rate_limited(started_at)
            if response.status != 200:
                raise self._failure(response, bytes(content))
            exchange = self._read(bytes(content), started_at, time.time() - started_at)
            may_be_billed = False
        except TimeoutError:
            raise Retry(f"gave no answer in {patience:g} s", hung=True) from None
        except aiohttp.ClientError as error:
            if isinstance(error, aiohttp.ClientConnectorError):
                may_be_billed = False
                if not self._has_answered:
                    raise self._refuse(f"Cannot reach {endpoint.base_url}: {error.strerror or error}") from None
            raise Retry(f"dropped the connection: {type(error).__name__}") from None
        finally:
            if may_be_billed:
                self._budget.charge_unanswered(endpoint, self._usage_in(bytes(content)), len(body))
        self._has_answered = True
        self._throttle.answered()
        return exchange

    def _usage_in(self, broken: bytes) -> Usage | None:
        events: list[Json] = []
        with suppress(ValueError):  # the events before the cut stay
            events.extend([orjson.loads(broken)] if broken.lstrip().startswith(b"{") else read_events(broken))
        with suppress(*MALFORMED):
            return self.endpoint.dialect.usage_so_far(events)
        return None

    def _read(self, content: bytes, started_at: float, seconds: float) -> Exchange:
        dialect, streamed = self.endpoint.dialect, not content.lstrip().startswith(b"{")
        try:
            response = dialect.assemble(read_events(content)) if streamed else orjson.loads(content)
            answer = dialect.read_answer(response)
            call = ModelCall(
                started_at=started_at,
                seconds=seconds,
                usage=answer.usage or Usage(),
                cost=self.endpoint.cost_of(answer.usage) if answer.usage else None,
            )
        except BrokenAnswer as error:
            raise Retry(f"sent a broken answer: {self._quotable(str(error))}") from None
        except MALFORMED:
            raise Retry(f"sent something that is not an answer: {self._quotable(_message_in(content))}") from None
        return Exchange(call, response, answer, content if streamed else None)

    def _failure(self, response: aiohttp.ClientResponse, content: bytes) -> Exception:
        status, endpoint, untried = response.status, self.endpoint, not self._has_answered
        message = self._quotable(_message_in(content))
        said = f"HTTP {status}: {message}"
        if status == 401 or (status == 403 and untried):
            mend = f"Check {endpoint.key_variable}." if endpoint.key_variable else ""
            return self._refuse(f"The provider of {endpoint.label} refused the key ({said}). {mend}")
        if status == 402 or b"insufficient_quota" in content:
            return self._refuse(f"The account behind {endpoint.label} is out of credit ({said}).")
        if untried and (status in (404, 405) or status < 400 or (status == 400 and endpoint.name in message)):
            return self._refuse(f"{endpoint.base_url} does not serve {endpoint.name!r} ({said}). Check --model.")
        if status not in (408, 409, 429) and status < 500:
            return CallFailed(f"{endpoint.label} answered {said}")
        wait = retry_after_seconds(response.headers)
        if wait and wait > LONGEST_WAIT_SECONDS:
            return RunStopped(f"{endpoint.label} asked for a wait of {wait:.0f} s ({said})")
        return Retry(f"answered {said}", wait)

    def _refuse(self, message: str) -> Exception:
        self._refusal = SetupError(message.strip())
        return self._refusal

    def _quotable(self, text: str) -> str:
        hidden = text.replace(self.endpoint.key, "[hidden]") if self.endpoint.key else text
        return " ".join(hidden[:1000].split())[:300]


async def _read_bounded(response: aiohttp.ClientResponse, content: bytearray) -> None:
    """Into the caller's buffer, which keeps what had arrived if the connection drops."""
    async for part in response.content.iter_any():
        content += part
        if len(content) > MAX_ANSWER_BYTES:
            raise CallFailed(f"the answer is over the limit of {MAX_ANSWER_BYTES >> 20} MB")


def _message_in(content: bytes) -> str:
    try:
        error = orjson.loads(content)["error"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, TypeError):
        return content.decode(errors="replace")
