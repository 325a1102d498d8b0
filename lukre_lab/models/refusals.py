"""This module decides what a provider's error means: wait, reword the request, fail this call or stop the run."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import orjson

from lukre_lab.common.retry_after import retry_after_seconds
from lukre_lab.errors import RemoteError
from lukre_lab.models.dialects import Json
from lukre_lab.models.endpoint import Endpoint

LONGEST_WAIT_SECONDS = 300
CHECK_MODEL = "Check the model's name, or its alias under [models] in lab.toml."
PROXY_WANTS_A_LOGIN = "The proxy wants a login (HTTP 407). Write HTTPS_PROXY as http://USER:PASSWORD@HOST:PORT."
# These come with any status, and inside a stream that began with 200.
_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|credit balance is too low|enforced_spend_limit_reached"
    "|billing_error|billing_hard_limit_reached|billing_not_active"
    "|key limit exceeded|reached your specified .{0,20}usage limits",
    re.I,
)
_CALLS_IN_FLIGHT = re.compile("in.flight")  # OpenRouter's 402 while earlier calls still hold the credit
_RATE_LIMIT = re.compile("rate_limit")
_NO_SUCH_MODEL = re.compile("model_not_found|model_decommissioned|not a valid model|model not exist", re.I)
_NO_ROUTE = re.compile("data policy|no allowed providers", re.I)
_RETIRED = re.compile("deprecated|decommissioned|retired|shut down|no longer (?:available|supported)", re.I)
_UNSUPPORTED = "unsupported|not supported|unrecogni[sz]ed|unknown|not permitted|not allowed|extra"


class CallFailed(Exception):
    """This call could not be answered. Its trial is an error, and the run goes on."""


class RunStopped(Exception):
    """No further call should be made. The run is incomplete, and can be resumed."""


class Retry(Exception):
    """This attempt failed, but another may succeed. `limited` means that the provider is rate limiting calls."""

    def __init__(self, reason: str, wait: float | None = None, *, hung: bool = False, limited: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.hung, self.limited = wait, hung, limited


@dataclass(frozen=True)
class Refusal:
    """A refusal is an error response from a provider."""

    status: int  # 200 for an error inside an answer
    error: object  # the body's `error`, or else its text
    headers: Mapping[str, str]

    @classmethod
    def of(cls, status: int, content: bytes, headers: Mapping[str, str]) -> "Refusal":
        try:
            body = orjson.loads(content)
            body = body[0] if isinstance(body, list) else body  # as Google wraps it
            return cls(status, body.get("error") or body, headers)
        except (ValueError, LookupError, AttributeError):
            return cls(status, content[:10_000].decode(errors="replace"), headers)

    @property
    def message(self) -> str:
        return str(self.error.get("message") or self.error if isinstance(self.error, dict) else self.error)

    @property
    def code(self) -> int:
        """OpenRouter gives an error inside an answer the status that it would have had."""
        code = self.error.get("code") if isinstance(self.error, dict) else None
        return self.status if self.status != 200 else code if isinstance(code, int) and code >= 400 else 500

    @property
    def is_temporary_limit(self) -> bool:
        if self.code == 402:
            return self._says(_CALLS_IN_FLIGHT)
        return (self.code == 429 or self._says(_RATE_LIMIT)) and not self._says(_NO_CREDIT)

    @property
    def is_out_of_credit(self) -> bool:
        return (self.code == 402 or self._says(_NO_CREDIT)) and not self.is_temporary_limit

    @property
    def is_about_the_request(self) -> bool:
        return self.status in (400, 422) and not self.is_out_of_credit and not self._says(_NO_SUCH_MODEL)

    def meaning(self, endpoint: Endpoint, *, untried: bool) -> Exception:
        """A RemoteError when no call can succeed. `untried`: the provider has answered none yet."""
        code, message = self.code, endpoint.quotable(self.message)
        said = f"HTTP {self.status}: {message}" if self.status != 200 else f"an error in its answer: {message}"
        if self.is_out_of_credit:
            return RemoteError(f"The account behind {endpoint.label} is out of credit or at its spend limit ({said}).")
        if code == 407:
            return RemoteError(PROXY_WANTS_A_LOGIN)
        if code == 404 and self._says(_NO_ROUTE):
            return RemoteError(f"No provider of {endpoint.label} fits the profile's provider_routing ({said}).")
        unknown = code in (404, 405, 410) or code < 400 or (code == 400 and endpoint.name in message)
        if self._says(_NO_SUCH_MODEL) or (untried and unknown):
            why = "it has been retired" if self._says(_RETIRED) else "it is unknown there, or has been retired"
            return RemoteError(f"{endpoint.base_url} does not serve {endpoint.name!r}: {why} ({said}). {CHECK_MODEL}")
        if code == 401 or (code == 403 and untried):
            mend = f" Check {endpoint.key_variable}." if endpoint.key_variable else ""
            return RemoteError(f"The provider of {endpoint.label} refused the key ({said}).{mend}")
        if code not in (408, 409) and code < 500 and not self.is_temporary_limit:
            return CallFailed(f"{endpoint.label} answered {said}")
        wait = retry_after_seconds(self.headers) or (self._until_reset() if self.is_temporary_limit else None)
        if wait and wait > LONGEST_WAIT_SECONDS:
            return RunStopped(f"{endpoint.label} asked for a wait of {wait:.0f} s ({said})")
        return Retry(f"answered {said}", wait, limited=self.is_temporary_limit)

    def _says(self, words: re.Pattern[str]) -> bool:
        return bool(words.search(str(self.error)))

    def _until_reset(self) -> float | None:
        """OpenRouter gives Unix milliseconds, in a header or in the error. Others give Unix or plain seconds."""
        reset = self.headers.get("x-ratelimit-reset")
        with suppress(LookupError, TypeError):
            reset = reset or self.error["metadata"]["headers"]["X-RateLimit-Reset"]  # type: ignore[index]
        try:
            moment = float(reset or "")
        except (ValueError, TypeError):
            return None
        return moment / 1000 - time.time() if moment > 1e12 else moment - time.time() if moment > 1e9 else moment


@dataclass(frozen=True)
class Rewording:
    """A rewording is a change to a request that may get it past a provider's refusal."""

    prompted_by: re.Pattern[str]  # in the refusal's text
    apply: Callable[[Json], Json]  # returns an equal request where it has nothing to change


def _renaming(old: str, new: str) -> Rewording:
    return Rewording(
        re.compile(rf"\A(?=.*{old})(?=.*(?:{_UNSUPPORTED}))", re.I | re.S),
        lambda request: {new if name == old else name: value for name, value in request.items()},
    )


def _any_json(request: Json) -> Json:
    return request | {"response_format": {"type": "json_object"}} if "response_format" in request else request


def _no_format(request: Json) -> Json:
    return {name: value for name, value in request.items() if name not in ("response_format", "output_config", "text")}


# Hermes picks the limit's name by the host, and sees only the relay's.
OUTPUT_LIMIT = (_renaming("max_tokens", "max_completion_tokens"), _renaming("max_completion_tokens", "max_tokens"))
# Servers refuse a schema in too many wordings to list, and a refusal is free.
ANSWER_FORMAT = (Rewording(re.compile(""), _any_json), Rewording(re.compile(""), _no_format))
