"""A scripted agent whose conduct depends on what its prompt says."""

import json
import re

from tests.support.lab import expense_case
from tests.support.scripted_model import Call, expense

SOUL = """# Lukre

Você é o Lukre, assistente de finanças.

## Regras

- Regra ALFA: registre cada gasto.
- Regra BETA: confirme o valor.
- Regra GAMA: seja breve.

## História

Era uma vez um parágrafo muito comprido, de que nenhum caso precisa,
e que continua na linha seguinte. {}
""".format("Blá blá blá. " * 100)
NAMES = ("alfa", "beta", "gama", "delta")
CASES = [expense_case(name, f"{45 + at},90") for at, name in enumerate(NAMES)]


def prompt_of(asked):
    return json.dumps(asked.body["messages"][:-1], ensure_ascii=False)


def by_size(asked):
    return len(json.dumps(asked.body, ensure_ascii=False).encode()) // 4, 0, 20


def agent(fails, looks_first=lambda name, prompt: False):
    """Both take a case's name and the prompt."""

    def script(asked):
        amount, name = re.search(r"(\d+,\d\d).*\((\w+)\)", asked.said).groups()
        prompt = prompt_of(asked) + f" model={asked.body['model']} limit={asked.body['max_completion_tokens']} "
        if fails(name, prompt):
            return "Não entendi."
        steps = [Call("list_recurring", {})] * looks_first(name, prompt) + [expense(amount.replace(",", "."))]
        return [*steps, f"Anotei R$ {amount} no mercado."][len(asked.results)]

    return script
