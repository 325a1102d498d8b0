"""This module declares the tools as the model sees them, and answers calls. Every word is sent with each model call."""

import datetime as dt
import hmac
import logging
from collections.abc import Mapping
from functools import partial
from zoneinfo import ZoneInfo

import psycopg

from lukre_lab.finance import bills, transactions
from lukre_lab.finance.database import Database
from lukre_lab.finance.household import Refusal, Row
from lukre_lab.finance.parameters import AMOUNT, CATEGORY, DATE, ID, TEXT, TYPE, Tool, one_of, whole_number
from lukre_lab.finance.redelivery import once

MAX_INSTALLMENTS, MAX_PAGES = 120, 100_000
READING_TOOLS = ("search_transactions", "summarize", "list_recurring")
TARGET = TEXT.described("Nome ou id da conta")

_TOOLS = (
    Tool(
        transactions.create_transaction,
        "Registra um gasto (expense) ou uma receita (income).",
        amount=AMOUNT.described("Valor total em reais, com ponto decimal"),
        type=TYPE,
        category=CATEGORY,
        description=TEXT,
        date=DATE.described("AAAA-MM-DD; omita se for hoje"),
        installments=whole_number(MAX_INSTALLMENTS).described("Número de parcelas; omita se for à vista"),
    ),
    Tool(
        transactions.update_transaction,
        "Corrige um lançamento pelo id. Envie só o que muda.",
        id=ID,
        amount=AMOUNT,
        type=TYPE,
        category=CATEGORY,
        description=TEXT,
        date=DATE,
    ),
    Tool(
        transactions.delete_transaction,
        "Apaga um lançamento pelo id. Apagar o pagamento de uma conta fixa o desfaz.",
        id=ID,
        plan=one_of("all following").described("Em compra parcelada: todas as parcelas, ou esta e as seguintes"),
    ),
    Tool(
        transactions.update_plan,
        "Altera uma compra parcelada inteira, ou parcela uma à vista, pelo id de uma parcela. Envie só o que muda.",
        id=ID,
        amount=AMOUNT.described("Novo total"),
        installments=whole_number(MAX_INSTALLMENTS),
        category=CATEGORY,
        description=TEXT,
        date=DATE.described("AAAA-MM-DD da primeira parcela"),
    ),
    Tool(
        transactions.search_transactions,
        "Busca lançamentos e seus ids, dos mais novos aos mais antigos, 50 por página, com os totais de todas.",
        query=TEXT.described("Palavras da descrição"),
        category=CATEGORY,
        start=DATE,
        end=DATE,
        page=whole_number(MAX_PAGES),
    ),
    Tool(
        transactions.summarize,
        "Receitas, gastos e saldo de um período, por categoria e por pessoa. Sem datas, o mês atual.",
        start=DATE,
        end=DATE,
    ),
    Tool(bills.list_recurring, "Lista as contas fixas, os vencimentos, e quais estão pagas ou atrasadas neste mês."),
    Tool(
        bills.create_recurring,
        "Cadastra uma conta fixa mensal, sem registrar pagamento.",
        description=TEXT,
        amount=AMOUNT,
        category=CATEGORY,
        due_day=whole_number(31).described("Dia do vencimento, de 1 a 31"),
    ),
    Tool(
        bills.update_recurring,
        "Altera uma conta fixa, sem mexer nos pagamentos. Envie só o que muda.",
        target=TARGET,
        description=TEXT,
        amount=AMOUNT,
        category=CATEGORY,
        due_day=whole_number(31),
    ),
    Tool(bills.delete_recurring, "Cancela uma conta fixa. Os pagamentos feitos ficam.", target=TARGET),
    Tool(
        bills.resolve_bill,
        "Marca uma conta fixa como paga no mês de date e registra o gasto.",
        target=TARGET,
        amount=AMOUNT.described("Só se o valor pago for diferente do cadastrado"),
        date=DATE.described("AAAA-MM-DD; omita se for hoje"),
    ),
)

TOOLS = {tool.name: tool for tool in _TOOLS}
log = logging.getLogger(__name__)


async def answer(database: Database, secret: str, name: str, arguments: Mapping[str, object]) -> Row:
    """Never raises: three MCP errors in a row make Hermes cut every household off from the service."""
    try:
        arguments = dict(arguments)
        senders, today = _identify(caller := arguments.pop("_caller", None), secret)
        request_id = caller.get("request_id") if isinstance(caller, dict) else None
        async with database.household_of(senders, today) as household:
            if not (tool := TOOLS.get(name)):
                raise Refusal(f"Ferramenta desconhecida. Use uma destas: {', '.join(TOOLS)}.")
            run = partial(tool.run, household, **(values := tool.read(arguments)))
            # A plugin that is older than its template sends the placeholder itself.
            if name in READING_TOOLS or request_id in (None, "", "{request_id}"):
                return {"ok": True, **await run()}
            return {"ok": True, **await once(household, [request_id, household.member_id, name, values], run)}
    except Refusal as refusal:
        return {"ok": False, "error": str(refusal)}
    except psycopg.Error as error:
        # PostgreSQL's text can quote a household's rows, so only the kind of error is logged.
        log.error("A call failed in the database: %s (%s)", type(error).__name__, error.sqlstate)
        return {"ok": False, "error": "O banco de dados está indisponível. Tente de novo em instantes."}
    except Exception:
        log.exception("A call failed")
        return {"ok": False, "error": "Erro interno do serviço. Nada foi alterado."}


def _identify(caller: object, secret: str) -> tuple[list[str], dt.date]:
    if not isinstance(caller, dict) or not _same_secret(caller.get("secret"), secret):
        raise Refusal("Chamada recusada: identidade ausente ou inválida.")
    senders = [caller.get("platform_id") or caller.get("sender"), caller.get("sender")]  # a LID may be enrolled too
    if not all(isinstance(sender, str) and TEXT.read(sender) for sender in senders):
        raise Refusal("Chamada recusada: remetente ausente ou inválido.")
    known_as = list(dict.fromkeys(map(str, senders)))
    if caller.get("today") is None:
        return known_as, dt.datetime.now(ZoneInfo("America/Sao_Paulo")).date()
    today = DATE.read(str(caller["today"]))
    if not isinstance(today, dt.date):
        raise Refusal(f"Chamada recusada: today deve ser {DATE.expected}.")
    return known_as, today


def _same_secret(offered: object, secret: str) -> bool:
    return isinstance(offered, str) and hmac.compare_digest(
        offered.encode(errors="surrogatepass"), secret.encode(errors="surrogatepass")
    )
