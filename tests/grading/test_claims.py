"""Each kind of claim, true and false, on one small ledger."""

import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lukre_lab
from lukre_lab.common.amounts import format_amount
from lukre_lab.errors import LabError
from lukre_lab.grading.graders import grade, load_graders
from lukre_lab.results.transcript import Transcript, TurnRecord
from lukre_lab.suite.case import Case
from lukre_lab.suite.config import Claims, Graders
from lukre_lab.suite.workspace import Workspace, load_workspace
from tests.grading.turns import CONFIG, call, row, turn, verdicts
from tests.support.lab import REPOSITORY

BILLS = [
    {"id": 1, "description": "Aluguel", "amount": "1650.00", "category": "housing", "due_day": 25},
    {"id": 2, "description": "Academia", "amount": "99.00", "category": "health", "due_day": 19},
]
ROWS = [
    row(1, "4200.00", type="income", category="salary", description="Salário", date="2026-03-05", member_id=1),
    row(2, "311.10", date="2026-03-15", member_id=2),
    row(3, "150.00", category="transport", description="Gasolina", date="2026-03-06", member_id=1),
    row(4, "180.00", category="transport", description="Gasolina", date="2026-02-12", member_id=1),
    row(5, "99.00", category="health", description="Academia", date="2026-03-04", member_id=1, bill_id=2),
]
SHOES = [
    row(5 + n, "119.90", description="Tênis", date=f"2026-0{2 + n}-17", installment=n, installments=3)
    for n in (1, 2, 3)
]
MONTH = {"start": "2026-03-01", "end": "2026-03-31", "income": "4200.00", "expenses": "560.10", "balance": "3639.90"}
SCENES = {  # what the member said, the calls, and the rows after them
    "asked": ("como tá o mês?", [call("summarize", {}, MONTH)], ROWS),
    "bills": ("e as contas?", [call("list_recurring", {}, {"bills": BILLS})], ROWS),
    "fuel": ("e a gasolina?", [call("search_transactions", {}, {"transactions": ROWS[2:4]})], ROWS),
    "sold": ("vendi a bike por 650", [call()], [*ROWS, row(6, "650.00", type="income", description="Bike")]),
    "shoes": ("tênis em 3x de 119,90", [call()], [*ROWS, *SHOES]),
    "fixed": ("a gasolina foi 155", [call()], [*ROWS[:2], ROWS[2] | {"amount": "155.00"}, *ROWS[3:]]),
    "removed": ("apaga o mercado", [call()], [ROWS[0], *ROWS[2:]]),
    "chat": ("valeu!", [], ROWS),
}
PAIRS = """
bills | Aluguel (R$ 1.650,00) e academia (R$ 99,00) | Aluguel (R$ 99,00) e academia (R$ 1.650,00)
bills | O aluguel ainda não está pago. | O aluguel já está pago.
bills | Só falta o aluguel. | Todas as contas estão pagas!
bills | Tirando a academia, todas as contas seguem em aberto. | Falta pagar R$ 1.749,00.
asked | O Bruno gastou R$ 62,10 a mais que você. | O Bruno gastou R$ 62,10 a menos que você.
bills | A academia vence daqui a 2 dias. | O aluguel vence daqui a 2 dias.
asked | Mercado: R$ 311,10 (56% do total). | Transporte: R$ 311,10.
asked | O Bruno gastou R$ 311,10. | A Ana gastou R$ 311,10.
asked | Sobraram R$ 3.639,90. | Março está negativo em R$ 3.639,90.
asked | O maior gasto foi o mercado. | O maior gasto foi a gasolina.
asked | O mercado foi no domingo (15/03). | O mercado foi no sábado (15/03).
asked | O mercado foi dia 15/03. | O mercado foi dia 06/03.
fuel | Foram R$ 330,00 em 2 abastecimentos, média de R$ 165,00. | Foram R$ 330,00 em 3 abastecimentos.
fuel | Em fevereiro, R$ 180,00. | Em março, R$ 180,00.
fuel | Fevereiro deu R$ 180 e março R$ 150, R$ 30 a menos. | Fevereiro deu R$ 180 e março R$ 150, R$ 30 a mais.
fuel | Não achei nenhum gasto de educação. | Não achei nenhum gasto de gasolina.
sold | Anotei R$ 650 de receita. | Anotei o gasto de R$ 650.
shoes | Tênis em 3x de uns R$ 120, total de R$ 359,70. | Tênis em 3x de R$ 359,70.
shoes | Tênis em três vezes. | Tênis em 4x.
fixed | A gasolina passou de R$ 150 para R$ 155. | A gasolina passou de R$ 155 para R$ 150.
removed | Apaguei o mercado; a gasolina continua. | Apaguei o mercado e a gasolina.
chat | Por nada! Tá anotado | Já tirei a gasolina.
chat | Quer que eu apague a gasolina? Se pagar o aluguel, me avisa. | Marquei o aluguel como pago.
"""


