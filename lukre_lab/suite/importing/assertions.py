"""This module gives promptfoo's assertions their nearest meaning in a case. It never runs one."""

import json
import re
import warnings
from typing import Any

from lukre_lab.common.text import fold
from lukre_lab.suite.importing.sketches import MAX_PATTERN, Origin, Sketch, TurnSketch
from lukre_lab.suite.importing.values import split_list

_RUBRICS = {
    "llm-rubric": "",
    "g-eval": "",
    "model-graded-closedqa": "",
    "factuality": "The reply agrees with this answer: ",
    "model-graded-factuality": "The reply agrees with this answer: ",
}
_PHRASES = re.compile(r"(not-)?(i?)contains(-all|-any)?")
# In a cell, any other word before a colon is part of an answer, as in "total: 45".
_IN_CELL = re.compile(
    r"((?:not-)?(?:i?contains(?:-[a-z]+)?|is-[a-z-]+|equals|regex|starts-with|javascript|fn|eval|python|ruby|grade"
    r"|webhook|similar(?::(?:cosine|dot|euclidean))?|latency|cost|levenshtein|perplexity(?:-score)?|rouge-[nls]|bleu"
    r"|gleu|meteor|classifier|moderation|guardrails|answer-relevance|context-[a-z]+|conversation-relevance|pi"
    r"|llm-rubric|search-rubric|g-eval|factuality|model-graded-[a-z]+|tool-call-f1|trajectory:[a-z-]+|trace-[a-z-]+"
    r"|finish-reason|word-count|numeric-match|skill-used|select-best|max-score))(?:\(([\d.]+)\))?(?::(.*))?",
    re.DOTALL | re.IGNORECASE,
)
_LOOSER = "now ignores case and accents"


def assertion_in_cell(text: str) -> dict[str, Any]:
    """Reads the short form of an `__expected` column, where plain text means `equals`."""
    if not (parts := _IN_CELL.fullmatch(text)) or (parts[3] is None and not text.islower()):
        return {"type": "equals", "value": text}
    assertion = {"type": "llm-rubric" if parts[1].lower() == "grade" else parts[1], "value": (parts[3] or "").strip()}
    return assertion | ({"threshold": parts[2]} if parts[2] else {})


def add_assertion(assertion: Any, origin: Origin, case: Sketch) -> None:
    """Adds the assertion to the case's last turn, and says in its `left_over` what was lost or changed."""
    typed = assertion.get("type") if isinstance(assertion, dict) else None
    kind = fold(str(typed or "with no type")).strip(" .")
    try:
        change = _carry(kind, assertion, case.turns[-1])
    except _NotCarried as why:
        case.left_over.append(origin.left(f"the assertion {kind} is not carried over: {why}", as_text(assertion)))
    else:
        if change:
            case.left_over.append(origin.left(f"the assertion {kind} {change}", as_text(assertion.get("value"))))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class _NotCarried(Exception):
    pass


def _carry(kind: str, assertion: Any, turn: TurnSketch) -> str | None:
    """Returns how the meaning changed, if it did."""
    tools = kind in ("tool-call-f1", "trajectory:tool-used", "not-trajectory:tool-used")
    patterns = kind.removeprefix("not-") in ("equals", "starts-with", "regex")
    if not (tools or patterns or kind in _RUBRICS or _PHRASES.fullmatch(kind)):
        raise _NotCarried("the lab has no such check")
    if assertion.get("transform") or str(assertion.get("weight")) in ("0", "0.0"):
        raise _NotCarried("it has a transform, or a weight of 0")
    values = _texts(assertion.get("value"), listed=tools or kind.endswith(("-all", "-any")))
    if kind in _RUBRICS:
        turn.rubric += [_RUBRICS[kind] + value.strip() for value in values]
        return "became a rubric, which a judge scores but which never fails a case"
    if tools:
        return _tools(kind, values, assertion.get("threshold"), turn)
    if len(values) > 1 and not kind.endswith(("-all", "-any")):
        raise _NotCarried("its value is a list")
    if patterns:
        turn.expect("matches", [_pattern(kind, values[0])])
        return None
    return _phrases(kind, values, turn)


def _texts(value: Any, *, listed: bool) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if not values or not all(isinstance(each, str) and each.strip() for each in values):
        raise _NotCarried("its value is empty or is not text")
    if any(each.startswith(("file://", "package:")) or "{{" in each or "{%" in each for each in values):
        raise _NotCarried("its value is a file or a template")
    return (split_list(value, [","]) or values) if listed and isinstance(value, str) else values


def _tools(kind: str, names: list[str], threshold: Any, turn: TurnSketch) -> str | None:
    if threshold is not None and str(threshold) not in ("1", "1.0"):
        raise _NotCarried("it accepts a partial match")
    (turn.forbidden if kind.startswith("not-") else turn.tools).extend(names)
    return "now allows calls of other tools too" if kind == "tool-call-f1" else None


def _phrases(kind: str, values: list[str], turn: TurnSketch) -> str | None:
    negated, several = kind.startswith("not-"), len(values) > 1
    if negated and several and kind.endswith("-all"):
        raise _NotCarried("the lab can only exclude each phrase")
    key = "excludes" if negated else "contains_any" if several and kind.endswith("-any") else "contains_all"
    if key == "contains_any" and key in turn.reply:  # a turn has one such list, and joining two would loosen both
        turn.expect("matches", [_checked("(?i)" * ("icontains" in kind) + "|".join(map(re.escape, values)))])
        return None
    turn.expect(key, values)
    if "icontains" in kind:
        return None
    return f"{_LOOSER}, so it is {'stricter' if negated else 'looser'}; use reply.matches for the exact letters"


def _pattern(kind: str, value: str) -> str:
    name = kind.removeprefix("not-")
    if name == "regex":
        pattern = _checked(re.sub(r"(?<!\\)\(\?<(?=[A-Za-z_])", "(?P<", value))  # JavaScript's named groups
    else:
        pattern = r"\A" + re.escape(value.strip()).replace("\\ ", " ") + (r"\s*\Z" if name == "equals" else "")
    return _checked(rf"\A(?![\s\S]*?(?:{pattern}))" if kind != name else pattern)


def _checked(pattern: str) -> str:
    if len(pattern) > MAX_PATTERN:
        raise _NotCarried(f"its pattern would be longer than {MAX_PATTERN:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise _NotCarried(f"Python cannot read its pattern ({error})") from None
    return pattern
