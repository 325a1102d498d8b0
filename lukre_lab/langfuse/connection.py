"""This module opens a checked connection to Langfuse, and is the one place where its calls are retried."""

import os
import weakref
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from json import JSONDecodeError
from math import inf
from time import sleep
from typing import Any, ParamSpec, TypeVar, cast

import httpx
from pydantic import ValidationError
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from lukre_lab.common.delivery import KEY_VARIABLES, Destination, configured_destination
from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.errors import InputError, RemoteError

P = ParamSpec("P")
T = TypeVar("T")

OLDEST_MAJOR_VERSION = 4
TIMEOUT = httpx.Timeout(30, connect=5)
BACKOFF_SECONDS = (0.25, 1.0, 3.0)  # before each further try after a 5xx or a lost answer
MAX_RATE_WAIT_SECONDS = 180  # in all, for one call; Cloud's windows last a minute
MAX_RATE_WAITS = 10
UNSTATED_RATE_WAIT_SECONDS = 20


class LangfuseError(RemoteError):
    """A call to Langfuse failed for good. `status` is None when no answer came."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class LangfuseDown(LangfuseError):
    """This is a failed call that may work later, with nothing changed. `wait` is what Retry-After asked for."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message, status)
        self.wait = UNSTATED_RATE_WAIT_SECONDS if status == 429 and wait is None else wait or 0


def retrying(attempt: Callable[[], T], note: Callable[[str], None] = lambda _: None) -> T:
    """Waits out rate limits and short outages. Every request to Langfuse goes through this."""
    backoff, rate_waits = iter(BACKOFF_SECONDS), list[float]()

    def seconds_to_wait(state: RetryCallState) -> float:
        down = cast(LangfuseDown, state.outcome and state.outcome.exception())
        if down.status != 429:
            too_long = down.wait > MAX_RATE_WAIT_SECONDS / len(BACKOFF_SECONDS)
            return inf if too_long else max(next(backoff, inf), down.wait)
        rate_waits.append(down.wait)
        if len(rate_waits) > MAX_RATE_WAITS or sum(rate_waits) > MAX_RATE_WAIT_SECONDS:
            return inf
        note(f"Langfuse's rate limit asks to wait {down.wait:.0f} s")
        return down.wait

    policy = Retrying(
        retry=retry_if_exception_type(LangfuseDown),
        wait=seconds_to_wait,
        stop=lambda state: state.upcoming_sleep == inf,
        sleep=sleep,
        reraise=True,
    )
    try:
        return policy(attempt)
    except LangfuseDown as down:
        down.wait = inf  # so that an enclosing policy does not multiply the tries
        raise