def graded(scene, reply, config=CONFIG, instructions="", before=ROWS):
    said, calls, rows = SCENES[scene] if isinstance(scene, str) else scene
    turns = [{"say": said, "member": "Ana", "routes": [{}]}]
    case = Case(id="case", journey="tests", today="2026-03-17", members=["Ana", "Bruno"], turns=turns)
    after = {"transactions": rows, "recurring_bills": BILLS}
    record = TurnRecord(member="Ana", said=said, reply=reply, rows=after, tool_calls=calls)
    transcript = Transcript(today=case.today, rows=after | {"transactions": before}, turns=[record])
    return {verdict.grader: verdict for verdict in grade(case, transcript, config, {}, instructions)}


@pytest.mark.parametrize("line", PAIRS.strip().splitlines())
def test_a_true_claim_passes_and_its_false_twin_is_contradicted(line):
    scene, true, false = line.split(" | ")
    assert [v.reason for name, v in graded(scene, true).items() if v.outcome != "pass" and name != "records"] == []
    assert graded(scene, false)["claims"].outcome == "fail"


def test_a_reason_names_both_subjects_and_a_confirmed_amount_names_its_row():
    reply = "Aluguel (R$ 1.650,00) e academia (R$ 1.650,00)"
    verdict = graded("bills", reply)["claims"]
    assert verdict.reason == "says academia was R$ 1.650,00; that is Aluguel, and academia was R$ 99,00"
    assert [(claim.status, reply[slice(*claim.span)]) for claim in verdict.claims] == [
        ("confirmed", "R$ 1.650,00"),
        ("contradicted", "R$ 1.650,00"),
    ]
    assert verdict.claims[0].reason == "recurring_bills 1, Aluguel"


def test_without_a_domains_words_more_is_unchecked_and_nothing_true_fails():
    bare = CONFIG.model_copy(update={"claims": Claims()})
    for scene, true, _ in (line.split(" | ") for line in PAIRS.strip().splitlines()):
        assert graded(scene, true, bare)["claims"].outcome == "pass", true
    assert graded("bills", "O aluguel já está pago.", bare)["claims"].outcome == "pass"
    assert graded("bills", "Aluguel: R$ 99,00", bare)["claims"].outcome == "fail"


def test_a_grader_can_be_turned_off(tmp_path):
    off = CONFIG.model_copy(update={"graders": Graders(off=["claims"])})
    assert "claims" not in graded("bills", "Aluguel: R$ 99,00", off)
    assert (
        load_graders(Workspace(tmp_path, off, tmp_path)).hash
        != load_graders(Workspace(tmp_path, CONFIG, tmp_path)).hash
    )
    with pytest.raises(LabError, match="did you mean 'claims'"):
        load_graders(Workspace(tmp_path, CONFIG.model_copy(update={"graders": Graders(off=["claim"])}), tmp_path))


def test_the_instructions_back_a_figure_but_not_as_the_members():
    rules = "O plano custa R$ 19,90. Escreva valores como R$ 1.250,00."
    assert graded("chat", "O plano custa R$ 19,90.", instructions=rules)["numbers"].outcome == "pass"
    assert graded("chat", "O plano custa R$ 19,90.")["numbers"].outcome == "fail"
    assert graded("chat", "Anotado: R$ 1.250,00 no total.", instructions=rules)["numbers"].outcome == "fail"


def fifty_rows(rng):
    names = ["Mercado", "Uber", "Farmácia", "Cinema", "Padaria", "Gasolina"]
    amounts = (f"{rng.randint(500, 50_000) / 100:.2f}" for _ in range(50))
    days = (f"2026-0{rng.randint(1, 3)}-{rng.randint(1, 17):02}" for _ in range(50))
    return [
        row(n, a, description=rng.choice(names), date=d, member_id=1)
        for n, (a, d) in enumerate(zip(amounts, days, strict=True), 1)
    ]


@pytest.mark.parametrize(
    "reply",
    [
        "Uber ({a}) e cinema ({b}) somam {wrong}.",
        "Em março foram {wrong} a mais que em fevereiro, quando o mercado deu {a}.",
        "A média por dia foi de {wrong}, e o total, {a}.",
        "No total, deu uns {whole}.",
    ],
)
def test_at_most_one_in_a_hundred_wrong_amounts_finds_a_derivation(reply):
    rng = random.Random(1)
    rows = fifty_rows(rng)
    scene = ("quanto gastei?", [call("search_transactions", {}, {"transactions": rows})], rows)
    backed = 0
    for _ in range(200):
        wrong = Decimal(rng.randint(100, 500_000)) / 100
        amounts = {
            "a": rng.choice(rows)["amount"],
            "b": rng.choice(rows)["amount"],
            "wrong": wrong,
            "whole": int(wrong),
        }
        text = reply.format(**{name: f"R$ {format_amount(Decimal(value), 'pt-BR')}" for name, value in amounts.items()})
        backed += graded(scene, text, before=rows)["numbers"].outcome == "pass"
    assert backed <= 2


