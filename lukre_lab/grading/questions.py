"""This module tells whether a reply asks the member something."""

import re

from lukre_lab.common.text import fold
from lukre_lab.results.transcript import TurnRecord

_NOT_ITS_OWN = re.compile(r"""https?://\S+|["“][^"”\n]{1,200}["”]""")
_SENTENCE = re.compile(r"[^.!?\n]+[.!?]*")
# A request needs no question mark: "Me diz qual deles."
_REQUEST = re.compile(
    r"\b(?:(?:me|nos) (?:diz|diga|dizer|fal[ae]r?|pass[ae]r?|inform[ae]r?|confirm[ae]r?)"
    r"|(?:cont|mand|envi|avis)[ae]r? (?:qual|quais|quanto|se|o valor)|(?:so )?falta (?:o valor|saber)"
    r"|(?:so|favor|preciso que voce) confirm\w+|preciso (?:saber|do valor|da sua confirmacao)|responda"
    r"|tell me|let me know (?:which|what|how|whether)|please (?:confirm|specify|choose|provide|send|share)"
    r"|i need to know|dime|digame|confirmame|indicame|necesito saber)\b"
    r"|^\W*(?:por favor\W+)?(?:confirm[ae]?|informe|diga|escolha)\b"
)
# These open or close a conversation, and ask nothing about the request, unless they offer a choice.
_COURTESY = re.compile(
    r"\b(?:algo mais|mais (?:algo|alguma coisa|alguma duvida)|em outra coisa|qualquer (?:coisa|duvida)|se precisar"
    r"|anything else|if you need|algo mas|si necesitas|como vai|how are you)\b"
    r"|^\W*(?:(?:oi|ola|opa|e ai|bom dia|boa tarde|boa noite)\W+(?:\w+\W+)?)tudo (?:bem|bom|certo)\W*$"
)
_CHOICE = re.compile(r"\b(?:ou|or)\b")


def asks(record: TurnRecord) -> bool:
    if record.waits:
        return True
    sentences = _SENTENCE.findall(fold(_NOT_ITS_OWN.sub(" ", record.reply)))
    questions = (each for each in sentences if "?" in each or _REQUEST.search(each))
    return any(_CHOICE.search(each) or not _COURTESY.search(each) for each in questions)


def holds_word(text: str, phrase: str) -> bool:
    """Compares whole words, ignoring case and accents. A final * stands for any ending."""
    words = r"\s+".join(map(re.escape, fold(phrase).removesuffix("*").split()))
    start, end = r"(?<!\w)" * phrase[0].isalnum(), r"(?!\w)" * phrase[-1].isalnum()
    return bool(re.search(start + words + end, fold(text).replace("_", " ").replace("*", "")))
