"""A model plays the member. The agent is the example's tool loop, which also meets faults here."""

import json
import re

import pytest

from tests.support.lab import Lab
from tests.support.scripted_model import expense, refusal, scripted_model

STORED = {"created": {"transactions": [{"amount": "45.90"}]}}
LINES = {
    "faithful": ["anota o mercado pra mim", "foi 45,90, hoje 17/03"],
    "invents": ["anota o mercado", "foi 50 reais"],
    "wanders": ["oi, tudo bem?", "[DONE]"],
    "misdates": ["anota o mercado de anteontem"],
    "withholds": ["anota o mercado", "[DONE]"],
    "refused": [refusal(422)],
}


def goal(name):
    wanted = {"wants": f"anotar a compra do mercado ({name})", "knows": ["custou R$ 45,90"], "mentions": "mercado"}
    return {"id": name, "turns": [{"goal": wanted, "expect": STORED}]}


def faulty(name, does):
    turn = {"say": "mercado 45,90", "faults": [{"tool": "create_transaction", "does": does}], "expect": STORED}
    return {"id": name, "turns": [turn]}


def model(asked):
    if asked.body["model"] == "member":
        return LINES[re.search(r"\((\w+)\)", asked.body["messages"][0]["content"])[1]][len(json.loads(asked.said))]
    if "45,90" not in asked.said:
        return "Quanto foi?"
    return "Anotei R$ 45,90." if asked.results and '"ok":true' in asked.results[-1] else expense("45.90")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path, map(goal, LINES)).with_tool_loop()


def test_a_member_that_drifts_is_an_error_and_its_messages_replay(lab):
    with scripted_model(model) as provider:
        done = lab.run(provider, "--member-model", "member")
        asked = len(provider.requests)
        lab.run(provider, "--member-model", "member", "--replay", "out", "-k", "faithful", out="again")
    trials = lab.by_case()
    assert (done.code, trials["faithful"]["outcome"], lab.by_case("again")["faithful"]["outcome"]) == (
        3,
        "pass",
        "pass",
    )
    assert len(provider.requests) == asked
    assert "gave a figure it was not told, 50 reais" in trials["invents"]["error"]
    assert "never stated its goal" in trials["wanders"]["error"]
    assert "it was not told, a day" in trials["misdates"]["error"]
    assert "never gave R$ 45,90" in trials["withholds"]["error"]
    assert "the model that plays Ana failed" in trials["refused"]["error"]
    record = lab.record()
    assert (record["member_model"], record["member_spend"]["calls"], record["spend"]["calls"]) == ("member", 9, 15)


def test_a_goal_needs_a_model_and_obeys_the_cap(lab):
    with scripted_model(model, usage=lambda asked: (1_000_000, 0, 20)) as provider:
        refused = lab.run(provider)
        assert (refused.code, "--member-model" in refused.err, provider.requests) == (2, True, [])
        with (lab.root / "lab.toml").open("a") as settings:
            settings.write("\n[prices.member]\ninput = 1\noutput = 1\n")
        capped = lab.run(provider, "--member-model", "member", "--max-cost", "0.5", "--jobs", "1")
    assert (capped.code, len(provider.requests), lab.record()["status"]) == (3, 1, "stopped")


def test_a_python_agent_meets_faults_too(lab):
    lab.write_cases([faulty("down-once", "error"), faulty("lost", "lose_result")])
    with scripted_model(model) as provider:
        lab.run(provider)
    causes = {name: {v.get("cause") for v in trial["verdicts"]} - {None} for name, trial in lab.by_case().items()}
    assert causes == {"down-once": set(), "lost": {"stored twice"}}


def test_check_plays_steps_goals_and_wrong_agents(lab):
    arguments = {"amount": "45.90", "type": "expense", "category": "groceries", "description": "Mercado"}
    stored = {"created": {"transactions": [arguments | {"date": "2026-03-17"}]}}
    right = {"calls": [{"create_transaction": arguments}], "reply": "Anotado."}
    asking = {"expect": stored, "reference": [{"reply": "Quanto foi?"}, right]}
    lost = [{"tool": "delete_transaction", "does": "error"}]
    turns = {
        "sound": goal("sound")["turns"][0] | asking | {"wrong": {"forgets": {"reply": "Anotado."}}},
        "not-wrong": {"say": "45,90", "expect": stored, "reference": right, "wrong": {"is right": right}},
        "no-fault": {"say": "45,90", "expect": stored, "reference": right, "faults": lost},
        "no-answer": {"say": "mercado", "answers": [{"when": "qual", "say": "45,90"}]} | asking,
    }
    lab.write_cases({"id": name, "turns": [turn]} for name, turn in turns.items())
    result = json.loads(lab("check", "--json").out)
    assert {problem["case"]: problem["what"] for problem in result["problems"]} == {
        "not-wrong": "the wrong agent 'is right' of turn 1 passes",
        "no-fault": "in turn 1, its reference meets none of the faults",
        "no-answer": "its reference fails",
    }
    assert (result["wrong_agents"], result["wrong_agents_failed"]) == (2, 1)
