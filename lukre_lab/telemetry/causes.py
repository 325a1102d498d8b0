"""This module names the cause of a failed turn in fixed words, since an error's own text may quote a message."""

import re

UNFINISHED = "Hermes stopped mid-turn"
_STATUS = re.compile(r"(?i)(?:http|error code|status(?: code)?):? ?([45]\d\d)\b")
_CAUSES = {
    "empty reply": r"empty.response|no content",
    "too many model calls": r"max.iterations|budget.exhausted",
    "cut at the output limit": r"truncated|output (?:length|token) limit",
    "chat too long for the model": r"context.(?:length|window|overflow)|too many tokens|prompt is too long",
    "refused by the model": r"content.(?:policy|filter)|refusal",
    "out of credit": r"insufficient.(?:quota|credit|funds)|billing|credit balance",
    "rate limit": r"rate.?limit|too many requests",
    "timeout": r"timed? ?out",
    "provider unreachable": r"connection|name resolution",
}
_BY_STATUS = {"401": "key refused", "402": "out of credit", "403": "key refused", "429": "rate limit"}
LOOKED_AT = 2000


def cause_of(error: str) -> str:
    status = found[1] if (found := _STATUS.search(error[:LOOKED_AT])) else ""
    named = next((cause for cause, words in _CAUSES.items() if re.search(words, error[:LOOKED_AT], re.I)), None)
    cause = named or _BY_STATUS.get(status) or ("provider error" if status else "other error")
    return f"{cause} (HTTP {status})" if status else cause
