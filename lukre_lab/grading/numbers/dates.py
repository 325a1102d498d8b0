"""This module reads the dates, times and instalments that start at a position in a folded text."""

import re
from collections.abc import Callable
from datetime import time
from decimal import Decimal

from lukre_lab.grading.numbers.language import (
    CENT_UNIT,
    GAP,
    MONEY_UNIT,
    DateParts,
    Instalment,
    Language,
    Number,
    Reading,
)

_END = rf"(?![.,]?\d|{GAP}(?:%|x\b|k\b|mil\b|{MONEY_UNIT}|{CENT_UNIT}))"  # else it is a quantity
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_TH = r"(?:[º°]|o\b|st\b|nd\b|rd\b|th\b)?"
_YEAR = r"(?:19|20)\d\d"
_OF = rf"{GAP}(?:(?:del?|of) {GAP})?"
_ON = rf"(?:(?<!bom )(?<!por )(?<!ao )(?:dias?|day){GAP})"
_TO = rf"{GAP}(?P<link>-|a|ao|al|ate|e|y|to|and){GAP}"
_INSTALMENT_CUE = re.compile(r"(?:parcelas?|prestacao|cuota|installment)\W{0,4}$")


class DateReader:
    """This reads dates, times and instalments in one language."""

    def __init__(self, language: Language) -> None:
        self._month_first = language.month_first
        self._months = {name[:size]: at for at, name in enumerate(language.months, 1) for size in (3, None)}
        month = rf"(?P<month>{'|'.join(self._months)})\b"
        year = rf"(?:\.?[,/]?{_OF}(?P<year>{_YEAR}){_END})?"
        since = rf"{_ON}?(?:(?P<other>{_DAY}){_TH}{_TO}{_ON}?)?"
        slash_since = f"{_ON}?" if language.month_first else since
        rules: list[tuple[str, Callable[[re.Match[str]], list[Number]]]] = [
            (rf"(?P<year>{_YEAR})[-/](?P<month>\d\d)(?:[-/](?P<day>\d\d))?(?!\d)", self._date),
            (rf"(?P<month>\d\d?)/(?P<year>{_YEAR}){_END}", self._date),
            (rf"{_ON}?(?P<a>\d\d?)(?P<mark>[-.])(?P<b>\d\d?)(?P=mark)(?P<year>{_YEAR})(?!\d)", self._slashed),
            (
                rf"{slash_since}(?P<a>\d\d?)[º°]?/(?P<b>\d\d?)(?:/(?P<year>\d{{4}}|\d\d))?(?!\d|,\d\d\b(?!/|,\d))",
                self._slashed,
            ),
            (rf"{since}(?P<day>{_DAY}){_TH}/?{_OF}{month}{year}", self._date),
            (rf"{month}\.?/?{_OF}(?P<year>{_YEAR}){_END}", self._date),
            (rf"{month}/(?P<year>\d\d){_END}", self._date),
            (rf"{_ON}(?P<other>{_DAY}){_TH}{_TO}(?P<day>{_DAY}){_TH}{_END}", self._date),
            (rf"{_ON}(?P<day>{_DAY}){_TH}{_END}", self._date),
            (rf"(?P<hour>\d\d?)(?::(?P<minute>\d\d))?{GAP}(?P<half>[ap])\.?m\b", _time),
            (r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::\d\d|min|h)?(?![.,]?\d)", _time),
            (r"(?P<hour>\d\d?) ?(?:h|hs|hrs?)\b", _time),
        ]
        if language.month_first:
            until = rf"(?:{_TO}(?P<other>{_DAY}){_TH}{_END})?"
            rules.append((rf"{month}\.?{GAP}(?P<day>{_DAY}){_TH}{_END}{until}{year}", self._date))
        self._rules = [(re.compile(pattern), build) for pattern, build in rules]
        self._of_month = re.compile(rf" (?:de|of) {month}{year}")

    def read(self, text: str, at: int) -> list[Number]:
        """Nothing, one number, or the two ends of a range."""
        for pattern, build in self._rules:
            if (match := pattern.match(text, at)) and (numbers := build(match)):
                return numbers
        return []

    def with_month(self, day: Number, text: str) -> Number | None:
        """The date that a number in words begins: "cinco de março"."""
        if not (day.spelled and (match := self._of_month.match(text, day.span[1]))):
            return None
        value = day.value.day if isinstance(day.value, DateParts) else day.value
        if day.kind == "amount" or not isinstance(value, int | Decimal) or value > 31:
            return None
        parts = DateParts(_year(match), self._months[match["month"]], int(value))
        return Number("date", parts, (day.span[0], match.end()), spelled=True)

    def _date(self, match: re.Match[str]) -> list[Number]:
        parts = match.groupdict()
        month = self._months.get(parts.get("month", "")) or _integer(parts.get("month"))
        return _dates(match, DateParts(_year(match), month, _integer(parts.get("day"))))

    def _slashed(self, match: re.Match[str]) -> list[Number]:
        a, b = int(match["a"]), int(match["b"])
        day, month = (b, a) if self._month_first else (a, b)
        dates = _dates(match, DateParts(_year(match), month, day))
        if match["year"] or match.start("a") > match.start() or not 0 < a <= b:
            return dates
        if month > 12 or _INSTALMENT_CUE.search(match.string, max(0, match.start() - 16), match.start()):
            return [Number("instalment", Instalment(a, b), match.span())]
        if match["a"].startswith("0") or match["b"].startswith("0"):
            return dates
        return [Number("instalment", Instalment(a, b), match.span(), dates[0].readings)]


def _dates(match: re.Match[str], parts: DateParts) -> list[Number]:
    """An impossible date such as 31/02 is still a date: one that nothing backs."""
    if not (other := match.groupdict().get("other")):
        return [Number("date", parts, match.span())]
    before, after = (match.start(), match.end("other")), (match.end("link"), match.end())
    if leads := match.start("other") < match.start("link"):
        after = (match.end() - len(match.string[slice(*after)].lstrip()), match.end())
    else:
        before, after = (match.start(), match.end("day")), (match.start("other"), match.end())
    # In "mercado 25 - 17/03" and "dia 5 e 20 no uber", one end is no day at all.
    loose = match["link"] in ("-", "e", "y", "and")
    cued = not match.string[match.start()].isdigit()
    also: tuple[Reading, ...] = (("plain", Decimal(other)),) if loose and not cued else ()
    end = Number("date", parts._replace(day=int(other)), before if leads else after, also)
    if loose and parts.month is None:
        also = (("plain", Decimal(match["day"])),)
        return [end, Number("date", parts, after, also)]
    return [end, Number("date", parts, after)] if leads else [Number("date", parts, before), end]


def _time(match: re.Match[str]) -> list[Number]:
    parts = match.groupdict()
    hour, minute = int(parts["hour"]), int(parts.get("minute") or 0)
    if half := parts.get("half"):
        hour = hour % 12 + (12 if half == "p" else 0)
    if hour >= 24 or minute >= 60:
        return []
    # "Dinner at 7:30" is in the evening, which "07:30" never is.
    either_half = not half and hour < 12 and not parts["hour"].startswith("0")
    also: tuple[Reading, ...] = (("time", time(hour + 12, minute)),) if either_half else ()
    return [Number("time", time(hour, minute), match.span(), also)]


def _year(match: re.Match[str]) -> int | None:
    year = _integer(match.groupdict().get("year"))
    return year + 2000 if year is not None and year < 100 else year


def _integer(digits: str | None) -> int | None:
    return int(digits) if digits else None
