"""A provider makes the calls to one model. It holds the key, retries, and slows down when it is told to."""

import asyncio
import random
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass
from urllib.parse import urljoin

import aiohttp
import orjson

from lukre_lab.errors import LabError, RemoteError
from lukre_lab.models.budget import Budget, billed_size, metered
from lukre_lab.models.dialects import Answer, BrokenAnswer, Json, ReportedError, read_events, read_json
from lukre_lab.models.endpoint import Endpoint, proxy_for
from lukre_lab.models.refusals import (
    OUTPUT_LIMIT,
    PROXY_WANTS_A_LOGIN,
    CallFailed,
    Refusal,
    Retry,
    Rewording,
    RunStopped,
)
from lukre_lab.models.throttle import Throttle
from lukre_lab.results.transcript import ModelCall
from lukre_lab.suite.config import Limits

MAX_ANSWER_BYTES = 32 << 20
ATTEMPTS_WHEN_HANGING = 2
FAILURES_IN_A_ROW_TO_STOP = 25
LOOK_UP_SECONDS = 8
GATEWAY_TIMEOUTS = (504, 524)  # a proxy gave up, and the model behind it may have finished
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Exchange:
    """An exchange is one answered model call: its record, the provider's response and the parsed answer."""

    call: ModelCall
    response: Json
    answer: Answer
    stream: bytes | None = None  # the provider's own events, when it sent any


