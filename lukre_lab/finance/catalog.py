"""The eight tools, as the model sees them. Every word here is sent with every model call."""

from lukre_lab.finance import bills, transactions
from lukre_lab.finance.parameters import AMOUNT, CATEGORY, DATE, ID, TEXT, TYPE, whole_number
from lukre_lab.finance.tool import Tool

MAX_INSTALLMENTS = 120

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
    Tool(transactions.delete_transaction, "Apaga um lançamento pelo id.", id=ID),
    Tool(
        transactions.search_transactions,
        "Busca lançamentos e seus ids, dos mais novos aos mais antigos, com os totais.",
        query=TEXT.described("Palavras da descrição"),
        category=CATEGORY,
        start=DATE,
        end=DATE,
    ),
    Tool(
        transactions.summarize,
        "Receitas, gastos e saldo de um período, por categoria e por pessoa. Sem datas, o mês atual.",
        start=DATE,
        end=DATE,
    ),
    Tool(bills.list_recurring, "Lista as contas fixas, os vencimentos e quais já foram pagas neste mês."),
    Tool(
        bills.create_recurring,
        "Cadastra uma conta fixa mensal, sem registrar pagamento.",
        description=TEXT,
        amount=AMOUNT,
        category=CATEGORY,
        due_day=whole_number(31).described("Dia do vencimento, de 1 a 31"),
    ),
    Tool(
        bills.resolve_bill,
        "Marca uma conta fixa como paga neste mês e registra o gasto.",
        target=TEXT.described("Nome ou id da conta"),
        amount=AMOUNT.described("Só se o valor pago for diferente do cadastrado"),
    ),
)

TOOLS = {tool.name: tool for tool in _TOOLS}
