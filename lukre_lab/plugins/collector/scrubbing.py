"""Takes attachments and secrets out of an event. It runs on the shipper's thread."""

import re
from collections.abc import Mapping
from typing import Any

from .snapshot import ATTACHMENT

HIDDEN = "[hidden]"
SECRET_NAMES = ("_SECRET", "_TOKEN", "_KEY", "_PASSWORD")
MIN_SECRET_LENGTH = 8  # below it, a value such as "none" would be hidden in every text
CUT = "…[cut "
ATTACHMENTS = re.compile(
    r"""
      data:(?:image|audio|video|application|text)/[\w.+-]{1,80}(?:;[\w=.-]{1,40}){0,4},[^\s"'\\)…]*
    | MEDIA:[ ]?[/~][^\s"'\\…]*
    | \[The\ user\ sent\ an\ image~.*?(?:~\]|(?=…\[cut\ )|\Z)      # with a model's description of it
    | \[(?:The\ user\ sent|User\ sent|Image\ attached)[^\]…]*\]?
    | \[Content\ of\ [^\]\n]{1,255}\]:.*                           # a document's text, whose end nothing marks
    | (?<![\w/.~-])[\w/.~-]*/(?:cache/(?:images|audio|videos|documents)|(?:image|audio|video|document)_cache)/
      [^\s"'\\…]*
    """,
    re.VERBOSE | re.DOTALL,
)
# Looking for these is a hundred times quicker than the pattern, which holds the interpreter's lock.
ATTACHMENT_SIGNS = ("data:", "MEDIA:", "ser sent", "[Image attached", "[Content of ", "cache/")


class Scrubber:
    def __init__(self, environment: Mapping[str, str]) -> None:
        secrets = {
            value
            for name, value in environment.items()
            if name.endswith(SECRET_NAMES) and len(value) >= (1 if name.startswith("LUKRE_") else MIN_SECRET_LENGTH)
        }
        self._secrets = sorted(secrets, key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, dict):
            return {self._text(key): self(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        return value

    def _text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        *heads, rest = text.split(CUT)
        text = CUT.join([*map(self._without_half_a_secret, heads), rest])
        if any(sign in text for sign in ATTACHMENT_SIGNS):
            text = ATTACHMENTS.sub(ATTACHMENT, text)
        return text

    def _without_half_a_secret(self, head: str) -> str:
        for secret in self._secrets:
            for length in range(len(secret) - 1, 3, -1):
                if head.endswith(secret[:length]):
                    return head[:-length] + HIDDEN
        return head
