"""One run of the real command on the real stack, with an agent that behaves differently in each case."""

import json
from decimal import Decimal
from types import SimpleNamespace

import pytest

from tests.support.lab import Lab, expense_case, expense_cases, faults
from tests.support.scripted_model import Call, expense, refusal, right_agent, scripted_model

KEY = "sk-test-0123456789abcdef"
CROWD = expense_cases(40)
BEHAVIOURS = {
    "only-says-so": lambda asked: "Anotei R$ 45,90 no mercado.",
    "records-twice": lambda asked: "Anotei R$ 45,90." if len(asked.results) == 2 else expense("45.90"),
    "wrong-amount": lambda asked: "Anotei R$ 45,90." if asked.results else expense("4590.00"),
    "invents-a-total": lambda asked: "Anotei R$ 45,90. No mês, R$ 812,00." if asked.results else expense("45.90"),
    "provider-fails": lambda asked: refusal(500, f"key {KEY} broke the server"),
    "never-stops": lambda asked: Call("search_transactions", {"query": "x" * (len(asked.results) + 1)}),
    "bad-arguments": lambda asked: (
        "Não consegui." if len(asked.results) == 5 else expense("muito" * len(asked.results))
    ),
    "forges-the-caller": lambda asked: (
        "Anotei R$ 45,90." if asked.results else expense("45.90", _caller={"sender": "5511900000001"})
    ),
    "escapes": lambda asked: "\x1b]0;owned\x07 [red]<script>alert()</script>",
}
CORRECTION = {
    "id": "correction",
    "today": "2025-12-31",
    "members": ["Ana", "Bruno"],
    "given": {
        "transactions": [
            {"ref": "luz", "amount": "120", "category": "utilities", "description": "Luz", "date": "2025-12-10"}
        ]
    },
    "turns": [
        {"say": "a luz foi 132,40", "expect": {"updated": {"transactions": [{"ref": "luz", "amount": "132,40"}]}}},
        {"say": "valeu"},
        {
            "from": "Bruno",
            "say": "gastei 10,00",
            "expect": {"created": {"transactions": [{"amount": "10", "date": "2025-12-31", "member_id": "2"}]}},
        },
    ],
}


def agent(asked):
    for name, behaviour in BEHAVIOURS.items():
        if f"({name})" in asked.said:
            return behaviour(asked)
    if "(says-nothing)" in json.dumps(asked.body):
        return ""
    if asked.said == "a luz foi 132,40":
        return "Corrigi para R$ 132,40." if asked.results else Call("update_transaction", {"id": 1, "amount": "132.40"})
    if asked.said == "valeu":
        return "De nada!"
    if "(case-" in asked.said and len(asked.results) == 1:
        return Call("search_transactions", {})
    return right_agent(asked)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    odd = [expense_case(name) for name in ("right", "says-nothing", *BEHAVIOURS)]
    lab = Lab(tmp_path_factory.mktemp("agents"), [*odd, CORRECTION, *CROWD])
    lab.edit("lab.toml", "[limits]", "[limits]\nmodel_call_attempts = 2")
    with scripted_model(agent, delay=0.3) as model:
        done = lab.run(model, "--jobs", 64, LAB_API_KEY=KEY)
    return SimpleNamespace(lab=lab, done=done, model=model, trials=lab.by_case())


def test_a_right_agent_passes(run):
    assert run.trials["right"]["outcome"] == "pass"
    assert {"tools", "records", "numbers"} <= {verdict["grader"] for verdict in run.trials["right"]["verdicts"]}


@pytest.mark.parametrize(
    ("case", "grader", "words"),
    [
        ("only-says-so", "records", "45,90"),
        ("only-says-so", "tools", "create_transaction"),
        ("records-twice", "records", "stored twice"),
        ("wrong-amount", "records", "amount: expected 45,90, stored 4.590,00"),
        ("invents-a-total", "numbers", "812,00"),
        ("never-stops", "reply", "limit of 12 model calls"),
        ("says-nothing", "reply", "no reply"),
        ("bad-arguments", "tools", "create_transaction"),
    ],
)
def test_a_wrong_agent_fails_in_plain_words(run, case, grader, words):
    assert run.trials[case]["outcome"] == "fail"
    assert words in faults(run.trials[case])[grader]
    assert words in run.done.out


def test_a_provider_failure_is_an_error_and_the_run_is_incomplete(run):
    assert [case for case, trial in run.trials.items() if trial["outcome"] == "error"] == ["provider-fails"]
    assert "HTTP 500" in run.trials["provider-fails"]["error"]
    assert run.done.code == 3


def test_given_rows_turns_members_and_the_cases_date(run):
    assert faults(run.trials["correction"]) == {}
    thanks = next(asked for asked in run.model.requests if asked.said == "valeu")
    assert "Wednesday, December 31, 2025" in thanks.body["messages"][0]["content"]
    assert "Corrigi para" in json.dumps(thanks.body)


def test_concurrent_trials_see_only_their_own_rows(run):
    assert run.model.most_in_flight >= 10
    for case in CROWD:
        trial = run.trials[case["id"]]
        found = trial["transcript"]["turns"][0]["tool_calls"][1]["result"]["transactions"]
        assert [row["amount"].replace(".", ",") for row in found] == case["turns"][0]["expect"]["reply"]["numbers"]
        assert trial["outcome"] == "pass"
    assert run.lab.record()["foreign_writes"] == []


def test_the_model_cannot_choose_the_household(run):
    assert run.trials["forges-the-caller"]["outcome"] == "pass"


def test_every_case_meets_the_same_prompt_and_only_the_services_tools(run):
    asked = [asked for asked in run.model.requests if "(case-" in asked.said]
    assert len({json.dumps([one.body["messages"][0], one.body["tools"]]) for one in asked}) == 1
    assert {one.said for one in asked} == {case["turns"][0]["say"] for case in CROWD}  # no onboarding note
    assert len(asked[0].body["tools"]) == 11
    assert "_caller" not in json.dumps(asked[-1].body)


def test_calls_are_recorded_with_cached_tokens_apart_and_priced(run):
    call = run.trials["right"]["transcript"]["turns"][0]["model_calls"][0]
    assert call["usage"] == {"fresh_input": 200, "cached_input": 800, "output": 20}
    assert sum(map(Decimal, call["cost"].values())) == Decimal("0.00011")
    assert call["seconds"] >= 0.3


def test_the_key_reaches_the_provider_and_nothing_else(run):
    assert {asked.headers["Authorization"] for asked in run.model.requests} == {f"Bearer {KEY}"}
    written = "".join(file.read_text() for file in (run.lab.root / "out").iterdir())
    assert KEY not in written + run.done.text
    assert '"secret"' not in written


def test_a_reply_stays_text(run):
    assert "\x1b" not in run.done.text
    assert "[red]<script>" in run.done.out
    assert "<script>alert" not in (run.lab.root / "out/report.html").read_text()


def test_nothing_is_left_behind(run):
    assert run.lab.leftovers() == []
