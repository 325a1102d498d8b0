"""Other ways to ask the same thing, for a server that refuses a request's form. None changes what the model reads."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lukre_lab.relay.dialects.base import Json

_UNSUPPORTED = "unsupported|not supported|unrecogni[sz]ed|unknown|not permitted|not allowed|extra"


@dataclass(frozen=True)
class Rewording:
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