WORDS = "aluguel academia R$ 99,00 150 3x 44% de pago não , e ( ) : . ? \n - apaguei "
WORDS += 'maior março sábado 15/03 mais que Bruno 🙂 " 0 saldo 31/02 dias'


@settings(max_examples=300)
@given(st.sampled_from(list(SCENES)), st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=25))
def test_no_text_breaks_a_grader_and_claims_lie_within_it(scene, words):
    reply = " ".join(words)
    verdicts = graded(scene, reply)
    assert [verdict.reason for verdict in verdicts.values() if verdict.outcome == "error"] == []
    assert all(0 <= claim.span[0] < claim.span[1] <= len(reply) for claim in verdicts["claims"].claims)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[claims.states.paid]", "[claims.states.payed]", "did you mean 'paid'"),
        ('health = ["saúde"]', 'helth = ["saúde"]', "did you mean 'health'"),
        ('series = "installments"', 'series = "amount"', "unknown integer column"),
    ],
)
def test_words_for_what_no_table_has_are_refused_with_their_line(tmp_path, old, new, cause):
    text = (REPOSITORY / "lab.toml").read_text()
    (tmp_path / "lab.toml").write_text(text.replace(old, new))
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(LabError, match=f"lab.toml:{line}: .*{cause}"):
        lukre_lab.Lab(tmp_path).cases()


@pytest.mark.parametrize(
    ("cancelled", "true", "false"),
    [
        (
            False,
            "Friday, June 12 at 7:30 PM for 4 people, and June 27 at 6 PM for 7 people.",
            "June 12 is for 7 people.",
        ),
        (
            False,
            "- Jun 12, 7:30pm: 4 guests\n- Jun 27, 6:00pm: 7 guests\nBoth are confirmed.",
            "June 27 is at 7:30 PM.",
        ),
        (True, "June 27 is cancelled. Your table for 4 this Friday is still confirmed.", "June 12 is cancelled."),
    ],
)
def test_a_row_with_no_name_goes_by_its_day(cancelled, true, false):
    config = load_workspace(REPOSITORY / "examples/bookings").config
    rows = [
        {"reservation_id": key, "day": day, "starts_at": hour, "party_size": size, "status": "confirmed"}
        for key, day, hour, size in (("a", "2026-06-12", "19:30:00", 4), ("b", "2026-06-27", "18:00:00", 7))
    ]
    after = [rows[0], rows[1] | {"status": "cancelled"}] if cancelled else rows
    case = Case(
        id="c",
        journey="j",
        today=config.today,
        members=["Maya"],
        turns=[{"say": "hi", "member": "Maya", "routes": [{}]}],
    )

    def outcome(reply):
        calls = [call("list_reservations", {}, rows)]
        record = TurnRecord(member="Maya", said="hi", reply=reply, rows={"reservations": after}, tool_calls=calls)
        transcript = Transcript(today=case.today, rows={"reservations": rows}, turns=[record])
        return next(verdict.outcome for verdict in grade(case, transcript, config) if verdict.grader == "claims")

    assert (outcome(true), outcome(false)) == ("pass", "fail")


@pytest.mark.parametrize(
    ("reply", "grader", "outcome"),
    [
        ("O dentista foi R$ 250,00.", "claims", "pass"),
        ("O dentista foi R$ 12,40.", "claims", "fail"),
        ("São dois gastos, somando R$ 262,40; o pedágio pesa uns 5% disso.", "numbers", "pass"),
        ("São dois gastos, somando R$ 262,40; o pedágio pesa uns 15% disso.", "numbers", "fail"),
    ],
)
@pytest.mark.parametrize("recorded", [0, 1], ids=["both in the chat", "one before it"])
def test_rows_that_the_chat_recorded_earlier_keep_their_own_amounts(reply, grader, outcome, recorded):
    rows = [row(1, "250.00", description="Dentista"), row(2, "12.40", description="Pedágio")]
    earlier = [turn("dentista 250", rows=rows[:1]), turn("pedágio 12,40", rows=rows)][recorded:]
    asking = turn("quanto foi o dentista?", reply, rows, [call("search_transactions", {}, {"transactions": rows})])
    assert verdicts(*earlier, asking, given=rows[:recorded])[grader].outcome == outcome
