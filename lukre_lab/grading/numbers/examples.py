"""Finds a reply's examples of what to type, whose numbers claim nothing."""

import re
from collections.abc import Iterator

_CUE = r"(?:e[xj]\b\.?|e\.g\.|exemplos?|examples?|ejemplos?|tipo|algo como|assim|like)"
_ASK = (
    r"mand[ae]r?|di(?:z|zer|ga)|escrev[ae]r?|digit[ae]r?|envi[ae]r?|fal[ae]r?|me conta|inform[ae]r?|respond[ae]r?"
    r"|send|type|say|tell|try|escribe|escribir|dime|decir"
)
_INVITES = re.compile(rf"\?|\b(?:{_ASK})\b", re.IGNORECASE)
_INTRODUCES = re.compile(rf"\b(?:{_CUE}|(?:{_ASK})\b)", re.IGNORECASE)
_ENCLOSED = re.compile(r"""["“«][^"”»\n]{1,120}["”»]|(?<!\w)['‘_][^'’_\n]{1,120}['’_](?!\w)|\([^()\n]{1,120}\)""")
# A message in bold or code, or a bare value that ends the line: "Quanto foi? Ex.: 45,90".
_MARKED = r"`[^`\n]{1,120}`|(?<=: )\*[^*\n]{1,120}\*|(?i:(?<=\bex\.: )|(?<=\bex: ))(?:R?\$ ?)?[\d.,]{1,12}(?=\n|$)"
_EXAMPLE = re.compile(f"{_ENCLOSED.pattern}|{_MARKED}")
_OPENS_WITH_CUE = re.compile(rf"\((?:por |for |p\. ?)?{_CUE}", re.IGNORECASE)
_MEMBERS_VOICE = re.compile(
    r"\W{1,3}(?:eu |i )?(?:gastei|paguei|recebi|comprei|ganhei|spent|paid|gasté|pagué|recibí|compré)\b", re.IGNORECASE
)
_REPORTS = re.compile(
    r"\b(?:total|saldo|balance|gastou|gastaram|recebeu|sobr\w+|som\w+|ficou|deu|foram|anotei|registrei|achei"
    r"|encontrei|you spent|gastaste)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[!?]|(?<!\bex)(?<!\bej)(?<!e\.g)\.\s")
_LOOK_BACK = 400


def example_spans(reply: str, called_tools: bool) -> Iterator[tuple[int, int]]:
    """Once a tool has answered, a bare "R$ 50" in quotes may be its result, so only a whole message counts."""
    for match in _EXAMPLE.finditer(reply):
        before = reply[max(0, match.start() - _LOOK_BACK) : match.start()]
        sentence = _ENCLOSED.sub("", _SENTENCE_END.split(before)[-1])
        introduced = _OPENS_WITH_CUE.match(match[0]) if match[0][0] == "(" else _INTRODUCES.search(sentence)
        if not introduced:
            continue
        # "Me diz quanto gastou" asks; "Você gastou assim" reports.
        lead = "" if match[0][0] == "(" else _INTRODUCES.split(sentence)[-1]
        reports = any(_REPORTS.search(part) for part in (_INVITES.split(sentence)[0], lead, match[0]))
        asked = _INVITES.search(before) or reply[match.end() :].startswith("?")
        if not reports and (_MEMBERS_VOICE.search(match[0]) or (asked and not called_tools)):
            yield match.span()
