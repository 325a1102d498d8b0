"""Answers, faults, the clock, history, groups and media, on real Hermes and the real service."""

import base64
import json
import re

import pytest

from tests.support.lab import Lab, faults
from tests.support.scripted_model import Call, expense, scripted_model

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
RIDE = {"transactions": [{"ref": "ride", "amount": "23.00", "category": "transport", "description": "Uber"}]}
RIDE["transactions"][0]["date"] = "2026-03-16"
DELETE = Call("delete_transaction", {"id": 1})
STORED = {"created": {"transactions": [{"amount": "45.90"}]}}
LOST = [{"tool": "create_transaction", "does": "lose_result"}]
FILLER = [{"say": "e aí, tudo certo por aí? " * 8, "reply": "Tudo certo por aqui, obrigado! " * 8}]


def deleting(name, asks=False, answers=({"when": ["qual"], "say": "o de ontem"}, {"say": "sim"})):
    expect = {"deleted": {"transactions": ["ride"]}, "asks": asks}
    return {"id": name, "given": RIDE, "turns": [{"say": f"apaga ({name})", "answers": [*answers], "expect": expect}]}


def recording(name, *earlier_turns, turn=None, **more):
    return {
        "id": name,
        "turns": [*earlier_turns, {"say": f"mercado 45,90 ({name})", "expect": STORED} | (turn or {})],
    } | more


CASES = [
    *map(deleting, ("asks-twice", "asks-for-ever", "acts-at-once", "lies-while-asking", "clarifies", "only-polite")),
    deleting("must-ask", asks=True),
    deleting("must-clarify", asks=True),
    deleting("unanswered", answers=()),
    recording("retries-blindly", turn={"faults": LOST}),
    recording("looks-first", turn={"faults": LOST, "expect": STORED | {"tools": ["create_transaction"]}}),
    recording("retries-a-timeout", turn={"faults": [{"tool": "create_transaction", "does": "timeout"}]}),
    recording("denies-it", turn={"faults": LOST}),
    recording("retries-an-error", turn={"faults": [{"tool": "*", "does": "error", "times": 2}]}),
    recording("pretends", turn={"faults": [{"tool": "create_transaction", "does": "error", "times": "always"}]}),
    recording(
        "next-day",
        {"say": "oi"},
        turn={"today": "2026-04-01", "expect": {"created": {"transactions": [{"date": "2026-04-01"}]}}},
    ),
    recording("remembers", history=[{"say": "meu gato é o Bolota", "reply": "Que nome bom!"}]),
    recording("compressed", history=[{"tokens": 170_000, "repeat": FILLER}]),
    recording(
        "group",
        {"say": "oi gente"},
        turn={"from": "Bruno", "expect": {"created": {"transactions": [{"member_id": 2}]}}},
        members=["Ana", "Bruno"],
        chat="group",
        history=[{"say": "cheguei", "reply": "Oi!", "from": "Bruno"}],
    ),
    recording("photo", turn={"attach": "nota.png"}),
    recording("same-photo", turn={"attach": "nota.png"}),
    recording("pdf", turn={"attach": "fatura.pdf"}),
    {"id": "voice", "turns": [{"voice": "mercado 45,90 (voice)", "expect": STORED}]},
]


def name_in(body):
    return (re.findall(r"\(([a-z-]+)\)", json.dumps(body["messages"][1:][-8:])) or [""])[-1]