class Connection:
    """This is a connection to one Langfuse project. Making one checks the server's version and mode, and the keys."""

    def __init__(self, destination: Destination) -> None:
        from langfuse.api import LangfuseAPI

        self.destination = destination
        self.http = httpx.Client(timeout=TIMEOUT)
        # Raising from a hook gets ahead of the SDK's own retries, which would multiply ours.
        hooked = httpx.Client(timeout=TIMEOUT, event_hooks={"response": [_raise_unless_success]})
        self.api = LangfuseAPI(
            base_url=destination.base_url,
            username=destination.public_key,
            password=destination.secret_key,
            httpx_client=hooked,
        )
        for client in (self.http, hooked):
            weakref.finalize(self, client.close)
        self._check_version()
        self.project_id = self._find_project()
        self._check_mode()

    def link(self, path: str) -> str:
        """A page of the project, such as `traces/<id>`."""
        return f"{self.destination.base_url}/project/{self.project_id}/{path.lstrip('/')}"

    def call(self, fn: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`fn` must be safe to repeat. It may raise httpx's errors, or return a response of any status."""

        def attempt() -> T:
            try:
                result = fn(*args, **kwargs)
                if isinstance(result, httpx.Response):
                    result.raise_for_status()
                return result
            except (JSONDecodeError, ValidationError):
                raise self._not_langfuse() from None
            except httpx.HTTPError as error:
                raise self._failure(error) from None

        return retrying(attempt)

    def pages(self, fetch: Callable[..., Any], **query: Any) -> Iterator[Any]:
        """Yields every row of a list that pages by cursor."""
        cursor = None
        while True:
            page = self.call(fetch, cursor=cursor, **query)
            yield from page.data
            if not (cursor := page.meta.cursor):
                return

    def _check_version(self) -> None:
        from langfuse.api.core import ApiError

        try:
            version = self.call(self.api.health.health).version
        except ApiError:  # a success whose body is not JSON
            raise self._not_langfuse() from None
        except LangfuseError as error:
            raise (self._not_langfuse() if error.status == 404 else error) from None
        major = version.removeprefix("v").partition(".")[0]
        if major.isdecimal() and int(major) < OLDEST_MAJOR_VERSION:
            raise LangfuseError(
                f"Langfuse at {self.destination.base_url} is version {version}. "
                f"The lab needs version {OLDEST_MAJOR_VERSION} or later, or Langfuse Cloud."
            )

    def _find_project(self) -> str:
        projects = self.call(self.api.projects.get).data
        if not projects:
            raise LangfuseError(f"{' and '.join(KEY_VARIABLES)} belong to no project. Use a project's keys.")
        return str(projects[0].id)

    def _check_mode(self) -> None:
        """A server in legacy mode accepts an experiment's spans and makes no experiment of them."""
        try:
            self.call(self.api.experiments.list, from_start_time=datetime.now(UTC), limit=1)
        except LangfuseError as error:
            if error.status != 404:
                raise
            raise LangfuseError(
                f"Langfuse at {self.destination.base_url} runs in legacy mode, which has no experiments API. "
                "The lab needs its events_only or dual mode: see https://langfuse.com/docs/v4"
            ) from None

    def _not_langfuse(self) -> LangfuseError:
        return LangfuseError(
            f"{self.destination.base_url} does not answer as Langfuse does. "
            "LANGFUSE_BASE_URL must be the server's address, without /api or a project's path."
        )

    def _failure(self, error: httpx.HTTPError) -> LangfuseError:
        base_url = self.destination.base_url
        url = error.request.url
        place = f"{url.scheme}://{url.netloc.decode()}"  # the query of an upload's address holds a signature
        at_langfuse = url.netloc == httpx.URL(base_url).netloc
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
            advice = " Check LANGFUSE_BASE_URL and the network." if at_langfuse else ""
            return LangfuseDown(f"Cannot reach Langfuse at {place}: {self._hidden(str(error))}.{advice}")
        request = f"{error.request.method} {url.path}"
        if not isinstance(error, httpx.HTTPStatusError):
            return LangfuseDown(f"Langfuse at {place} gave no answer to {request} ({type(error).__name__}).")
        status = error.response.status_code
        if status == 401 and at_langfuse:
            return LangfuseError(
                f"Langfuse at {base_url} refused the keys. Check {' and '.join(KEY_VARIABLES)}, "
                "and that LANGFUSE_BASE_URL names the project's region.",
                status,
            )
        said = " ".join(self._hidden(error.response.text).split())[:300]
        answered = f"Langfuse at {place} answered {request} with HTTP {status}: {said}"
        wait = retry_after_seconds(error.response.headers)
        if status == 429:
            asked = f": it asks to wait {wait:.0f} s" if wait else ""
            return LangfuseDown(f"Langfuse's rate limit is used up{asked}. Try again later.", status, wait)
        return LangfuseDown(answered, status, wait) if _is_passing(error.response) else LangfuseError(answered, status)

    def _hidden(self, text: str) -> str:
        keys = (self.destination.secret_key, self.destination.public_key)
        for secret in (b64encode(":".join(reversed(keys)).encode()).decode(), *keys):
            text = text.replace(secret, "[hidden]")
        return text


def connect(env: Mapping[str, str] = os.environ) -> Connection | None:
    """None without keys: then nothing is sent anywhere. Raises LangfuseError."""
    destination = configured_destination(env)
    return Connection(destination) if destination else None


def require_connection(env: Mapping[str, str] = os.environ) -> Connection:
    if connection := connect(env):
        return connection
    raise InputError(
        f"This needs Langfuse. Set {' and '.join(KEY_VARIABLES)}, "
        "and LANGFUSE_BASE_URL unless the project is in Langfuse Cloud's EU region."
    )


def _raise_unless_success(response: httpx.Response) -> None:
    if response.is_error:
        response.read()
        response.raise_for_status()


def _is_passing(response: httpx.Response) -> bool:
    """A 409 means two writes to one item at once, unless it says that the id is taken."""
    if response.status_code == 409:
        return "already exists" not in response.text
    return response.is_server_error or response.status_code == 408