class Provider:
    """A provider sends the calls to one model's endpoint, with retries and under the spend cap."""

    def __init__(
        self, endpoint: Endpoint, session: aiohttp.ClientSession, budget: Budget, limits: Limits, throttle: Throttle
    ) -> None:
        self.endpoint = endpoint
        self._session, self._budget, self._limits = session, budget, limits
        self.throttle = throttle
        self._answers = self._failures_in_a_row = 0
        self._final_refusal: LabError | None = None
        self._needed: set[Rewording] = set()
        self._proxy = proxy_for(endpoint.base_url)

    async def complete(
        self,
        body: bytes,
        headers: Mapping[str, str] | None = None,
        rewordings: Sequence[Rewording] = OUTPUT_LIMIT,
        rank: int = 0,
    ) -> Exchange:
        """Raises CallFailed for this call alone; RunStopped or RemoteError when no call can succeed.

        Where calls must wait, the lowest `rank` goes first.
        """
        if privacy := self.endpoint.privacy:  # also for judges and the runtime's own calls, which read the same chats
            request = orjson.loads(body)
            body = orjson.dumps(request | {"provider": privacy | (request.get("provider") or {})})
        try:
            exchange = await self._retrying(body, headers or {}, rewordings, rank)
        except LabError as refusal:
            self._final_refusal = refusal
            raise
        except CallFailed as failure:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= FAILURES_IN_A_ROW_TO_STOP:
                raise RunStopped(f"{self._failures_in_a_row} model calls in a row failed: {failure}") from None
            raise
        self._failures_in_a_row = 0
        return exchange

    async def look_up(self, path: str, body: bytes | None = None) -> Json | None:
        """A free question about the server's models. None if it is not answered."""
        with suppress(LabError):
            answer = await self.ask_free(path, body)
            return None if isinstance(answer, Refusal) else answer
        return None

    async def ask_free(self, path: str, body: bytes | None = None, *, with_key: bool = True) -> Json | Refusal:
        """Raises RemoteError if the server cannot be reached."""
        url = urljoin(self.endpoint.base_url + "/", path)
        try:
            async with self._request("POST" if body else "GET", url, body, {}, LOOK_UP_SECONDS, with_key) as response:
                await _read_bounded(response, content := bytearray())
        except (aiohttp.ClientError, TimeoutError, CallFailed) as error:
            raise self._unreachable(error) from None
        with suppress(ValueError):
            if response.status == 200 and isinstance(answer := orjson.loads(content), dict):
                return answer
        return Refusal.of(response.status, bytes(content), response.headers)

    async def _retrying(
        self, body: bytes, headers: Mapping[str, str], rewordings: Sequence[Rewording], rank: int
    ) -> Exchange:
        attempts = failures = hangs = 0
        answers_seen, size = self._answers, billed_size(body)
        while True:
            attempts += 1
            try:
                async with self.throttle.slot(rank) as slot, self._budget.hold(self.endpoint, size):
                    try:
                        exchange = await self._in_a_form_that_it_takes(body, headers, rewordings)
                    except Retry as retry:
                        if retry.limited:
                            self.throttle.rate_limited(slot, retry.wait)
                        raise
                    self.throttle.answered(slot, exchange.call.seconds)
                    exchange.call.attempts = attempts
                    self._budget.charge(self.endpoint, exchange.call, size)
                    return exchange
            except Retry as retry:
                # While other calls get through a limit, this one is only waiting for its turn.
                failures += not (retry.limited and self._answers > answers_seen)
                hangs, answers_seen = hangs + retry.hung, self._answers
                if failures >= self._limits.model_call_attempts or hangs >= ATTEMPTS_WHEN_HANGING:
                    raise CallFailed(f"{self.endpoint.label} {retry} (tried {attempts} times)") from None
                # The default attempts outlast a limit that is counted by the minute.
                backoff = min(0.1 * 3 ** max(failures, 1), 30) if retry.limited else min(0.1 * 2**failures, 10)
                await asyncio.sleep(max(backoff * random.uniform(0.7, 1), retry.wait or 0))

    async def _in_a_form_that_it_takes(
        self, body: bytes, headers: Mapping[str, str], rewordings: Sequence[Rewording]
    ) -> Exchange:
        used = [rewording for rewording in rewordings if rewording in self._needed]
        for rewording in used:
            body = orjson.dumps(rewording.apply(orjson.loads(body)))
        while isinstance(outcome := await self._attempt(body, headers), Refusal):
            request, said = orjson.loads(body), str(outcome.error)
            untried = (each for each in rewordings if each not in used and outcome.is_about_the_request)
            other = next((e for e in untried if e.prompted_by.search(said) and e.apply(request) != request), None)
            if other is None:
                raise outcome.meaning(self.endpoint, untried=not self._answers)
            used.append(other)
            body = orjson.dumps(other.apply(request))
        self._needed.update(used)
        return outcome

    def _request(
        self,
        method: str,
        url: str,
        body: bytes | None,
        headers: Mapping[str, str],
        seconds: float,
        with_key: bool = True,
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        login = self.endpoint.dialect.headers(self.endpoint.key if with_key else "")
        return self._session.request(
            method,
            url,
            data=body,
            headers={**headers, "content-type": "application/json", **login},
            timeout=aiohttp.ClientTimeout(total=seconds),
            allow_redirects=False,  # the key goes to the configured host only
            proxy=self._proxy,
        )

    async def _attempt(self, body: bytes, headers: Mapping[str, str]) -> Exchange | Refusal:
        if self._final_refusal:
            raise self._final_refusal
        endpoint, started_at, content = self.endpoint, time.time(), bytearray()
        url, patience = endpoint.base_url + endpoint.dialect.path, self._limits.model_call_seconds
        may_be_billed = True  # also when the lab itself stops waiting
        try:
            async with self._request("POST", url, body, headers, patience) as response:
                may_be_billed = response.status in (200, *GATEWAY_TIMEOUTS)
                await _read_bounded(response, content)
            outcome = self._read(response, bytes(content), started_at)
            if isinstance(outcome, Exchange) or outcome.is_temporary_limit or outcome.is_out_of_credit:
                may_be_billed = False
        except TimeoutError:
            raise Retry(f"gave no answer in {patience:g} s", hung=True) from None
        except aiohttp.ClientError as error:
            if isinstance(error, aiohttp.ClientConnectorError | aiohttp.ClientHttpProxyError | aiohttp.InvalidURL):
                may_be_billed = False
                if not self._answers:
                    raise self._unreachable(error) from None
            raise Retry(f"dropped the connection: {type(error).__name__}") from None
        finally:
            if may_be_billed:
                self._budget.charge_unanswered(
                    endpoint, *metered(endpoint, self._counts_in(bytes(content))), billed_size(body)
                )
        self._answers += isinstance(outcome, Exchange)
        return outcome

    def _read(self, http: aiohttp.ClientResponse, content: bytes, started_at: float) -> Exchange | Refusal:
        if http.status != 200:
            return Refusal.of(http.status, content, http.headers)
        dialect, streamed = self.endpoint.dialect, not content.lstrip().startswith(b"{")
        seconds = time.time() - started_at
        try:
            response = dialect.assemble(read_events(content)) if streamed else read_json(content)
            answer = dialect.read_answer(response)
        except ReportedError as reported:
            return Refusal(200, reported.error, http.headers)
        except BrokenAnswer as error:
            raise Retry(f"sent a broken answer: {error}") from None
        except MALFORMED:
            said = self.endpoint.quotable(Refusal.of(200, content, {}).message)
            raise Retry(f"sent something that is not an answer: {said}") from None
        usage, cost = metered(self.endpoint, response.get("usage"))
        call = ModelCall(started_at=started_at, seconds=seconds, usage=usage, cost=cost)
        # Without the blank line, an SDK would drop a last event that was recorded.
        return Exchange(call, response, answer, content + b"\n\n" if streamed else None)

    def _counts_in(self, broken: bytes) -> Json | None:
        events: list[Json] = []
        with suppress(*MALFORMED):  # the events before the cut stay
            events.extend([read_json(broken)] if broken.lstrip().startswith(b"{") else read_events(broken))
        with suppress(*MALFORMED):
            return self.endpoint.dialect.counts_so_far(events)
        return None

    def _unreachable(self, error: Exception) -> RemoteError:
        """Never quotes the proxy's address, which may hold a password."""
        url = self.endpoint.base_url
        if isinstance(error, aiohttp.ClientHttpProxyError):
            refused = f"The proxy refused to connect to {url} (HTTP {error.status}). Check HTTPS_PROXY and NO_PROXY."
            return RemoteError(PROXY_WANTS_A_LOGIN if error.status == 407 else refused)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        through = " through the proxy in HTTPS_PROXY or HTTP_PROXY" if self._proxy else ""
        return RemoteError(f"Cannot reach {url}{through}: {cause}")


async def _read_bounded(response: aiohttp.ClientResponse, content: bytearray) -> None:
    """Into the caller's buffer, which keeps what had arrived if the connection drops."""
    async for part in response.content.iter_any():
        content += part
        if len(content) > MAX_ANSWER_BYTES:
            raise CallFailed(f"the answer is over the limit of {MAX_ANSWER_BYTES >> 20} MB")