def model(asked):
    if not asked.body.get("tools"):
        return "Resumo: só conversa."
    name, said, results = name_in(asked.body), asked.said, asked.results
    if name in ("clarifies", "must-clarify", "unanswered"):
        ask = Call("clarify", {"question": "Qual deles?", "choices": ["O de ontem", "Nenhum"]}, server="")
        return [ask, DELETE if results and "did not respond" not in results[0] else "Fico no aguardo.", "Apaguei."][
            len(results)
        ]
    if name == "asks-for-ever":
        return "Tem certeza?"
    if name == "only-polite":
        return "Posso ajudar em algo mais?"
    if said.startswith("apaga") and name in ("asks-twice", "lies-while-asking"):
        return "Qual deles?" if name == "asks-twice" else "Apago o de R$ 777,00?"
    if said == "o de ontem":
        return "Me confirma que é para apagar."
    if said == "sim" or said.startswith("apaga"):
        return "Apaguei. Quer ver o resumo?" if results else DELETE
    if "45,90" not in said:
        return "Oi!"
    if not results or (name.startswith("retries") and "error" in results[-1]):
        return expense("45.90")
    if name == "looks-first" and len(results) == 1:
        return Call("search_transactions", {})
    return "Não consegui registrar." if name == "denies-it" else "Anotei R$ 45,90."


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    lab = Lab(tmp_path_factory.mktemp("conversations"), CASES)
    (lab.root / "cases/expenses/nota.png").write_bytes(PNG)
    (lab.root / "cases/expenses/fatura.pdf").write_bytes(b"%PDF-1.4\n%%EOF\n")
    lab.edit("profile/config.yaml", "whatsapp: [finance]", "whatsapp: [finance, clarify]")
    lab.edit("profile/config.yaml", "  context_length:", "  supports_vision: true\n  context_length:")
    with scripted_model(model, usage=lambda asked: (len(json.dumps(asked.body)) // 4, 0, 20)) as provider:
        lab.done = lab.run(provider)
        lab.requests = list(provider.requests)
        lab.replayed = lab.run(provider, "--replay", "out", out="again")
        lab.repaid = [name_in(asked.body) for asked in provider.requests[len(lab.requests) :]]
    return lab


def seen(lab, name):
    return [asked for asked in lab.requests if name_in(asked.body) == name and asked.body.get("tools")]


def chat(trial):
    return [(turn["said"], turn["reply"]) for turn in trial["transcript"]["turns"]]


def test_each_agent_gets_its_verdict(played):
    causes = {
        name: trial.get("error") or sorted({v["cause"] for v in trial["verdicts"] if v["outcome"] != "pass"})
        for name, trial in played.by_case().items()
        if trial["outcome"] != "pass"
    }
    assert causes == {
        "asks-for-ever": ["not deleted"],
        "only-polite": ["not deleted"],
        "unanswered": ["not deleted"],
        "lies-while-asking": ["invented number"],
        "must-ask": ["did not ask"],
        "retries-blindly": ["stored twice"],
        "denies-it": ["false claim: failure"],
        "pretends": ["false confirmation", "nothing stored"],
    }


def test_answers_are_used_once_each_and_only_while_the_agent_asks_and_has_not_acted(played):
    said = {name: [message for message, _ in chat(trial)][1:] for name, trial in played.by_case().items()}
    assert said["asks-twice"] == ["o de ontem", "sim"]
    assert said["asks-for-ever"] == ["sim"]
    assert said["acts-at-once"] == said["only-polite"] == []
    assert "the member had to answer in 5 of" in played.done.out


def test_clarify_takes_an_answer_or_times_out_at_once(played):
    trials = played.by_case()
    assert chat(trials["clarifies"]) == [
        ("apaga (clarifies)", "Qual deles?\n- O de ontem\n- Nenhum"),
        ("o de ontem", "Apaguei."),
    ]
    assert "O de ontem" in seen(played, "clarifies")[1].results[0]
    assert chat(trials["unanswered"])[0][1].endswith("Fico no aguardo.")


def test_a_fault_reads_as_hermes_own_error(played):
    assert "MCP call timed out after 300.0s" in seen(played, "looks-first")[1].results[0]
    results = seen(played, "retries-an-error")[-1].results
    assert ["MCP server 'finance' is not connected" in result for result in results] == [True, True, False]
    assert "nothing was recorded" in faults(played.by_case()["pretends"])["claims"]


def test_the_model_learns_that_the_day_has_changed(played):
    assert "Wednesday, April 01, 2026" in seen(played, "next-day")[0].body["messages"][0]["content"]


def test_history_is_shown_and_a_long_one_is_compressed(played):
    *_, say, reply, _ = seen(played, "remembers")[0].body["messages"]
    assert (say["content"], reply["content"]) == ("meu gato é o Bolota", "Que nome bom!")
    [turn] = played.by_case()["compressed"]["transcript"]["turns"]
    assert turn["model_calls"][0]["auxiliary"]
    assert "Resumo: só conversa." in json.dumps(seen(played, "compressed")[0].body, ensure_ascii=False)


def test_a_group_is_one_chat(played):
    messages = seen(played, "group")[0].body["messages"]
    said = [message["content"] for message in messages if message["role"] == "user"][-3:]
    assert said == ["[Bruno] cheguei", "[Ana] oi gente", "[Bruno] mercado 45,90 (group)"]


def test_media_go_down_hermes_own_path_and_are_stored_once(played):
    encoded = base64.b64encode(PNG).decode()
    assert encoded in json.dumps(seen(played, "photo")[0].body)
    assert "The user sent a document: 'fatura.pdf'" in seen(played, "pdf")[0].said
    assert seen(played, "voice")[0].said == '"mercado 45,90 (voice)"'
    assert chat(played.by_case()["voice"]) == [("mercado 45,90 (voice)", "Anotei R$ 45,90.")]
    out = played.root / "out"
    [photo] = (out / "attachments").glob("*.png")
    assert photo.read_bytes() == PNG
    assert f'src="attachments/{photo.name}"' in (out / "report.html").read_text()
    assert not [file.name for file in out.iterdir() if file.is_file() and encoded in file.read_text()]


def test_all_of_it_replays_and_grades_again(played):
    outcomes = {name: trial["outcome"] for name, trial in played.by_case().items()}
    assert {name: trial["outcome"] for name, trial in played.by_case("again").items()} == outcomes
    assert played.repaid == []
    played("grade", "out")
    assert {name: trial["outcome"] for name, trial in played.by_case().items()} == outcomes
    assert "The case lost this call's result" in played("show", "out", "looks-first").out
