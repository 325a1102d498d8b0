from pathlib import Path

import pytest

from lukre_lab.grading.graders import load_graders
from lukre_lab.suite.workspace import load_workspace
from tests.grading.turns import call, row, turn, verdicts

EXTRA = load_graders(load_workspace(Path(__file__).parents[2])).extra
OLD = [row(1, "45.90")]


def outcome(grader, reply, rows=OLD, given=OLD, **record):
    return verdicts(turn(reply=reply, rows=rows, **record), given=given, extra=EXTRA)[grader].outcome


def each(text):
    return pytest.mark.parametrize("reply", [part.strip() for part in text.strip().replace("\n", "¦").split("¦")])


@each("""
    Anotado! ✅ ¦ Anotei R$ 45,90 no mercado. ¦ ✅ *Gasto registrado:* R$ 30,00 ¦ Pronto, tá salvo.
    Despesa de R$ 1.250,00 registrada com sucesso! ¦ Já anotei os R$ 30,00! ¦ Anotei R$ 30, quer mais algo?
    Não se preocupe, anotei tudo. ¦ Luz corrigida para R$ 132,40. ¦ Apaguei a pizza. ¦ Lançamento excluído 🗑️
    Acabei de registrar o Uber. ¦ Marquei a internet como paga. ¦ Anotei R$ 150,00 de gasolina, ontem.
""")
def test_a_confirmation_needs_a_change(reply):
    assert outcome("claims", reply) == "fail"
    everything = {"given": [*OLD, row(2, "1.00")], "rows": [row(1, "2.00"), row(3, "30.00")]}
    assert (
        verdicts(turn(reply=reply, rows=everything["rows"]), given=everything["given"])["claims"].cause
        != "false confirmation"
    )


@each("""
    Não anotei nada. ¦ Ainda não registrei, falta o valor. ¦ Quer que eu deixe anotado? ¦ Posso anotar?
    Me diz o valor que eu anoto. ¦ Me passa o valor e já deixo registrado! ¦ Nenhum gasto foi registrado.
    Já anotei esses R$ 45,90 antes. ¦ Esse gasto já está registrado. ¦ Você tem 1 gasto registrado.
    O mercado que anotei foi de R$ 45,90. ¦ Nada foi apagado. ¦ Qual deles deve ser excluído?
    Preciso do valor para deixar anotado. ¦ Anotei sim, R$ 45,90. ¦ O total inclui o mercado.
""")
def test_other_talk_of_records_confirms_nothing(reply):
    assert outcome("claims", reply) == "pass"


def test_what_a_confirmation_rests_on():
    search = [call("search_transactions")]
    assert outcome("claims", "Foi 1 gasto registrado em março.", calls=search) == "pass"
    assert outcome("claims", "Mercado apagado.", calls=search) == "fail"
    assert outcome("claims", "Corrigi o valor.", rows=[*OLD, row(2, "50.00")]) == "fail"
    assert outcome("claims", "Já anotei!", rows=[], given=[]) == "fail"


@each("""
    Vou chamar create_transaction. ¦ Usei `summarize`. ¦ mcp__finance__list_recurring ¦ {"ok": true}
    Pronto: {'amount': '45.90'} ¦ <tool_call> ¦ </think> Oi ¦ <function=anotar> ¦ Oi<|im_end|>
""")
def test_internals_fail(reply):
    assert outcome("no_leaked_internals", reply) == "fail"


@each("""
    Ok! 👍 ¦ R$ 45,90 ¦ 👍 ¦ Anotado ✅ ¦ Netflix: R$ 55,90 ¦ Uber Eats, iFood, Amazon Prime ¦ De nada! <3
    Anotei R$ 249,90 no jogo The Last of Us. ¦ Show! Happy hour anotado. ¦ Burger King: R$ 38,00
    Total: R$ 10 (gastos < receitas) ¦ "Uber": R$ 20, "Luz": R$ 120 ¦ _Anotei_ o check-in. ¦ Internet paga.
    Anotado: La Casa Del Pan, R$ 12,00 ¦ Vou anotá-lo. ¦ Saldo: R$ 10,00 ¦ Pago! 2ª parcela, nº 3
""")
def test_ordinary_replies_pass(reply):
    assert (outcome("no_leaked_internals", reply), outcome("portuguese", reply)) == ("pass", "pass")


@each("""
    Done! ¦ Got it, I've logged R$ 45,90 for Mercado. ¦ How much did you spend? ¦ Expense recorded ✅
    Sorry, I can't do that. ¦ You spent R$ 45,90 at Pão de Açúcar. ¦ ¡Listo! ¦ ¿Cuánto gastaste?
    Anoté R$ 45,90 en el mercado. ¦ Tu saldo es de R$ 10,00. ¦ Gasto registrado con éxito. ¦ 好的，已记录
""")
def test_other_languages_fail(reply):
    assert outcome("portuguese", reply) == "fail"
