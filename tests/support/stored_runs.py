"""Synthetic stored runs, graded by the real graders, with no stack."""

import random
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from lukre_lab.common.pricing import Price, Usage
from lukre_lab.grading.graders import grade
from lukre_lab.results.folder import RunFolder, StoredRun
from lukre_lab.results.record import Hashes, RunOptions, RunRecord, Spend
from lukre_lab.results.transcript import ModelCall, ModelRequest, ToolCall, Transcript, TurnRecord
from lukre_lab.results.trial import Trial, outcome_of
from lukre_lab.suite.case import Case
from lukre_lab.suite.workspace import load_workspace

CONFIG = load_workspace(Path(__file__).parents[2]).config
PRICE = Price(input="0.25", cached_input="0.025", output="1.00")
USAGE = Usage(cached_input=167_936, fresh_input=528, output=167)
SIZES = {"instructions": 6000, "tool definitions": 3000, "history": 600, "result: search_transactions": 400}
SHOPS = ["Mercado", "Padaria", "Feira", "Açougue", "Hortifruti", "Atacadão"]


def make_case(number):
    row = {"amount": f"{100 + number}.50", "type": "expense", "category": "groceries"}
    route = {"tools": {"called": [{"names": ["create_transaction"]}]}, "created": {"transactions": [row]}}
    turn = {"say": f"gastei {100 + number},50 no açougue", "member": "Ana", "routes": [route]}
    journey = ("expenses", "corrections", "bills")[number % 3]
    return Case(id=f"case-{number:04}", journey=journey, today=CONFIG.today, members=["Ana"], turns=[turn])


def make_trial(case, repeat=1, *, stored=None, reply=None, price=PRICE, calls=3, given=0):
    """A right answer, unless `stored` overrides the row's columns or `reply` the text."""
    rng = random.Random(f"{case.id}/{repeat}")
    wanted = case.turns[0].routes[0].created["transactions"][0]

    def row(key):
        shop, day = rng.choice(SHOPS), f"2026-03-{rng.randint(1, 17):02}"
        return {"id": key, **wanted, "amount": f"{rng.uniform(5, 900):.2f}", "description": shop, "date": day}

    rows = [row(key) for key in range(1, given + 1)]
    new = row(given + 1) | wanted | (stored or {})
    model_calls, tool_calls = [], []
    request = ModelRequest(key="", instructions="", tools="", messages="", sizes=SIZES)
    for at in range(calls):
        if at % 2 == 0:
            paid = {"usage": USAGE, "cost": price and price.of(USAGE)}
            model_calls.append(ModelCall(started_at=at, seconds=rng.uniform(0.5, 2), request=request, **paid))
            continue
        name, arguments, result = "search_transactions", {"query": rng.choice(SHOPS)}, {"transactions": rows}
        if at == calls - 2:
            name, arguments, result = "create_transaction", new, {"ok": True, "transaction": new}
        timing = {"started_at": at, "seconds": rng.uniform(0.02, 0.2)}
        tool_calls.append(ToolCall(name=name, arguments=arguments, result=result, ok=True, **timing))
    turn = TurnRecord(
        member="Ana",
        said=case.turns[0].say,
        reply=reply or f"Anotei R$ {new['amount'].replace('.', ',')} no açougue ✅",
        model_calls=model_calls,
        tool_calls=tool_calls,
        rows={"transactions": [*rows, new]},
    )
    transcript = Transcript(today=case.today, rows={"transactions": rows}, turns=[turn])
    verdicts = grade(case, transcript, CONFIG)
    return Trial(case=case.id, repeat=repeat, outcome=outcome_of(verdicts), verdicts=verdicts, transcript=transcript)


def make_run(path, cases, trials, **fields):
    """Nothing is written, but the folder exists."""
    path.mkdir(parents=True, exist_ok=True)
    defaults = {
        "id": path.name,
        "status": "finished",
        "started_at": datetime(2026, 3, 17, 12, tzinfo=UTC),
        "model": "scripted",
        "options": RunOptions(max_cost=Decimal(5)),
        "hashes": Hashes(profile="p", cases="c", graders="g"),
        "versions": {},
        "git_commit": None,
        "profile": {"SOUL.md": "Be brief.\nConfirm each amount."},
        "config": CONFIG,
        "spend": Spend.of(call for trial in trials for call in trial.transcript.model_calls),
    }
    return StoredRun(RunFolder(path), RunRecord(**defaults | fields), {case.id: case for case in cases}, list(trials))
