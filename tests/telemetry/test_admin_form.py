from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.telemetry.admin.form import FIELDS, read_form, shown
from lukre_lab.telemetry.quota import Settings

DEFAULTS = shown(Settings())


def test_the_form_holds_every_setting():
    assert FIELDS.keys() == Settings.model_fields.keys()
    assert read_form(DEFAULTS) == (Settings(), {})


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        *(("sample_rate", typed, "0.5") for typed in ("0,5", "0.5", " 50 % ", ".5", "0,500", "50,0%")),
        *(("monthly_units", typed, "50000") for typed in ("50.000", "50,000", "50 000")),
        *(("max_daily_cost", typed, "1234.5") for typed in ("US$ 1.234,50", "$1,234.50", "1234,5")),
        ("max_p95_seconds", "7,5 s", "7.5"),
    ],
)
def test_numbers_as_people_type_them(name, typed, value):
    assert getattr(read_form(DEFAULTS | {name: typed})[0], name) == Decimal(value)


@pytest.mark.parametrize(
    ("name", "typed", "said"),
    [
        ("sample_rate", "50", "if you mean 50%"),
        ("max_failed_share", "1", "1% or 100%"),
        ("sample_rate", "150%", "at most 100%"),
        ("sample_rate", "NaN", "such as 50%"),
        ("sample_rate", "", "such as 50%"),
        ("max_daily_cost", "1.500", "two ways"),
        ("max_daily_cost", "R$ 10", "Enter a number"),
        ("max_daily_cost", "-1", "negative"),
        ("max_times_median", "1", "more than 1"),
        ("min_turns", "2,5", "whole number"),
    ],
)
def test_errors_are_plain(name, typed, said):
    settings, errors = read_form(DEFAULTS | {name: typed})
    assert settings is None and said in errors[name]


@given(st.sampled_from(sorted(FIELDS)), st.text("0123456789.,%-$ ex", max_size=12) | st.text(max_size=8))
def test_any_text_is_refused_or_survives_saving_again(name, typed):
    settings, errors = read_form(DEFAULTS | {name: typed})
    assert read_form(shown(settings)) == (settings, {}) if settings else list(errors) == [name]
