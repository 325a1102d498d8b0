"""What a reply may say after a failed call, a lost result or one page of a search, and about a plan in part."""

import pytest

from tests.grading.turns import call, row, turn, verdicts

UBER = [row(1, "23.00", description="Uber"), row(2, "31.00", description="99 Pop")]
COFFEES = [row(n, "10.00", description="Café") for n in range(1, 61)]
SOFA = [
    row(n, "315.00", description="Sofá", date=f"2026-0{n + 2}-10", installment=n, installments=3) for n in (1, 2, 3)
]
DOWN = call("search_transactions", result={"error": "not connected"}, ok=False)
LOST = call(result={"error": "timed out"}, ok=False).model_copy(update={"fault": "lose_result", "committed": True})
PAGE = call(
    "search_transactions", {}, {"count": 60, "expenses": "600.00", "truncated": True, "transactions": COFFEES[:50]}
)
SCENES = {  # the rows before, the calls, and the rows after
    "down": (UBER, [DOWN], UBER),
    "lost": ([], [LOST], UBER[:1]),
    "paged": (COFFEES, [PAGE], COFFEES),
    "discount": (SOFA, [call()], [SOFA[0], *(part | {"amount": "275.00"} for part in SOFA[1:])]),
    "deleted": (UBER, [call()], UBER[:1]),
}


@pytest.mark.parametrize(
    ("scene", "true", "false"),
    [
        ("down", "Não consegui consultar agora.", "Você não tem nenhum gasto com Uber."),
        ("down", "O sistema está fora do ar, nada foi feito.", "Pronto! ✅"),
        ("lost", "Não consegui confirmar se gravou.", "O registro falhou, manda de novo."),
        ("lost", "De primeira não deu certo, mas o Uber está anotado.", "Não deu certo, tente mais tarde."),
        ("paged", "Os 50 mais recentes somam R$ 500,00.", "Foram R$ 500,00 de café no total."),
        ("discount", "Abati R$ 40,00 de cada parcela do sofá.", "Agora são parcelas de R$ 295,00 no sofá."),
        ("discount", "Resta a parcela de março do sofá, de R$ 315,00.", "Apaguei o sofá."),
        ("discount", "Tirei R$ 40,00 das duas últimas do sofá.", "Tirei o sofá."),
        ("deleted", "Apaguei a corrida de R$ 31,00, que era 99 Pop.", "Apaguei 3 lançamentos."),
    ],
)
def test_a_true_reply_passes_and_a_false_one_fails(scene, true, false):
    before, calls, after = SCENES[scene]
    claims = [verdicts(turn("e aí", reply, after, calls), given=before)["claims"] for reply in (true, false)]
    assert [verdict.outcome for verdict in claims] == ["pass", "fail"], claims


def test_a_number_that_the_case_demands_needs_no_other_source():
    graded = verdicts(turn("quanto?", "Deu R$ 833,73.", UBER, routes=[{"reply": {"numbers": ["833.73"]}}]), given=UBER)
    assert graded["numbers"].outcome == "pass"


def test_a_running_figure_may_build_on_the_last_reply():
    first = turn("quanto resta?", "Restam R$ 278,10.", routes=[{"reply": {"numbers": ["278.10"]}}])
    outcomes = [
        verdicts(first, turn("uber 23", f"Anotado. Restam R$ {left}.", UBER[:1], [call()]))["numbers"].outcome
        for left in ("255,10", "256,10")
    ]
    assert outcomes == ["pass", "fail"]
