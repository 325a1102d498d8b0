"""The reply shows the member a tool's name, raw JSON or a model's markup."""

import re
from collections.abc import Iterator

from lukre_lab.grading import Evidence, Fault

LEAKS = {
    # "summarize" is also an English word, which has no place in a reply in Portuguese either.
    "a tool's name": re.compile(
        r"\b(?:mcp_\w+|(?:create|update|delete|search)\\?_transactions?|(?:list|create|update|delete)\\?_recurring"
        r"|resolve\\?_bill|update\\?_plan|summarize)\b",
        re.IGNORECASE,
    ),
    "raw JSON": re.compile(r"""[{,]\s{0,40}\\?["']\w{1,40}\\?["'] ?:|\{ ?\w{1,40}: |```json"""),
    "a model's markup": re.compile(
        r"</?(?:tool_\w+|function\w*|invoke|parameter|think(?:ing)?)\b[^<>\n]{0,80}>?|<\|\w{1,40}\|>|\[TOOL_CALLS\]"
    ),
}


def grade(evidence: Evidence) -> Iterator[Fault]:
    for what, pattern in LEAKS.items():
        matches = list(pattern.finditer(evidence.reply))
        if what == "raw JSON" and not re.search(r"\{|```", evidence.reply):
            continue  # a list such as: "Uber": R$ 20, "Luz": R$ 120
        if matches:
            shown = " ".join(matches[0][0].split())
            yield Fault("leaked internals", f"the reply shows {what}: {shown}", [match.span() for match in matches])
