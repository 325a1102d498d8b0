from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.amounts import AmountError, format_amount, parse_amount


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("45,90", "45.90"),
        ("45.9", "45.90"),
        ("R$ 1.234,56", "1234.56"),
        ("1,234.56", "1234.56"),
        ("R$\xa01.500", "1500.00"),
        ("r$90", "90.00"),
        ("1.234.567", "1234567.00"),
        ("-R$ 5", "-5.00"),
    ],
)
def test_amounts(text, expected):
    assert str(parse_amount(text)) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.500", "ambiguous"),
        ("1,500", "ambiguous"),
        ("R$ 1,500", "ambiguous"),
        ("NaN", "not an amount"),
        ("1e3", "not an amount"),
        ("", "not an amount"),
        ("1.234.56", "not an amount"),
        ("0.125", "two decimal places"),
        ("9" * 30, "digits"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(AmountError, match=cause):
        parse_amount(text)


def test_formats():
    written = [format_amount(Decimal(4590), locale) for locale in ("pt-BR", "es", "en-US")]
    assert written == ["4.590,00", "4.590,00", "4,590.00"]


@given(st.decimals(-(10**15), 10**15, places=2), st.sampled_from(["pt-BR", "en-US", "es"]))
def test_what_is_written_reads_back(value, locale):
    assert parse_amount(format_amount(value, locale)) == value
