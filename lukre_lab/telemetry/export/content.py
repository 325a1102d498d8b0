"""Turns what Hermes recorded into what may leave: unwrapped, then masked, then cut."""

import json
import re
from typing import Any

from lukre_lab.common.masking import REDACTED, Mask
from lukre_lab.common.masking.mask import MAX_DEPTH
from lukre_lab.common.tool_results import parsed

MAX_CHARACTERS = 64_000  # of one input or output
_CUT_MARK = re.compile(r"…\[cut (\d{1,12}) characters\]")
# Matched against reversed text: the last word, and the groups of digits that may belong to it.
_PARTIAL_WORD = re.compile(r'[^\s",{}\[\]]*+(?:[\s()+./-]*+\d++)*+')
_ESCAPE = re.compile(r'(?<!\\)\\++(?:u([0-9a-fA-F]{4})|([nrt"/]))')
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_UNTRUSTED = re.compile(r"<untrusted_tool_result[^\n]*+\n[^\n]*+\n\n(.*?)(?:\n</untrusted_tool_result>)?", re.DOTALL)


def masked(mask: Mask, value: object) -> Any:
    """Cutting comes last: the mask cannot know half a phone number."""
    safe = mask.value(_legible(value))
    text = safe if isinstance(safe, str) else json.dumps(safe, ensure_ascii=False)
    return safe if len(text) <= MAX_CHARACTERS else _marked(text[:MAX_CHARACTERS], len(text) - MAX_CHARACTERS)


def _legible(value: object, depth: int = 0) -> Any:
    """A copy in which no identifier hides from the mask behind a cut or an escape, and which OTLP can carry."""
    if depth > MAX_DEPTH:
        return REDACTED
    if isinstance(value, dict):
        return {_legible_text(key, depth): _legible(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_legible(item, depth + 1) for item in value]
    if isinstance(value, int) and abs(value) >= 2**63:
        return str(value)
    return _legible_text(value, depth) if isinstance(value, str) else value


def _legible_text(text: str, depth: int) -> str:
    if wrapped := _UNTRUSTED.fullmatch(text):  # how a model is shown a tool's result, after a fixed warning
        text = wrapped[1]
    if "\\" in text or _CUT_MARK.search(text):
        if isinstance(inner := parsed(text), dict | list):
            return json.dumps(_legible(inner, depth + 1), ensure_ascii=False)
        # JSON that was cut or quoted in prose no longer parses, and there "João" is "Jo\u00e3o".
        text = _without_partial_words(_ESCAPE.sub(_unescaped, text))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])


def _without_partial_words(text: str) -> str:
    *pieces, rest = _CUT_MARK.split(text)
    kept = []
    for head, count in zip(pieces[::2], pieces[1::2], strict=True):
        whole = _PARTIAL_WORD.sub("", head[::-1], count=1)[::-1]
        kept.append(_marked(whole, int(count) + len(head) - len(whole)))
    return "".join(kept) + rest


def _marked(head: str, cut: int) -> str:
    return f"{head}…[cut {cut} characters]"
