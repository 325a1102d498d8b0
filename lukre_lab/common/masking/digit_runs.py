"""The general rule: a long run of digits is masked unless it reads as an amount, a date or a time."""

import re

from lukre_lab.common.masking.members import Members, national_number
from lukre_lab.common.masking.page import Page
from lukre_lab.common.masking.quantities import END, START, is_quantity, is_round
from lukre_lab.common.masking.shapes import identify
from lukre_lab.common.masking.vocabulary import is_ordinary

_RUN = re.compile(r"\d(?=(?:[-./,:]?\d){4}|\d{3}-x)\d*+(?:[-./,:]\d++)*+(?:-?x\b)?")
# No amount starts with a zero, so four digits are enough, unless they are an hour or a day.
_PADDED = re.compile(rf"0(?<![^\s(]0)(?<!\bas 0)(?<!dia 0)(?!800)\d{{3}}\b{END}(?![-.]\d)")
_ACCOUNT = re.compile(r"(?:\d{4}(?:-[\dx])?/)?\d{4,12}-[\dx]")
_BRANCH = re.compile(rf"{START}(?!\d\d00)\d{{4}}(?:-[\dx])?(?: | ?/ ?)\Z")
_CENTS_AFTER = re.compile(r"(.{9,}),\d\d?")
_GROUP = rf"\(?\d{{1,6}}+(?:[-.]\d{{2,6}}+(?<![.]\d\d))?\)?{END}(?![-.,]\d|[a-z])"
_SPACED = re.compile(rf"(?=[(\d][\d ().-]{{8}}){START}{_GROUP}(?: {{1,2}}(?:- )?{_GROUP})++")
_STAR = "[*•●x#]"
_STARRED = re.compile(
    rf"(?<![\d*•●x#])(?:\(\d\d\) ?)?[\d*•●x#]++"
    rf"(?:(?:[./-]|(?<={_STAR}{{3}}) (?={_STAR}{{2}}|\d{{3,4}}{END})| (?={_STAR}{{4}}))[\d*•●x#]++)*+"
)
_HIDDEN = re.compile(r"\*\*\*|••|●●|xxx|####|\d[.-]?\*\*[.-]?\d")
_EMPHASIS = re.compile(r"(\*{1,3})[\d./-]++\1")
_DIGIT_WORDS = ("zero", "um", "dois", "tres", "quatro", "cinco", "seis", "sete", "oito", "nove")
_DIGIT_WORD = rf"(?:{'|'.join(_DIGIT_WORDS)}|meia|onze)\b"
_SPOKEN = re.compile(rf"\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}{_DIGIT_WORD}){{3,}}+")
_CODE_BEFORE = re.compile(r"(?<![a-z0-9])(?:[a-z0-9]{0,30}\d[a-z]{1,8}|[a-z]{1,2}-?)\Z")
_CODE_AFTER = re.compile(r"[a-z]{1,12}+\d[a-z0-9]*+|[a-z]{1,2}\b|-[a-z]\b")
_GROUPS_BEFORE = re.compile(r"(?<!\S)(?<!dia )0\d{0,4} (?:\d{1,5} ){0,3}\Z")
_GROUPS_AFTER = re.compile(rf"(?: 0\d{{0,4}}\b{END}(?! de )){{1,3}}")
_CHECK_DIGIT = re.compile(rf" \d\b{END}")
_SHORTEST = 6


def find_starred(page: Page) -> None:
    """What a receipt shows of a CPF, a card or a phone narrows it down to a few."""
    shadow = page.shadow
    for match in _STARRED.finditer(shadow) if _HIDDEN.search(shadow) else ():
        start, end = match.span()
        if _HIDDEN.search(match[0]) and sum(map(str.isdigit, match[0])) > 1 and not _EMPHASIS.fullmatch(match[0]):
            page.take(start, end, "NUMBER")


def find_digit_runs(page: Page, members: Members) -> None:
    for match in _SPACED.finditer(page.shadow):
        if length := _spaced_number(match[0], members):
            page.take(match.start(), match.start() + length, *identify(match[0][:length], members))
    shadow = page.shadow
    for match in _RUN.finditer(shadow):
        start, end = match.span()
        if is_quantity(shadow, start, end):
            continue
        if _ACCOUNT.fullmatch(match[0]):
            branch = _BRANCH.search(shadow, max(start - 9, 0), start)
            page.take(start, end, *identify(match[0], members, "ACCOUNT"))
            if branch:
                page.take(branch.start(), branch.start() + len(branch[0].rstrip(" /")), "ACCOUNT")
        elif sum(map(str.isdigit, match[0])) >= _SHORTEST or (match[0].isdigit() and match[0][0] == "0"):
            if head := _CENTS_AFTER.fullmatch(match[0]):  # "11987654321,50 reais"
                end = start + len(head[1])
            kind, identity = identify(shadow[start:end], members)
            if kind == "NUMBER":
                start, end = _with_groups(shadow, *_with_letters(shadow, start, end))
                identity = identify(shadow[start:end], members)[1]
            page.take(start, end, kind, identity)
            page.take(*match.span(), kind, identity)  # if the letters were taken by the run before
    for match in _PADDED.finditer(page.shadow):
        page.take(*match.span(), "NUMBER")
    if len(page.words.intersection(_DIGIT_WORDS)) > 1:
        for match in _SPOKEN.finditer(page.shadow):
            page.take(*match.span(), "NUMBER")


def _spaced_number(written: str, members: Members) -> int:
    """How much of a row of groups is one number: none if they are several amounts."""
    groups = re.findall(r"\d+", written)
    digits = "".join(groups)
    if len(digits) >= 8 and national_number(digits) in members.phones:
        return len(written)
    if len(groups) == len(digits):
        return len(written) if len(digits) >= _SHORTEST else 0
    padded = any(group[0] == "0" and len(group) > 2 for group in groups) and not written.endswith("000")
    if len(digits) < (8 if padded else 9):
        return 0
    if not padded and all(group[-1] in "05" or len(group) == 1 or group[:3] == "202" for group in groups):
        return 0
    if len(groups) == 2 and (min(map(len, groups)) < 4 or any(map(is_round, groups))):
        return 0
    if len(groups) > 3 and {len(group) for group in groups[:-1]} == {4} and len(groups[-1]) in (2, 3):
        return len(written.rpartition(" ")[0].rstrip())  # the amount after a number in fours
    return len(written)


def _with_groups(shadow: str, start: int, end: int) -> tuple[int, int]:
    """Short groups that start with a zero are no amounts, so they belong to the number beside them."""
    before, after = _GROUPS_BEFORE.search(shadow, max(start - 20, 0), start), _GROUPS_AFTER.match(shadow, end)
    end = after.end() if after else end
    if (before or after) and (check := _CHECK_DIGIT.match(shadow, end)):
        end = check.end()
    return before.start() if before else start, end


def _with_letters(shadow: str, start: int, end: int) -> tuple[int, int]:
    """The letters of a code such as FZ123456 go with its digits, and a word that is only glued to them stays."""
    before = _CODE_BEFORE.search(shadow, max(start - 40, 0), start)
    after = _CODE_AFTER.match(shadow, end)
    if before and (len(before[0]) == 1 or not is_ordinary(before[0])):
        start = before.start()
    return start, after.end() if after and not is_ordinary(after[0]) else end
