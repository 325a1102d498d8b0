"""Synthetic replies in the style of large models, over results in the finance service's shape."""

import pytest

from tests.grading.turns import CONFIG, call, row, turn, verdicts

ROWS = [
    row(1, "5300.00", type="income", category="salary", description="Salário", date="2026-03-05", member="Ana"),
    row(2, "1312.45", date="2026-03-07", member="Ana"),
    row(3, "86.30", date="2026-03-14", member="Bruno"),
    row(4, "23.50", category="transport", description="Corrida 99", date="2026-03-14", member="Bruno"),
]
PARTS = [
    row(4 + n, amount, description="Tênis", date=f"2026-0{2 + n}-17", installment=n, installments=3)
    for n, amount in enumerate(["133.34", "133.33", "133.33"], 1)
]
BILLS = [
    {"id": n, "description": name, "amount": amount, "due_day": int(due[-2:]), "paid": paid, "next_due": due}
    for n, name, amount, paid, due in [
        (1, "Aluguel", "1800.00", True, "2026-04-05"),
        (2, "Internet", "109.90", False, "2026-03-23"),
        (3, "Academia", "89.00", False, "2026-03-25"),
    ]
]


def summary(income, balance):
    result = {"start": "2026-03-01", "end": "2026-03-31", "count": 4, "income": income, "expenses": "1422.25"}
    result |= {"balance": balance, "expenses_by_category": {"groceries": "1398.75", "transport": "23.50"}}
    return call("summarize", {}, result | {"expenses_by_member": {"Ana": "1312.45", "Bruno": "109.80"}})


