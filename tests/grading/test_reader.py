from datetime import date, time
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.amounts import format_amount
from lukre_lab.grading.numbers.language import LANGUAGES, DateParts
from lukre_lab.grading.numbers.reader import read_numbers

LOCALES = st.sampled_from(list(LANGUAGES))


def brief(text, locale):
    def written(value):
        if isinstance(value, Decimal):
            return f"{value.normalize():f}"
        return f"{value:%H:%M}" if isinstance(value, time) else "/".join(str(part or "_") for part in value)

    return ", ".join(f"{number.kind} {written(number.value)}" for number in read_numbers(text, locale))


PORTUGUESE = {
    "R$ 1.234,56 1234.56 R$ 1,234.56": "amount 1234.56, amount 1234.56, amount 1234.56",
    "*R$ 90* e R$\xa0*1\u202f250,00*": "amount 90, amount 1250",
    "45 conto, 2k, 1,5 mil, 1.250": "amount 45, amount 2000, amount 1500, plain 1250",
    "mil e duzentos": "plain 1200",
    "2 mil e quinhentos; 3 mil e 200": "amount 2500, amount 3200",
    "2 mil e 300 mil": "amount 2000, amount 300000",
    "cinco de março, dia dois de abril": "date _/3/5, date _/4/2",
    "dois mil e meio, meio milhão": "amount 2500, amount 500000",
    "em março, 1950 de aluguel": "plain 1950",
    "17/03,45,90": "date _/3/17, amount 45.9",
    "1º de abril": "date _/4/1",
    "doze e cinquenta": "amount 12.5",
    "quarenta e cinco e noventa": "amount 45.9",
    "dois reais e cinquenta centavos": "amount 2.5",
    "45 reais e 90 centavos": "amount 45.9",
    "um café, um real, um milhão": "amount 1, plain 1000000",
    "10x de 89,90 ou 3x50": "count 10, amount 89.9, count 3, plain 50",
    "dia 5, dia cinco": "date _/_/5, date _/_/5",
    "bom dia 20 no uber": "plain 20",
    "17/03, 17/03/2026, 2026-03-17": "date _/3/17, date 2026/3/17, date 2026/3/17",
    "17 de março; 1º de abril de 2026; 5/mar": "date _/3/17, date 2026/4/1, date _/3/5",
    "17 de marc\u0327o": "date _/3/17",
    "março de 2026, 03/2026, mar/26": "date 2026/3/_, date 2026/3/_, date 2026/3/_",
    "de 1 a 17 de março": "date _/3/1, date _/3/17",
    "01/03–17/03": "date _/3/1, date _/3/17",
    "dias 5 e 10": "date _/_/5, date _/_/10",
    "17/03 - R$ 20 - 18/03": "date _/3/17, amount 20, date _/3/18",
    "14h, 14:30, 9h05": "time 14:00, time 14:30, time 09:05",
    "1/3, parcela 02/10, 2ª parcela": "instalment 1/3, instalment 2/10, count 2",
    "12% e 7,5 por cento": "percent 12, percent 7.5",
    "#3, id 3, ID: 4, nº 5": "id 3, id 3, id 4, id 5",
    "-R$ 50,00; R$ -50; −50,00": "amount -50, amount -50, amount -50",
    "luz - R$ 5, 10-20": "amount 5, plain 10, plain 20",
    "1️⃣ luz\n2️⃣ gás 🔟": "",
    "*1.* luz\n2) gás\n30 - padaria\nResponda 1 ou 2": "plain 30",
    "cartão C6, 2ª via, 13º salário": "",
    "custou 12.\nE só": "plain 12",
}
OTHERS = [
    ("en-US", "$1,250 on March 17, 2026 at 2pm", "amount 1250, date 2026/3/17, time 14:00"),
    ("en-US", "03/17, Mar 1-15", "date _/3/17, date _/3/1, date _/3/15"),
    ("en-US", "twenty-five dollars and ten cents, one of them", "amount 25.1"),
    ("es", "1.250,50 € el 17 de marzo", "amount 1250.5, date _/3/17"),
    ("es", "veintidós euros con cincuenta", "amount 22.5"),
]


@pytest.mark.parametrize(("locale", "text", "found"), [("pt-BR", *pair) for pair in PORTUGUESE.items()] + OTHERS)
def test_reads(locale, text, found):
    assert brief(text, locale) == found


@given(st.integers(1, 10**12), LOCALES, LOCALES, st.sampled_from(["", "R$ ", "R$", "R$\xa0", "$", "-R$ "]))
def test_an_amount_with_cents_reads_the_same_in_every_locale(cents, written_in, read_in, prefix):
    value = Decimal(cents) / 100
    written = prefix + format_amount(value, written_in)
    text = f"Ação 💸 ﬁm: *{written}*."
    [number] = read_numbers(text, read_in)
    assert (number.kind, number.value) == ("amount", -value if "-" in prefix else value)
    assert text[slice(*number.span)] == written


@given(st.dates(date(2000, 1, 1), date(2099, 12, 31)))
def test_a_date_reads_the_same_in_every_form(day):
    month = LANGUAGES["pt-BR"].months[day.month - 1]
    text = f"{day}, {day:%d/%m/%Y}, {day:%d/%m/%y}, {day:%d.%m.%Y}, {day.day} de {month} de {day.year}"
    assert [number.value for number in read_numbers(text, "pt-BR")] == [DateParts.of(day)] * 5


PIECES = "0|1|2|17|250|2026|.|,|/|-|:| |\n|*|R$|%|x|h|k|º|#| e | a | de "
PIECES += "|dia |mil |doze |março|mar |reais|centavos|٣|⑩"


@given(st.text() | st.lists(st.sampled_from(PIECES.split("|"))).map("".join), LOCALES)
def test_any_text_gives_ordered_spans_within_it(text, locale):
    spans = [number.span for number in read_numbers(text, locale)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


def test_a_fraction_sign_adds_no_digits_to_its_neighbour():
    assert [(n.value, n.span) for n in read_numbers("1⅓ e ¼", "pt-BR")] == [(1, (0, 1))]
