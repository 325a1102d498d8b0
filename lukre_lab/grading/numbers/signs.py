"""Tells whether a reply puts a balance on the wrong side of zero, by its sign or in words."""

import re
from decimal import Decimal

from lukre_lab.common.text import fold

_BELOW = r"negativ|vermelho|deficit|devendo|prejuizo|abaixo de zero|below zero|in the red|overspent|rojo"
_BELOW_ZERO = re.compile(rf"{_BELOW}|\bfalt(?:am|aram|ou|an)\b|\bshort\b")
_ABOVE_ZERO = re.compile(r"positiv|no azul|superavit|\bsobr(?!e\b)|\brest(?:a|am|ou|aram)\b|\bleft\b|surplus|quedan")
_BALANCE = re.compile(r"saldo|balanc|resultado|\bnet\b")
_DENIAL = re.compile(r"\b(?:nao|not|no esta|nada|sem|longe|fora|saiu do|sair do)\b")
_BREAK = re.compile(r"[.!?;\n|]|, |\d| (?:e|mas|and|but|y|pero) ")
# What stands before a balance may hold a date, an aside or a table's bar, but no other amount.
_LEAD_BREAK = re.compile(r"[!?;\n]|\.\s|[.,]\d\d\b|\$ ?\d+| (?:e|mas|and|but|y|pero) ")
_FLOW = re.compile(r"gast|despes|said|sai[ur]|spen[dt]|expens")
_OVERSPENT = re.compile(r"(?:gast|sai|spent).*\b(?:a mais|mais do? que|more than|mas de lo)")
_REACH = 80


def says_below_zero(reply: str) -> bool:
    text = fold(reply)
    return bool(_BELOW_ZERO.search(text)) or any(_OVERSPENT.search(line[:400]) for line in text.splitlines())


def contradicts(balance: Decimal, written: Decimal, reply: str, span: tuple[int, int]) -> bool:
    """`written` has the balance's size. It may also be a total of the same size, so only its own clause counts."""
    lead = reply[max(0, span[0] - _REACH) : span[0]].replace(" é ", " ")  # folded, "is" would read as "and"
    before = _LEAD_BREAK.split(fold(lead).rstrip())[-1]
    after = _BREAK.split(fold(reply[span[1] : span[1] + _REACH]))[0]
    clause = f"{before} {after}"
    above = _ABOVE_ZERO.search(clause) and not _DENIAL.search(clause)
    if balance > 0:
        if written < 0:
            return bool(above or _BALANCE.search(before))
        if re.search(r"\bfalt(?:am|aram|ou)\W*$", before):
            return True
        if above:
            return False
        return bool(_OVERSPENT.search(clause) or (re.search(_BELOW, clause) and not _DENIAL.search(clause)))
    if written < 0 or re.search(r"(?:[-−–➖]|menos|minus)[ *]*$", before):
        return False
    if _FLOW.search(_ABOVE_ZERO.split(_BALANCE.split(before)[-1])[-1]):
        return False  # with no income, the expenses have the balance's size
    return bool(above or (_BALANCE.search(before) and not says_below_zero(reply)))