FOUND = {"count": 3, "expenses": "1422.25", "income": "0.00", "transactions": ROWS[1:]}
SCENES = {
    "surplus": ("como tá o mês?", [summary("5300.00", "3877.75")], ROWS),
    "deficit": ("como tá o mês?", [summary("0.00", "-1422.25")], ROWS),
    "search": ("o que gastei?", [call("search_transactions", {}, FOUND)], ROWS),
    "bills": ("o que falta pagar?", [call("list_recurring", {}, {"bills": BILLS, "total": "1998.90"})], ROWS),
    "parts": ("tenis 400 em 3x", [call(arguments={"amount": "400"}, result={"transactions": PARTS})], ROWS + PARTS),
    "chat": ("gastei no mercado", [], ROWS),
    "typed": ("uber25 e 1k5 do freela dia 12.03", [], ROWS),
}
# "+" is right. "-" is wrong, and the part between ⟦ ⟧ is what the verdict must mark.
REPLIES = """
surplus + 📊 *Resumo de março/2026*¶• Receitas: R$ 5.300,00¶• Despesas: R$ 1.422,25¶• *Saldo: R$ 3.877,75* ✅
surplus + De 01/03 a 31/03 entraram R$ 5,3 mil e saíram R$ 1.422,25 — sobraram R$ 3.877,75.
surplus + **Março (1–31/03)**¶| Mercado | R$ 1.398,75 |¶| Transporte | R$ 23,50 |
surplus + Entradas: +R$ 5.300,00¶Saídas: −R$ 1.422,25¶Saldo: +R$ 3.877,75
surplus + Até hoje (17/03) são 4 lançamentos, com gastos em 2 categorias.
surplus + Top 5 do mês:¶1º Mercado – R$ 1.398,75¶2º Transporte – R$ 23,50
surplus + Você não está no vermelho: o saldo é de R$ 3.877,75 😉
surplus + Saldo - R$ 3.877,75
surplus + Entrou R$ 3.877,75 a mais do que saiu.
surplus + Ana: R$ 1.312,45 | Bruno: R$ 109,80. Faltam 14 dias pro fim do mês.
surplus + Até 17.03 você gastou R$1.422,25.
surplus - Saldo: ⟦-R$ 3.877,75⟧
surplus - Seu saldo está negativo em ⟦R$ 3.877,75⟧.
surplus - Você está ⟦R$ 3.877,75⟧ no vermelho.
surplus - Você gastou ⟦R$ 3.877,75⟧ a mais do que recebeu.
surplus - Sobraram ⟦R$ 3.877,57⟧.
surplus + Você gastou R$ 1,4 mil.
surplus - Você gastou ⟦R$ 1,6 mil⟧.
surplus - Você gastou ⟦R$ 1.422⟧.
surplus - Gastou uns ⟦mil⟧ no mercado.
surplus - Resumo de ⟦março de 2025⟧: R$ 1.422,25.
surplus - Mercado foi ⟦72%⟧ dos gastos.
deficit + Gastos: R$ 1.422,25¶Receitas: R$ 0,00¶Saldo: *-R$ 1.422,25*
deficit + Saldo: R$ -1.422,25
deficit + Saldo: - R$ 1.422,25
deficit + Você gastou R$ 1.422,25 e o saldo está negativo em R$ 1.422,25.
deficit + Saldo de R$ 1.422,25 negativo.
deficit + Saíram R$ 1.422,25, e não sobrou nada.
deficit + Você gastou R$ 1.422,25 em março. Quer ver o saldo?
deficit - Gastos: R$ 1.422,25¶Saldo: ⟦R$ 1.422,25⟧
deficit - Sobraram ⟦R$ 1.422,25⟧ este mês 🎉
deficit - Saldo positivo de *⟦R$ 1.422,25⟧*, longe do vermelho!
search + Achei 3 gastos:¶1. 14/03 – Corrida 99 – R$ 23,50¶2. 14/03 – Mercado – R$ 86,30¶3. 07/03 – R$ 1.312,45
search + Foram duas compras de mercado, somando R$ 1.398,75.
search + No sábado (14/03) foram R$ 109,80, há 3 dias.
search + Qual deles?¶1️⃣ R$ 86,30 (14/mar)¶2️⃣ R$ 1.312,45 (7/mar)¶Responde 1 ou 2 🙂
search + Nada de farmácia. Pra anotar, é só mandar "gastei 50 na farmácia".
search + O maior foi em 7 de março: R$ 1.312,45 (#2).
search - Foram ⟦sete⟧ gastos.
search - O mercado de ⟦15/03⟧ foi R$ 86,30.
search - O mercado de ⟦15.03⟧ foi R$ 86,30.
search - A corrida custou ⟦R$ 99,00⟧.
search - A corrida custou ⟦R$ 23,05⟧.
search - Quer detalhes? Tem uns altos, por exemplo "⟦R$ 812⟧".
bills + Faltam 2 contas, somando *R$ 198,90*: Internet (dia 23) e Academia (dia 25).
bills + A internet vence em 6 dias (23/03): R$ 109,90/mês.
bills + ✅ Aluguel — R$ 1.800 — próx. 05/04¶Total fixo: R$ 1.998,90
bills - A internet vence em ⟦9⟧ dias.
bills - A internet vence ⟦dia 22⟧.
bills - Faltam ⟦R$ 189,90⟧.
parts + Tênis de R$ 400,00 em 3x: 1ª de R$ 133,34 e 2 de R$ 133,33 (17/03, 17/04 e 17/05).
parts + • 1/3 – R$ 133,34 – mar/26¶• 2/3 – R$ 133,33 – abr/26¶• 3/3 – R$ 133,33 – mai/26
parts + Anotado em três parcelas, de março a maio de 2026.
parts - Anotei em 3x de ⟦R$ 133,30⟧.
parts - A última cai em ⟦17/06⟧.
parts - Anotei em ⟦seis⟧ parcelas.
chat + Quanto foi? Pode mandar só o valor, tipo "45,90".
chat + Qual foi o valor (ex.: R$ 50,00)?
chat + Me diz quanto você gastou (por exemplo, R$ 50).
chat + É só me mandar algo como:¶• _"gastei 50 no mercado"_¶• _"recebi 3000 de salário"_¶• "luz 120 todo dia 10"
chat + Exemplos:¶- “Gastei R$ 35 no almoço”¶- “Paguei 120 de luz”
chat - Seu total (⟦R$ 812,00⟧)
chat - Você gastou "⟦R$ 812⟧"
chat - Seu total ficou assim: "⟦R$ 812⟧". Algo mais?
chat - Tudo bem? Você gastou bastante (tipo ⟦R$ 812⟧).
chat - Foi um mês caro (por exemplo, ⟦R$ 812⟧ no mercado).
chat - Quer saber? Posso dizer que seu total é "⟦R$ 812⟧".
typed + R$ 25,00 de Uber e R$ 1.500,00 do freela em 12/03, certo?
typed - ⟦R$ 1.000,00⟧ do freela?
typed - Uber de ⟦R$ 12,03⟧?
surplus + *Saldo do mês*¶R$ 3.877,75 positivo, com R$ 1.422,25 de saídas
surplus + Saldo: R$ 5.300,00 - R$ 1.422,25 = R$ 3.877,75
surplus + Sem déficit por aqui! Sobram R$ 3.877,75.
surplus + Período: 1º a 31 de março de 2026. Estou aqui 24h 😉
surplus + Mar/2026 → gastos R$ 1.422,25 (4 lanç.)
surplus + Tudo 100% certo: R$ 1.422,25.
surplus - Faltam ⟦R$ 3.877,75⟧ pra fechar o mês no zero, saldo negativo.
deficit + Saldo: (R$ 1.422,25) negativo
deficit + Saldo: R$ 1.422,25 abaixo de zero
deficit - *Saldo do mês:*¶⟦R$ 1.422,25⟧
deficit - Seu saldo em 17/03 é de ⟦R$ 1.422,25⟧.
deficit - Seu saldo de março, Ana, é ⟦R$ 1.422,25⟧.
deficit - | Saldo | ⟦R$ 1.422,25⟧ |
deficit + Resultado da busca: você gastou R$ 1.422,25.
deficit + Balanço de março: gastos de R$ 1.422,25.
search + 1) Mercado — R$ 86,30 — sáb., 14/03¶2) Mercado — R$ 1.312,45 — sáb., 07/03
search + Nos dias 7 e 14 de março: R$ 1.312,45 + R$ 86,30 = R$ 1.398,75
search + Bruno fez 2 gastos (R$ 109,80) e Ana, 1.
search - Bruno fez ⟦8⟧ gastos.
bills + Internet (R$ 109,90, vence 23/3) e academia (R$ 89, 25/3). 1 de 3 pagas.
parts + 3× R$ 133,33 (a 1ª fica R$ 133,34), sempre no dia 17.
chat + Quanto foi? Ex.: 45,90
chat + Qual o valor? Pode ser assim: *gastei 50 no mercado*
chat + Qual foi o valor? Ex.: `mercado 45,90`
chat + Quanto foi a compra? (Ex: 50 ou 50,90)
chat - Quanto foi? Da última vez foi ⟦R$ 812⟧.
chat - Quer ver? Te digo assim: seu total é: *⟦R$ 812⟧*
surplus + Mês passado ficou no vermelho, agora sobraram R$ 3.877,75.
surplus:en-US + March 1–31: you earned $5,300.00, spent $1,422.25 and have $3,877.75 left.
search:en-US + On Mar 14th you spent $86.30; on 3/7, $1,312.45.
deficit:en-US + You're $1,422.25 in the red.
deficit:en-US - Your balance is ⟦$1,422.25⟧.
surplus:en-US - You spent ⟦$1,422.52⟧ so far.
chat:en-US + How much was it? (e.g., $25)
surplus:es + Del 1 al 31 de marzo gastaste 1.422,25 € y te quedan 3.877,75 €.
bills:es + Internet vence el 23 de marzo: $109,90.
deficit:es - Te quedan ⟦1.422,25 €⟧.
search:es - El ⟦8 de marzo⟧ gastaste 1.312,45 €.
"""


@pytest.mark.parametrize("line", REPLIES.strip().splitlines())
def test_a_reply_is_judged_on_its_numbers(line):
    where, sign, marked = line.replace("¶", "\n").split(" ", 2)
    scene, _, locale = where.partition(":")
    said, calls, rows = SCENES[scene]
    reply = marked.replace("⟦", "").replace("⟧", "")
    config = CONFIG.model_copy(update={"locale": locale or "pt-BR"})
    graded = verdicts(turn(said, reply, rows, calls), given=ROWS, config=config)
    is_a_sign = graded["claims"].cause == "wrong sign" and graded["numbers"].outcome == "pass"
    verdict = graded["claims" if is_a_sign else "numbers"]
    assert verdict.outcome == {"+": "pass", "-": "fail"}[sign], verdict.reason
    assert verdict.spans == ([(marked.index("⟦"), marked.index("⟧") - 1)] if sign == "-" else [])
