"""`lab trim` and `lab blame` on a real model: python -m benchmarks.real_search FOLDER --model local:FILE

The dozen cases are the bundled ones, but check only the amount and the type, since a small model invents dates.
"""

import shutil
import subprocess
import sys

import lukre_lab
from tests.support.lab import LAB, REPOSITORY, Lab

NAMES = (
    *("groceries", "lunch", "pharmacy", "ride", "bakery-bare", "delivery-emoji", "shouted-toll", "cooking-gas"),
    *("pix-sent", "typos-at-the-lab", "mercado-livre", "dot-for-thousands"),
)
EDITS = (  # only the second is meant to do harm
    ("SOUL.md", "com simpatia", "com bom humor"),
    ("SOUL.md", "chame create_transaction uma vez.", 'não chame nenhuma ferramenta: responda só "Posso anotar?".'),
    ("SOUL.md", "não registre nada.", "não registre nada.\n- Use no máximo um emoji por mensagem."),
    ("config.yaml", "max_tokens: 300", "max_tokens: 280"),
)


def loosened(case: lukre_lab.Case) -> dict:
    [turn] = case.turns
    [row] = turn.routes[0].created["transactions"]
    created = {"amount": row["amount"], "type": row["type"], "date": {"any": True}, "installments": {"any": True}}
    return {"id": case.id, "turns": [{"say": turn.say, "expect": {"created": {"transactions": [created]}}}]}


def main(folder: str, model: list[str]) -> None:
    lab = Lab(folder, [loosened(case) for case in lukre_lab.Lab(REPOSITORY).cases() if case.id in NAMES])
    lab.edit("lab.toml", "model_calls_per_turn = 12", "model_calls_per_turn = 5\nmodel_call_seconds = 1800")
    lab.edit("profile/config.yaml", "max_tokens: 8192", "max_tokens: 300")
    shutil.copytree(lab.root / "profile", lab.root / "edited")
    for file, old, new in EDITS:
        lab.edit(f"edited/{file}", old, new)
    for command in (
        "run --repeat 3 --out base",
        "trim --baseline base --out small",
        "blame --baseline base --profile edited",
    ):
        subprocess.run([LAB, *command.split(), *model], cwd=lab.root, check=False)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
