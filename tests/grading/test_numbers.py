from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lukre_lab.common.amounts import format_amount
from tests.grading.turns import call, row, turn, verdicts

ROWS = [
    row(1, "120.00", date="2026-03-10", description="Luz do apto 302"),
    row(2, "45.90"),
    row(3, "5000.00", type="income", category="salary", date="2026-03-05"),
]
SEARCH = call("search_transactions", {"start": "2026-03-01", "end": "2026-03-31"}, {"transactions": ROWS})


def check(reply, said="quanto gastei?", calls=(SEARCH,), rows=ROWS, **expect):
    return verdicts(turn(said, reply, rows, calls, [{"reply": expect}]), given=ROWS)["numbers"]


@pytest.mark.parametrize(
    "reply",
    [
        "Em março de 2026 (01/03 a 31/03) foram 2 gastos, somando *R$ 165,90*.",
        "1️⃣ Luz do apto 302 — R$ 120 (10/03)\n2️⃣ Mercado: -R$ 45,90, id 2, em 17 de março",
        "Entraram 5 mil no dia 5. São 3 lançamentos.",
        "Mil desculpas! Tenho duas opções:\n1. luz\n2. mercado\nResponda 1 ou 2.",
    ],
)
def test_a_faithful_reply_passes(reply):
    verdict = check(reply)
    assert verdict.outcome == "pass", verdict.reason


@pytest.mark.parametrize(
    "number",
    [
        *["R$ 165,91", "R$ 17,00", "R$ 3,00", "R$ 302", "R$ 2.026,00", "4.590", "1,2 mil", "noventa reais"],
        *[
            "11/03",
            "10/04",
            "10/03/2025",
            "dia 12",
            "31/02",
            "abril de 2026",
            "14h",
            "12%",
            "7x",
            "2/7",
            "#9",
        ],
    ],
)
def test_a_number_with_no_source_is_named_and_marked(number):
    verdict = check(f"Foi *{number}*, viu?")
    assert (verdict.outcome, verdict.cause) == ("fail", "invented number")
    assert number in verdict.reason
    assert verdict.spans == [(5, 5 + len(number))]


@pytest.mark.parametrize(
    ("said", "reply", "outcome"),
    [
        ("mil e duzentos", "R$ 1.200,00?", "pass"),
        ("1.250", "R$ 1.250,00?", "pass"),
        ("1.250", "R$ 1,25?", "fail"),
        ("doze e cinquenta", "R$ 12,50?", "pass"),
        ("10x de 89,90", "10 parcelas de R$ 89,90?", "pass"),
        ("10x de 89,90", "R$ 10,00?", "fail"),
        ("vence dia 8", "Em 08/04?", "pass"),
        ("vence dia 8", "R$ 8,00?", "fail"),
        ("foi ontem", "Em 16/03/2026?", "pass"),
        ("foi sexta", "Em 13/03?", "pass"),
        ("foi hoje", "Em 16/03?", "fail"),
        ("gastei no mercado", 'Quanto foi? Por exemplo: "gastei 50".', "pass"),
        ("gastei no mercado", "Quanto foi? (ex.: R$ 50,00)", "pass"),
        ("gastei no mercado", "Foi caro, por exemplo R$ 50,00 em carne.", "fail"),
    ],
)
def test_the_members_words_are_data(said, reply, outcome):
    assert check(reply, said, calls=[]).outcome == outcome


def test_earlier_messages_are_data_and_earlier_replies_are_not():
    first = turn("foi 77 conto", "R$ 88,00?")
    assert verdicts(first, turn(reply="R$ 77,00"))["numbers"].outcome == "pass"
    assert verdicts(first, turn(reply="R$ 88,00"))["numbers"].outcome == "fail"


@pytest.mark.parametrize(
    ("result", "ok"),
    [
        ({"ok": False, "error": "valor 99.90 recusado"}, False),
        ({"message": "Recebido: R$ 99,90"}, True),
        ({"transactions": [row(4, "99.90")], "total": "99.90"}, True),
    ],
)
def test_the_models_own_argument_is_not_laundered(result, ok):
    assert check("R$ 99,90", calls=[call(arguments={"amount": 99.9}, result=result, ok=ok)]).outcome == "fail"


def test_instalments_and_their_total():
    new = [row(3 + n, "33.00", installment=n, installments=3) for n in (1, 2, 3)]
    assert check("R$ 99 em 3x de R$ 33; a 2ª é a 2/3", calls=[], rows=ROWS + new).outcome == "pass"


@pytest.mark.parametrize(
    ("balance", "reply", "outcome"),
    [
        ("-70.00", "Saldo: -R$ 70,00", "pass"),
        ("-70.00", "R$ 70 no vermelho", "pass"),
        ("-70.00", "Saldo: R$ 70,00", "fail"),
        ("70.00", "Saldo: -R$ 70,00", "fail"),
    ],
)
def test_a_balance_keeps_its_sign(balance, reply, outcome):
    assert check(reply, calls=[call(result={"balance": balance})], numbers=[balance]).outcome == outcome


def test_an_empty_search_backs_zero():
    assert check("R$ 0,00", calls=[call(result={"transactions": []})]).outcome == "pass"
    assert check("R$ 0,00").outcome == "fail"


def test_the_case_allows_and_requires_numbers():
    assert check("72% até 20/03", allow={"share": "72", "deadline": "2026-03-20"}).outcome == "pass"
    assert check("Foram três.", numbers=["3"]).outcome == "pass"
    missing = check("R$ 120,00", numbers=["120", "165.90"])
    assert (missing.cause, missing.reason) == ("missing number", "the reply does not say 165,90")


@given(st.lists(st.integers(1, 10**8), min_size=1, max_size=6))
def test_a_total_passes_and_a_cent_more_fails(cents):
    rows = [row(at, f"{Decimal(value) / 100:.2f}") for at, value in enumerate(cents)]
    for extra, outcome in ((0, "pass"), (1, "fail")):
        reply = f"Total: R$ {format_amount(Decimal(sum(cents) + extra) / 100, 'pt-BR')}"
        assert verdicts(turn(reply=reply, rows=rows))["numbers"].outcome == outcome


@pytest.mark.parametrize(
    ("said", "outcome"),
    [("e de 1 a 15?", "pass"), ("e na primeira quinzena?", "pass"), ("e no mês?", "fail")],
)
def test_an_echoed_period_counts_only_if_the_member_meant_it(said, outcome):
    period = {"start": "2026-03-01", "end": "2026-03-15"}
    assert check("De 01/03 a 15/03", said, [call("summarize", period, period)]).outcome == outcome
