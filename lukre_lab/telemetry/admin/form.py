"""This module is the settings form. It reads numbers as people type them, and says what is wrong in plain words."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from pydantic import ValidationError

from lukre_lab.telemetry.quota import Settings


@dataclass(frozen=True)
class Field:
    """This is one field of the settings form."""

    name: str
    label: str
    unit: Literal["share", "count", "seconds", "dollars", "times"]
    hint: str

    def show(self, value: Decimal | int) -> str:
        number = (Decimal(value) * (100 if self.unit == "share" else 1)).normalize()
        text = f"{number:f}"
        return text + ("%" if self.unit == "share" else "0" if _GROUPED.fullmatch(text) else "")

    def read(self, typed: str) -> Decimal | int:
        text = "".join(typed.lower().split())
        digits = re.sub(_UNITS[self.unit], "", text)
        if digits.startswith("-"):
            raise ValueError("It cannot be negative.")
        if self.unit == "count":
            if not (re.fullmatch(r"[0-9]{1,20}", digits) or _GROUPED.fullmatch(digits)):
                raise ValueError("Enter a whole number.")
            return int(re.sub("[.,]", "", digits))
        if _GROUPED.fullmatch(digits) and self.unit != "share":
            raise ValueError(f"{digits} can be read two ways. Leave out the thousands separator, or add cents.")
        if not (parts := _DECIMAL.fullmatch(digits)):
            raise ValueError("Enter a share, such as 50% or 0.5." if self.unit == "share" else "Enter a number.")
        number = Decimal(f"{re.sub('[.,]', '', parts['whole']) or 0}.{parts['fraction'] or 0}").normalize()
        if self.unit != "share":
            return Decimal(f"{number:f}")
        if text.endswith("%"):
            return number / 100
        if number == 1:
            raise ValueError("Write 1% or 100%, since a bare 1 could be either.")
        if 1 < number <= 100:
            raise ValueError(f"Add the sign if you mean {number:f}%. Without it, a share goes from 0 to 1.")
        return number


_UNITS = {"share": "%$", "count": "^$", "seconds": "s$", "dollars": r"^(us)?\$", "times": "[x×]$"}
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(\1[0-9]{3}){0,5}")
_DECIMAL = re.compile(
    r"(?=.*[0-9])(?P<whole>[0-9]{0,20}|[0-9]{1,3}(,[0-9]{3})+(?=\.)|[0-9]{1,3}(\.[0-9]{3})+(?=,))"
    r"([.,](?P<fraction>[0-9]{0,12}))?"
)
_LIMITS = {"ge": "at least", "gt": "more than", "le": "at most"}

GROUPS = {
    "Traces": (
        Field("sample_rate", "Sample rate", "share", "Of turns traced. Costs count every turn."),
        Field("monthly_units", "Monthly budget", "count", "Langfuse units for exported traces and their spans."),
        Field("guard_fraction", "Guard starts at", "share", "Of the budget. Past it the rate falls."),
    ),
    "Alert when": (
        Field("budget_alert_fraction", "Budget used reaches", "share", "Of the month's units."),
        Field("max_failed_share", "Failed turns exceed", "share", "In the last hour, or today."),
        Field("max_p95_seconds", "p95 response time exceeds", "seconds", "Seconds, in the last hour or today."),
        Field("max_daily_cost", "The day's cost exceeds", "dollars", "US dollars."),
        Field("max_times_median", "A household exceeds", "times", "Times the median household's cost today."),
        Field("min_turns", "Fewest turns to judge", "count", "For failures, response time and households."),
    ),
    "Retention": (
        Field(
            "keep_days", "Days to keep each turn", "count", "Older turns are deleted, and their sums stay. 0 keeps all."
        ),
    ),
}
FIELDS = {field.name: field for group in GROUPS.values() for field in group}


WAS = "was_"  # before a name: the value that the form was opened with


def shown(settings: Settings) -> dict[str, str]:
    return {name: field.show(getattr(settings, name)) for name, field in FIELDS.items()}


def read_form(typed: Mapping[str, str]) -> tuple[Settings | None, dict[str, str]]:
    """Returns the settings, or else a message for each invalid field."""
    values, errors = {}, {}
    for name, field in FIELDS.items():
        try:
            values[name] = field.read(typed.get(name, ""))
        except ValueError as error:
            errors[name] = str(error)
    try:
        settings = Settings.model_validate(values)
    except ValidationError as invalid:
        for problem in invalid.errors():
            field, [(relation, limit)] = FIELDS[str(problem["loc"][0])], problem["ctx"].items()
            errors[field.name] = f"It must be {_LIMITS[relation]} {field.show(limit)}."
        return None, errors
    return (None if errors else settings), errors


@dataclass(frozen=True)
class Edit:
    """An edit is a submitted form, laid over the settings as they are now."""

    typed: dict[str, str]
    was: dict[str, str]
    settings: Settings | None  # None if there are errors
    errors: dict[str, str]


def edit_of(form: Mapping[str, str], current: Settings) -> Edit:
    """Only the fields that were changed count, so an older tab undoes nobody's save."""
    typed, now, conflicts = shown(current), shown(current), {}
    for name, field in FIELDS.items():
        was = form.get(WAS + name, now[name])
        if (own := form.get(name, was)) != was and not _same(field, own, was):
            typed[name] = own
            if not _same(field, was, now[name]) and not _same(field, own, now[name]):
                conflicts[name] = f"Someone changed this to {now[name]} meanwhile. Save again to replace that."
    settings, errors = read_form(typed)
    return Edit(typed, now, None if conflicts else settings, conflicts | errors)


def _same(field: Field, one: str, other: str) -> bool:
    with suppress(ValueError):
        return field.read(one) == field.read(other)
    return False
